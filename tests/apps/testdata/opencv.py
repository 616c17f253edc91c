"""Compares OpenCV's OpenCL paths with its own CPU code. The argument is "usual" or "wide"."""

import sys
from typing import Any, Callable

import cv2
import numpy as np

y, x = np.mgrid[:480, :640]
wave = 60 * np.sin((x * x + y * y) / 3000)
colour = np.dstack([70 + x / 6 + wave, 40 + y / 4 + x // 40 % 2 * 70, 120 - wave + x * y % 13]).astype(np.uint8)
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
real = grey.astype(np.float32) / 255 + 0.01
rotation = cv2.getRotationMatrix2D((300, 200), 20, 0.9)
cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (5, 5))

# A name, the input, the operation, and the greatest mean difference, which is not
# zero where the two paths round or approximate differently.
CASES: list[tuple[str, np.ndarray, Callable[[Any], Any], float]] = [
    ("equalizeHist", grey, cv2.equalizeHist, 0),
    ("integral", grey, cv2.integral, 0),
    ("medianBlur", grey, lambda i: cv2.medianBlur(i, 3), 0),
    ("GaussianBlur", colour, lambda i: cv2.GaussianBlur(i, (7, 7), 1.5), 0.5),
    ("cvtColor HSV", colour, lambda i: cv2.cvtColor(i, cv2.COLOR_BGR2HSV), 0),
    ("resize", colour, lambda i: cv2.resize(i, (431, 317)), 0.5),
    ("Sobel", grey, lambda i: cv2.Sobel(i, cv2.CV_32F, 1, 0), 0),
    ("erode", colour, lambda i: cv2.erode(i, cross), 0),
    ("cvtColor Lab", colour, lambda i: cv2.cvtColor(i, cv2.COLOR_BGR2Lab), 0),
    ("cvtColor I420", colour, lambda i: cv2.cvtColor(i, cv2.COLOR_BGR2YUV_I420), 0.01),
    ("resize area", colour, lambda i: cv2.resize(i, (213, 160), interpolation=cv2.INTER_AREA), 0.01),
    ("resize cubic", real, lambda i: cv2.resize(i, (800, 500), interpolation=cv2.INTER_CUBIC), 1e-4),
    ("medianBlur 5", colour, lambda i: cv2.medianBlur(i, 5), 0),
    ("boxFilter", colour, lambda i: cv2.blur(i, (5, 5)), 0.01),
    ("bilateralFilter", grey, lambda i: cv2.bilateralFilter(i, 7, 30, 3), 0.01),
    ("filter2D", real, lambda i: cv2.filter2D(i, -1, np.eye(5, dtype=np.float32)), 1e-5),
    ("Laplacian", grey, lambda i: cv2.Laplacian(i, cv2.CV_16S, ksize=5), 0),
    ("morphologyEx", grey, lambda i: cv2.morphologyEx(i, cv2.MORPH_GRADIENT, cross), 0),
    ("pyrDown", colour, cv2.pyrDown, 0.01),
    ("pyrUp", grey, cv2.pyrUp, 0.1),
    ("warpAffine", colour, lambda i: cv2.warpAffine(i, rotation, (640, 480)), 0.5),
    ("warpPerspective", real, lambda i: cv2.warpPerspective(i, np.vstack([rotation, [1e-4, 0, 1]]), (640, 480)), 1e-3),
    ("CLAHE", grey, lambda i: cv2.createCLAHE().apply(i), 0.01),
    ("threshold", grey, lambda i: cv2.threshold(i, 100, 255, cv2.THRESH_BINARY)[1], 0),
    ("Canny", grey, lambda i: cv2.Canny(i, 40, 120), 2),
    ("cornerHarris", real, lambda i: cv2.cornerHarris(i, 3, 3, 0.04), 1e-7),
    ("matchTemplate", grey, lambda i: cv2.matchTemplate(i, grey[100:112, 200:212], cv2.TM_CCORR_NORMED), 1e-4),
    ("fastNlMeansDenoising", grey[:96, :96].copy(), cv2.fastNlMeansDenoising, 0.6),
    ("dft", real, lambda i: cv2.dft(i, flags=cv2.DFT_COMPLEX_OUTPUT | cv2.DFT_SCALE), 1e-7),
    ("gemm", real, lambda i: cv2.gemm(i, i, 1, None, 0, flags=cv2.GEMM_2_T), 1e-3),
    ("transpose", colour, cv2.transpose, 0),
    ("flip", colour, lambda i: cv2.flip(i, -1), 0),
    ("addWeighted", colour, lambda i: cv2.addWeighted(i, 0.3, cv2.flip(i, 0), 0.9, 5), 0.02),
    ("log, exp and pow", real, lambda i: cv2.pow(cv2.exp(cv2.log(i)), 2.2), 1e-6),
    ("phase", real, lambda i: cv2.phase(i, cv2.flip(i, 1)), 1e-3),
    ("normalize", real, lambda i: cv2.normalize(i, None, 0, 9, cv2.NORM_MINMAX), 1e-5),
    ("reduce", grey, lambda i: cv2.reduce(i, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S), 0),
    ("sum", colour, cv2.sumElems, 0),
    ("minMaxLoc", real, lambda i: cv2.minMaxLoc(i)[:2], 0),
    ("countNonZero", grey & 3, cv2.countNonZero, 0),
    ("moments", grey, lambda i: cv2.moments(i)["m21"], 0),
    ("FAST", colour[:, :, 2].copy(), lambda i: len(cv2.FastFeatureDetector_create().detect(i)), 0),
    ("Farneback", grey, lambda i: cv2.calcOpticalFlowFarneback(i, cv2.blur(i, (2, 2)), None, 0.5, 2, 13, 2, 5, 1.1, 0), 0.05),
    ("StereoBM", grey, lambda i: cv2.StereoBM_create(16, 9).compute(i, cv2.blur(i, (2, 1))), 16),
]


def main() -> None:
    assert cv2.ocl.useOpenCL(), "OpenCV found no device"
    wrong = 0
    for name, source, operation, limit in CASES[:8] if sys.argv[1] == "usual" else CASES[8:]:
        got = operation(cv2.UMat(source))
        got = got.get() if isinstance(got, cv2.UMat) else got
        cv2.ocl.setUseOpenCL(False)
        difference = np.abs(np.float64(got) - np.float64(operation(source))).mean()
        cv2.ocl.setUseOpenCL(True)
        if not difference <= limit:
            print(f"{name} differs by {difference} on average")
            wrong += 1
    print(f"{wrong} wrong" if wrong else "all right")


main()
