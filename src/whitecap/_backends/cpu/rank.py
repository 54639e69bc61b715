"""`rank` on the CPU: picks a method, and spreads its tiles over the pool."""

from typing import Any

from numpy.typing import NDArray

from ..._core.ranking import Ranking, on_fewest_axes
from . import pool
from . import rank_tuning as tuning
from .rank_by_histogram import by_histogram
from .rank_by_network import by_network
from .rank_by_registers import by_registers
from .rank_by_sorting import by_sorting
from .rank_tiles import in_cells


def rank(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> None:
    shape, params = on_fewest_axes(x.shape, params)
    task = out.reshape(shape), x.astype(params.dtype, copy=False).reshape(shape), params
    chosen = None
    if x.size >= tuning.LEAST_PLANNED_SAMPLES:
        celled = in_cells(*task)
        if x.size >= tuning.LEAST_COMPILED_SAMPLES:
            chosen = by_registers(*celled)
        chosen = chosen or by_histogram(*task) or by_network(*celled)
    work, tiles = chosen or by_sorting(*task)
    pool.over_range(work, tiles, pool.threads_for(x.size * tuning.MULTIPLIES_PER_OUTPUT))
