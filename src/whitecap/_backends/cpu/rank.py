"""`rank` on the CPU: picks a method, and spreads its tiles over the pool."""

from typing import Any

from numpy.typing import NDArray

from ..._core.ranking import Ranking, on_fewest_axes
from . import pool
from . import rank_tuning as tuning
from .rank_by_histogram import by_histogram
from .rank_by_network import by_network, network_pays
from .rank_by_registers import by_registers
from .rank_by_sorting import by_sorting
from .rank_tiles import Task, in_cells


def rank(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> None:
    shape, params = on_fewest_axes(x.shape, params)
    work, tiles = _task(out.reshape(shape), x.astype(params.dtype, copy=False).reshape(shape), params)
    each = tuning.multiplies_per_output(params.window.population * x.itemsize)
    pool.over_range(work, tiles, pool.threads_for(x.size * each))


def _task(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> Task:
    if x.size >= tuning.LEAST_PLANNED_SAMPLES:
        celled = in_cells(out, x, params)
        task = by_registers(*celled) if x.size >= tuning.LEAST_COMPILED_SAMPLES else None
        if task := task or by_histogram(out, x, params):
            return task
        if network_pays(celled[2]):
            return by_network(*celled)
    return by_sorting(out, x, params)
