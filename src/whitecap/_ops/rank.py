"""The sliding order statistic, under a footprint of any shape."""

from collections.abc import Sequence

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.ranking import Ranking
from .._core.tiling import Chunks, Tiling, under_window
from .._core.winning import Contest, Goal
from .winners import routed, winners


def rank(x: Array, params: Ranking, into: Array | None = None) -> Array:
    """The statistic that `Ranking` describes, for booleans, integers, float32 or float64."""
    return run(_RANK, (x,), params, into)


class _Rank(Primitive[Ranking]):
    name = "rank"
    keeps_result = True

    def result(self, shape: Shape, params: Ranking) -> tuple[Shape, DType]:
        return shape, params.dtype

    def gradients(
        self, wanted: Sequence[bool], grad: Array, operands: Operands, result: Array, params: Ranking
    ) -> Sequence[Array]:
        contest = Contest(Goal.EQUAL, params.window, (params.boundary,) * grad.ndim, params.fill)
        return [routed(grad, *winners(operands[0], contest, targets=result))]

    def reach(self, operands: Operands, chunks: Chunks, params: Ranking) -> Tiling | None:
        return under_window(chunks, params.window, [params.boundary] * len(chunks), params)


_RANK = _Rank()
