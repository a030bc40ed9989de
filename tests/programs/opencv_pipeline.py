"""Run common OpenCV filters through OpenCL, on as many threads as the argument says."""
import hashlib
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np


def digest_of_pipeline(seed):
    cv2.ocl.setUseOpenCL(True)
    assert cv2.ocl.useOpenCL()
    digest = hashlib.sha256()
    for frame in np.random.default_rng(seed).integers(0, 256, (3, 240, 320, 3), np.uint8):
        grey = cv2.cvtColor(cv2.UMat(frame), cv2.COLOR_BGR2GRAY)
        blurred = cv2.GaussianBlur(grey, (5, 5), 1.5)
        slope = cv2.convertScaleAbs(cv2.Sobel(blurred, cv2.CV_16S, 1, 0))
        _, mask = cv2.threshold(slope, 40, 255, cv2.THRESH_BINARY)
        grown = cv2.dilate(mask, np.ones((3, 3), np.uint8))
        small = cv2.resize(cv2.add(grown, cv2.equalizeHist(grey)), (160, 120))
        digest.update(cv2.transpose(small).get().tobytes())
        digest.update(repr(cv2.sumElems(small)).encode())
    return digest.hexdigest()


threads = int(sys.argv[1])
with ThreadPoolExecutor(threads) as pool:
    for text in pool.map(digest_of_pipeline, range(threads)):
        print("digest", text)
