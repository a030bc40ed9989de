"""Run a broad range of OpenCV's OpenCL kernels once each."""
import cv2
import numpy as np

cv2.ocl.setUseOpenCL(True)
assert cv2.ocl.useOpenCL()
pixels = np.random.default_rng(1).integers(0, 256, (243, 322, 3), np.uint8)
colour = cv2.UMat(pixels)
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
real = cv2.UMat(pixels[:128, :128, 0].astype(np.float32))
box = np.ones((5, 5), np.uint8)
for call in (
    lambda: cv2.cvtColor(colour, cv2.COLOR_BGR2HSV),
    lambda: cv2.GaussianBlur(grey, (7, 7), 2),
    lambda: cv2.blur(colour, (5, 5)),
    lambda: cv2.medianBlur(grey, 3),
    lambda: cv2.bilateralFilter(grey, 5, 30, 3),
    lambda: cv2.filter2D(real, -1, np.ones((7, 7), np.float32)),
    lambda: cv2.Sobel(grey, cv2.CV_32F, 1, 0),
    lambda: cv2.Laplacian(grey, cv2.CV_16S, ksize=5),
    lambda: cv2.erode(grey, box),
    lambda: cv2.Canny(grey, 100, 200),
    lambda: cv2.cornerHarris(grey, 3, 3, 0.04),
    lambda: cv2.pyrDown(grey),
    lambda: cv2.pyrUp(grey),
    lambda: cv2.resize(colour, (200, 100)),
    lambda: cv2.warpAffine(grey, np.float32([[1, 0.2, 3], [0.1, 1, 5]]), (300, 200)),
    lambda: cv2.threshold(grey, 99, 255, cv2.THRESH_BINARY),
    lambda: cv2.equalizeHist(grey),
    lambda: cv2.createCLAHE().apply(grey),
    lambda: cv2.integral(grey),
    lambda: cv2.moments(grey),
    lambda: cv2.matchTemplate(grey, cv2.UMat(pixels[:9, :9, 0].copy()), cv2.TM_CCORR_NORMED),
    lambda: cv2.addWeighted(grey, 0.5, grey, 0.25, 1),
    lambda: cv2.compare(grey, grey, cv2.CMP_GT),
    lambda: cv2.merge(cv2.split(colour)),
    lambda: cv2.flip(grey, -1),
    lambda: cv2.transpose(grey),
    lambda: cv2.copyMakeBorder(grey, 3, 3, 3, 3, cv2.BORDER_REFLECT),
    lambda: cv2.LUT(grey, cv2.UMat(np.arange(256, dtype=np.uint8).reshape(1, 256))),
    lambda: cv2.sumElems(grey),
    lambda: cv2.minMaxLoc(grey),
    lambda: cv2.meanStdDev(grey),
    lambda: cv2.reduce(real, 1, cv2.REDUCE_SUM),
    lambda: cv2.gemm(real, real, 1, real, 1),
    lambda: cv2.dft(real),
    lambda: cv2.FastFeatureDetector_create().detect(grey),
):
    call()
cv2.ocl.finish()
