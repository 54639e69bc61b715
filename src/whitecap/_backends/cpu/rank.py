"""`rank` on the CPU: picks a method, and spreads its tiles over the pool."""

from typing import Any

from numpy.typing import NDArray

from ..._core.ranking import Ranking, on_fewest_axes
from . import pool
from . import rank_tuning as tuning
from .rank_by_histogram import by_histogram
from .rank_by_network import by_network
from .rank_by_sorting import by_sorting


def rank(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> None:
    shape, params = on_fewest_axes(x.shape, params)
    task = out.reshape(shape), x.astype(params.dtype, copy=False).reshape(shape), params
    is_planned = x.size >= tuning.LEAST_PLANNED_SAMPLES
    work, tiles = (is_planned and (by_histogram(*task) or by_network(*task))) or by_sorting(*task)
    pool.over_range(work, tiles, pool.threads_for(x.size * tuning.MULTIPLIES_PER_OUTPUT))
