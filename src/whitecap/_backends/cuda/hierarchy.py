"""Launches the walks of peak_walks.cu, after building the hierarchy that they climb."""

from collections.abc import Sequence

from ..._core.arrays import Array
from ..._core.peaks import FAN_BITS, Walk, level_starts
from . import peaks_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words
from .upfirdn_tiles import ceil_div

_MOST_LEVELS, _LEVELS_PER_LAUNCH = 20, 3  # as in peak_walks.cu


def walk(
    kernel: str, out: Sequence[Array], x: Array, inputs: Sequence[Array], params: Walk, *rest: int
) -> None:
    """The job is the hierarchy, the inputs, the outputs, the number of peaks and `rest`."""
    out[-1].fill(0)
    if params.peaks == 0:
        return
    x, inputs = runtime.compact(x), [runtime.compact(each) for each in inputs]
    *starts, end = level_starts(x.size, params.reach if params.reach > tuning.MOST_PLAIN_REACH else 0)
    nodes = runtime.empty((end, 2), x.dtype) if starts else x
    hierarchy = words(runtime.address(x), runtime.address(nodes), x.size, len(starts), *starts)
    hierarchy += bytes(8 * (_MOST_LEVELS - len(starts)))

    def launch(name: str, count: int, threads: int, shared_bytes: int, fields: bytes) -> None:
        instance = Instance("peak_walks.cu", f"{name}<{cpp_type(x.dtype)}>")
        runtime.launch(Launch(instance, ceil_div(count, threads), threads, shared_bytes), hierarchy + fields)

    for below in range(0, len(starts), _LEVELS_PER_LAUNCH):
        threads = tuning.BUILD_THREADS
        launch(
            "build_levels", x.size >> FAN_BITS * (below + 1), threads, 4 * threads * x.itemsize, words(below)
        )
    fields = words(*map(runtime.address, (*inputs, *out)), params.peaks, *rest)
    launch(kernel, params.peaks, tuning.THREADS, 0, fields)
