"""Launches `chamfer` on the GPU."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, Shape
from ..._core.distances import Chamfer, Ties
from ..._core.integers import ceil_div
from ..._core.memo import frozen
from ..._core.neighbours import Steps
from . import distance_tuning as tuning
from . import runtime, thread_order
from .compiler import Instance
from .distance_passes import transform
from .runtime import Launch
from .signal import words

STAGES = {
    stage: Instance("chamfer_ties.cu", f"chamfer_ties<{stage}>")
    for stage in ("START", "SWEEP", "POINT", "FINISH")
}
_INDEX = np.dtype(np.int64)


def chamfer(out: tuple[Array, Array], x: Array, params: Chamfer) -> None:
    distances, indices = out
    transform(distances, indices[:0], x, str(params.name(x.ndim)).upper(), (1.0,) * x.ndim)
    if params.ties is None:
        return
    by_scan, steps = params.ties is Ties.SCAN, len(params.steps)
    keys, table = runtime.empty(x.shape, _INDEX), runtime.compact(_table(x.shape, params.steps))
    parents = thread_order.may_affect(runtime.empty(x.shape, _INDEX)) if by_scan else None
    arrays = distances, indices, keys, parents, table
    job = words(*(0 if array is None else runtime.address(array) for array in arrays))
    job += words(x.ndim, x.size, steps, (x.size - 1).bit_length())

    def launch(stage: str, step: int = 0) -> None:
        threads = tuning.SWEEP_THREADS
        runtime.launch(Launch(STAGES[stage], ceil_div(x.size, threads), threads), job + words(step))

    launch("START")
    for step in range(steps if by_scan else 2 * steps):
        launch("SWEEP", step)
    if by_scan:
        launch("POINT")
    launch("FINISH")


@functools.lru_cache(maxsize=64)
def _table(shape: Shape, steps: Steps) -> NDArray[np.int64]:
    moves = np.vstack([steps, np.negative(steps)])
    strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
    bits = 1 << np.arange(len(shape))[::-1]
    described = np.column_stack([moves @ strides, (moves < 0) @ bits, (moves > 0) @ bits])
    return frozen(np.append(shape[::-1], described))
