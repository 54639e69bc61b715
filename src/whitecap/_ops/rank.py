"""The sliding order statistic, under a footprint of any shape."""

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Primitive
from .._core.ranking import Ranking


def rank(x: Array, params: Ranking, into: Array | None = None) -> Array:
    """The statistic that `Ranking` describes, for booleans, integers, float32 or float64."""
    return run(_RANK, (x,), params, into)


class _Rank(Primitive[Ranking]):
    name = "rank"

    def result(self, shape: Shape, params: Ranking) -> tuple[Shape, DType]:
        return shape, params.dtype


_RANK = _Rank()
