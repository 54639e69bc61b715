"""Gustafsson's method: the starting states for which the two orders of the runs agree best.

F. Gustafsson, "Determining the initial states in forward-backward filtering", IEEE Trans. Signal Processing,
1996.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType
from ..._core.cascade import Recursion
from ..._core.transition import transition_of
from ..._interop import library_of
from ..._ops.lazy import is_lazy
from ..._ops.recur import recur
from .arguments import section_of
from .one_way import run_polynomials, runs_as_one_section


def gustafsson(
    b: NDArray[Any], a: NDArray[Any], x: Array, axis: int, dtype: DType, irlen: int | None
) -> Array:
    """For normalised polynomials. The correction is linear, so the host can find its matrices."""
    library, length = library_of(x), x.shape[axis]
    xp, order = library.xp, max(len(b), len(a)) - 1
    with library.working_on(x):
        x = xp.moveaxis(x, axis, -1)
        forward, backward = (functools.partial(_filtered, b, a, dtype, reverse) for reverse in (False, True))
        y = backward(forward(x))
        if order and length:
            if irlen is None and is_lazy(x):  # the matrices would be as long as the lines
                irlen = order + 1 if len(a) == 1 else transition_of(section_of(b, a)).memory
            reach = length if irlen is None or length <= 2 * irlen else irlen
            disagreement = _ends(forward(backward(x)), reach) - _ends(y, reach)
            solve, respond = (
                library.adopt(each.astype(dtype), x) for each in _matrices(b, a, order, reach, length)
            )
            correction = xp.matmul(xp.matmul(disagreement, solve), respond)
            if reach == length:
                y = y + correction
            else:
                ends = _ends(y, reach) + correction
                y = xp.concat([ends[..., :reach], y[..., reach:-reach], ends[..., reach:]], axis=-1)
        return xp.moveaxis(y, -1, axis)


def _filtered(b: NDArray[Any], a: NDArray[Any], dtype: DType, reverse: bool, x: Array) -> Array:
    if runs_as_one_section(b, a) and x.shape[-1]:
        return recur(x, Recursion(section_of(b, a), x.ndim - 1, dtype, reverse))[0]
    turn = functools.partial(library_of(x).xp.flip, axis=-1) if reverse else lambda same: same
    return turn(run_polynomials(b, a, turn(x), x.ndim - 1, dtype, None)[0])


def _ends(y: Array, reach: int) -> Array:
    return y if reach == y.shape[-1] else library_of(y).xp.concat([y[..., :reach], y[..., -reach:]], axis=-1)


def _matrices(
    b: NDArray[Any], a: NDArray[Any], order: int, reach: int, length: int
) -> tuple[NDArray[Any], NDArray[Any]]:
    """From the disagreement to the two starting states, and from those to their effect on the output."""
    dtype = np.result_type(b.dtype, np.float64)
    b, a = b.astype(dtype), a.astype(dtype)
    # Row k of `once` is what state k alone gives; in `twice`, that has also been filtered the other way.
    once = run_polynomials(b, a, np.zeros((order, reach)), 1, dtype, np.eye(order, dtype=dtype))[0]
    twice = _filtered(b, a, dtype, True, once)

    def stacked(start: NDArray[Any], end: NDArray[Any]) -> NDArray[Any]:
        if reach == length:
            return np.vstack([start, end])
        return np.block([[start, np.zeros_like(end)], [np.zeros_like(start), end]])

    mismatch = stacked(twice - once, (once - twice)[:, ::-1])
    return np.linalg.pinv(mismatch, rcond=np.finfo(dtype).eps), stacked(twice, once[:, ::-1])
