"""Checks the matrix product that CLBlast writes with Intel's shuffles, which its tuner chooses for many of Intel's GPUs."""

import ctypes
from ctypes import c_char_p, c_float, c_size_t, c_void_p

import numpy as np
import pyopencl as cl

ROW_MAJOR, AS_IT_IS, SINGLE = 101, 111, 32
SHUFFLING = dict(GEMMK=1, KREG=4, KWG=1, KWI=1, MDIMA=8, MDIMC=8, MWG=64, NDIMB=8, NDIMC=8, NWG=64, SA=0, SB=0, STRM=0, STRN=0, VWM=4, VWN=4)

clblast = ctypes.CDLL("libclblast.so.1")
queue = cl.CommandQueue(cl.Context(dev_type=cl.device_type.GPU))


def tune(kernel: str, parameters: dict[str, int]) -> None:
    count = len(parameters)
    names, values = (c_char_p * count)(*map(str.encode, parameters)), (c_size_t * count)(*parameters.values())
    assert clblast.CLBlastOverrideParameters(c_void_p(queue.device.int_ptr), kernel.encode(), SINGLE, c_size_t(count), names, values) == 0


def difference(m: int, n: int, k: int) -> float:
    a, b, c = (np.random.default_rng(1).random(shape, dtype=np.float32) for shape in ((m, k), (k, n), (m, n)))
    want = 2 * a @ b + c / 2
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x) for x in (a, b, c)]
    on_a, on_b, on_c = ((c_void_p(x.int_ptr), c_size_t(0), c_size_t(pitch)) for x, pitch in zip(buffers, (k, n, n)))
    status = clblast.CLBlastSgemm(
        ROW_MAJOR, AS_IT_IS, AS_IT_IS, *map(c_size_t, (m, n, k)), c_float(2), *on_a, *on_b, c_float(0.5), *on_c,
        ctypes.byref(c_void_p(queue.int_ptr)), None)
    assert status == 0, status
    cl.enqueue_copy(queue, c, buffers[2])
    return float(np.abs(c / want - 1).max())


tune("Xgemm", SHUFFLING)
tune("GemmRoutine", dict(XGEMM_MIN_INDIRECT_SIZE=0))
wrong = [shape for shape in ((128, 128, 128), (70, 200, 33)) if not difference(*shape) < 1e-5]
print(wrong or "all right")
