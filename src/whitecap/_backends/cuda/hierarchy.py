"""Launches the walks of peak_walks.cu, after building the hierarchy that they climb."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from ..._core.arrays import Array, DType
from ..._core.integers import ceil_div
from ..._core.peaks import FAN_BITS, Walk, level_starts
from . import peaks_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words

_MOST_LEVELS, _LEVELS_PER_LAUNCH = 20, 3  # as in peak_walks.cu


class Walker(NamedTuple):
    kernel: str
    arguments: tuple[int, ...]  # of its template, after the sample type
    threads: int  # for each peak
    climbs: bool  # whether it needs the hierarchy


def walk(
    walker: Walker, out: Sequence[Array], x: Array, inputs: Sequence[Array], params: Walk, *rest: int
) -> None:
    """The job is the hierarchy, the inputs, the outputs, the number of peaks and `rest`."""
    out[-1].fill(0)
    if params.peaks == 0:
        return
    x, inputs = runtime.compact(x), [runtime.compact(each) for each in inputs]
    *starts, end = level_starts(x.size, params.reach if walker.climbs else 0)
    nodes = runtime.empty((end, 2), x.dtype) if starts else x
    hierarchy = words(runtime.address(x), runtime.address(nodes), x.size, len(starts), *starts)
    hierarchy += bytes(8 * (_MOST_LEVELS - len(starts)))

    def launch(name: str, count: int, threads: int, shared_bytes: int, fields: bytes, *more: int) -> None:
        instance = _instance(name, x.dtype, *more)
        runtime.launch(Launch(instance, ceil_div(count, threads), threads, shared_bytes), hierarchy + fields)

    for below in range(0, len(starts), _LEVELS_PER_LAUNCH):
        threads = tuning.BUILD_THREADS
        launch(
            "build_levels", x.size >> FAN_BITS * (below + 1), threads, 4 * threads * x.itemsize, words(below)
        )
    fields = words(*map(runtime.address, (*inputs, *out)), params.peaks, *rest)
    launch(walker.kernel, params.peaks * walker.threads, tuning.THREADS, 0, fields, *walker.arguments)


@functools.cache
def _instance(name: str, dtype: DType, *arguments: int) -> Instance:
    return Instance("peak_walks.cu", f"{name}<{', '.join(map(str, (cpp_type(dtype), *arguments)))}>")
