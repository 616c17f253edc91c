"""Compares the OpenCL paths that OpenCV keeps for Intel's GPUs with its own CPU code."""

from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np

random = np.random.default_rng(1)
grey = random.integers(0, 256, (96, 128), dtype=np.uint8)
colour = random.integers(0, 256, (96, 128, 4), dtype=np.uint8)
square = np.ones((3, 3), np.uint8)

# A name, the inputs, the operation, and the greatest difference.
Case = tuple[str, list[np.ndarray], Callable[..., Any], float]


def real(*shape: int) -> np.ndarray:
    return random.random(shape, dtype=np.float32) - 0.5


def filters() -> Iterator[Case]:
    yield "GaussianBlur 3", [grey], lambda i: cv2.GaussianBlur(i, (3, 3), 0), 1
    # With other borders, OpenCV 4.6's kernel takes wrong rows at the top or the bottom.
    yield "GaussianBlur 5", [grey], lambda i: cv2.GaussianBlur(i, (5, 5), 0, borderType=cv2.BORDER_CONSTANT), 1
    yield "blur", [grey], lambda i: cv2.blur(i, (3, 3)), 1
    yield "blur, four channels", [colour], lambda i: cv2.blur(i, (5, 5)), 1
    yield "filter2D", [real(96, 128)], lambda i: cv2.filter2D(i, -1, np.eye(3, dtype=np.float32)), 1e-5
    yield "Sobel", [grey], lambda i: cv2.Sobel(i, cv2.CV_8U, 1, 0), 0
    yield "Laplacian", [grey], lambda i: cv2.Laplacian(i, cv2.CV_8U, ksize=3), 0
    yield "dilate", [grey], lambda i: cv2.dilate(i, square), 0
    yield "erode, four channels", [colour], lambda i: cv2.erode(i, square), 0
    yield "medianBlur", [grey], lambda i: cv2.medianBlur(i, 3), 0
    yield "bilateralFilter", [grey], lambda i: cv2.bilateralFilter(i, 5, 30, 3), 1
    yield "pyrUp", [grey], cv2.pyrUp, 1
    yield "cvtColor", [colour], lambda i: cv2.cvtColor(i, cv2.COLOR_BGRA2GRAY), 1
    yield "threshold", [grey], lambda i: cv2.threshold(i, 100, 255, cv2.THRESH_BINARY)[1], 0
    yield "calcHist", [grey], lambda i: cv2.calcHist([i], [0], None, [256], [0, 256]), 0


def products() -> Iterator[Case]:
    for m, n, k in (64, 64, 64), (32, 96, 40), (36, 44, 20), (33, 35, 17):
        for flags in 0, cv2.GEMM_1_T, cv2.GEMM_2_T, cv2.GEMM_1_T | cv2.GEMM_2_T:
            a = real(k, m) if flags & cv2.GEMM_1_T else real(m, k)
            b = real(n, k) if flags & cv2.GEMM_2_T else real(k, n)
            yield f"gemm {m}x{n}x{k}, flags {flags}", [a, b, real(m, n)], lambda a, b, c, f=flags: cv2.gemm(a, b, 2, c, 0.5, flags=f), 1e-4


def difference(inputs: list[np.ndarray], operation: Callable[..., Any]) -> float:
    got = operation(*map(cv2.UMat, inputs)).get()
    cv2.ocl.setUseOpenCL(False)
    want = operation(*inputs)
    cv2.ocl.setUseOpenCL(True)
    return float(np.abs(np.float64(got) - np.float64(want)).max())


NETWORK = b"""
[net]
width=24
height=24
channels=8
[convolutional]
filters=32
size=3
stride=1
pad=1
activation=leaky
[convolutional]
filters=16
size=1
stride=1
activation=linear
[maxpool]
size=2
stride=2
[connected]
output=32
activation=linear
"""


def network_difference() -> float:
    """Runs a network in Darknet's format, whose weights follow a header of zeros."""
    weights = bytes(16) + (real(100_000) / 4).tobytes()
    data, results = real(4, 8, 24, 24), []
    for target in cv2.dnn.DNN_TARGET_OPENCL, cv2.dnn.DNN_TARGET_CPU:
        net = cv2.dnn.readNetFromDarknet(np.frombuffer(NETWORK, np.uint8), np.frombuffer(weights, np.uint8))
        net.setPreferableTarget(target)
        net.setInput(data)
        results.append(net.forward())
    return float(np.abs(results[0] - results[1]).max() / np.abs(results[1]).max())


def main() -> None:
    assert cv2.ocl.useOpenCL() and cv2.ocl.Device_getDefault().isIntel(), "OpenCV found no GPU of Intel's"
    results = [(name, difference(inputs, operation), limit) for name, inputs, operation, limit in [*filters(), *products()]]
    wrong = [result for result in [*results, ("network", network_difference(), 1e-5)] if not result[1] <= result[2]]
    print(wrong or "all right")


main()
