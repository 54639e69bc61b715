"""Which sample each output of a rank or extremum filter is, so that its gradient can go there."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.primitive import Primitive, Result
from .._core.winning import Contest


def winners(x: Array, params: Contest, *, targets: Array = None, heights: Array = None) -> tuple[Array, ...]:
    """The flat index of each window's winner, or the size of x if that is the fill value.

    If asked for, its number among the members follows. x, the `targets` of its shape, and the `heights` that
    are added to the members, are all float32 or all float64.
    """
    return run(_WINNERS, (x, targets, heights), params)


def routed(grad: Array, sources: Array) -> Array:
    """Each output's gradient, added to its source. torch's switch for deterministic algorithms applies."""
    total = grad.new_zeros(grad.numel() + 1)
    total.index_add_(0, sources.reshape(-1), grad.reshape(-1))
    return total[:-1].reshape(grad.shape)


class _Winners(Primitive[Contest]):
    name = "winners"

    def result(self, shape: Shape, params: Contest) -> list[Result]:
        return [(shape, np.dtype(np.int64))] * (1 + params.with_members)


_WINNERS = _Winners()
