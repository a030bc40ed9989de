"""opencv_filters.py TURNS: a chain of filters, which makes a new kernel object for each launch."""

import importlib
import sys

cv2 = importlib.import_module("cv2")
numpy = importlib.import_module("numpy")

if not cv2.ocl.useOpenCL():
    sys.exit("OpenCV found no OpenCL device")
image = cv2.UMat(numpy.random.default_rng(1).integers(0, 256, (240, 320, 3), numpy.uint8))
for _ in range(int(sys.argv[1])):
    grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (5, 5), 0)
    cv2.resize(cv2.Sobel(grey, cv2.CV_16S, 1, 0), (160, 120)).get()
