"""Uses OpenCL from Python, through the library that the argument names."""
import ctypes
import faulthandler
import multiprocessing
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

faulthandler.enable()
guest = ctypes.CDLL(sys.argv[1])


def compute(_: int) -> int:
    return guest.guest_compute()


assert compute(0) == 1 and guest.guest_fault() == 1
with multiprocessing.get_context("fork").Pool(3) as processes:
    assert sum(processes.map(compute, range(6))) == 6
with ThreadPoolExecutor(4) as threads:
    assert sum(threads.map(compute, range(8))) == 8
try:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.raise_signal(signal.SIGINT)
    sys.exit("Ctrl-C was lost")
except KeyboardInterrupt:
    pass
