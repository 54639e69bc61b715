"""Order between CUDA streams, which are named by their handles, as in DLPack."""

import os
import weakref
from typing import Any

from . import gpu

LEGACY = 1  # the default stream; DLPack and the CUDA Array Interface forbid its other name, 0


def current(number: int) -> int:
    """CuPy's current stream on a GPU."""
    return gpu.cupy().cuda.get_current_stream(number).ptr or LEGACY


def order(number: int, first: int, then: int | None) -> None:
    """Later work in `then` waits for what `first` holds now. With None, the host waits."""
    cuda = gpu.cupy().cuda
    runtime = cuda.runtime
    with cuda.Device(number):
        if then is None:
            runtime.streamSynchronize(first)
            return
        event = cuda.Event(disable_timing=True)
        runtime.eventRecord(event.ptr, first)
        runtime.streamWaitEvent(then, event.ptr)


def wait_for_all(number: int) -> None:
    gpu.cupy().cuda.Device(number).synchronize()


class Loan:
    """Holds GPU memory for a borrower whose stream its allocator does not follow.

    It waits for the whole GPU before letting go, since the borrower's stream may be gone by then.
    """

    def __init__(self, number: int, owner: Any) -> None:
        device = gpu.cupy().cuda.Device(number)
        weakref.finalize(self, _give_back, device, os.getpid(), owner).atexit = False


def _give_back(device: Any, process: int, owner: Any) -> None:
    if process == os.getpid():  # a forked child has no CUDA context
        device.synchronize()
