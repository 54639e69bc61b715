"""Launches `spaced` on the GPU."""

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from . import peaks_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import words


def spaced(out: Array, peaks: Array, heights: Array, distance: int) -> None:
    arrays = runtime.compact(peaks), runtime.compact(heights), runtime.empty(out.shape, out.dtype), out
    job = words(*map(runtime.address, arrays), out.size, distance)
    for kernel in ("space_peaks<false>", "space_peaks<true>"):
        instance = Instance("peak_spacing.cu", kernel)
        runtime.launch(Launch(instance, ceil_div(out.size, tuning.THREADS), tuning.THREADS), job)
