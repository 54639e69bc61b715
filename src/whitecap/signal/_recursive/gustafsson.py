"""Gustafsson's method: the starting states for which the two orders of the runs agree best.

F. Gustafsson, "Determining the initial states in forward-backward filtering", IEEE Trans. Signal Processing,
1996.
"""

import functools

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.transition import transition_of
from ..._interop import library_of
from ..._ops.any_library import dtype_of
from ..._ops.lazy import is_lazy
from ..._ops.recur import recur
from .one_way import run_polynomials, runs_as_one_section
from .sections import fixed_section, section_of


def gustafsson(b: Array, a: Array, x: Array, axis: int, dtype: DType, irlen: int | None) -> Array:
    """For normalised polynomials. The correction is linear, so its matrices depend on the filter alone."""
    library, length = library_of(x), x.shape[axis]
    xp, order = library.xp, max(len(b), len(a)) - 1
    with library.working_on(x):
        x = xp.moveaxis(x, axis, -1)
        forward, backward = (functools.partial(_filtered, b, a, dtype, reverse) for reverse in (False, True))
        y = backward(forward(x))
        if order and length:
            if irlen is None and is_lazy(x):  # the matrices would be as long as the lines
                irlen = order + 1 if len(a) == 1 else transition_of(fixed_section(b, a)).memory
            reach = length if irlen is None or length <= 2 * irlen else irlen
            disagreement = _ends(forward(backward(x)), reach) - _ends(y, reach)
            solve, respond = (
                library.adopt(library_of(each).astype(each, dtype), x)
                for each in _matrices(b, a, order, reach, length)
            )
            correction = xp.matmul(xp.matmul(disagreement, solve), respond)
            if reach == length:
                y = y + correction
            else:
                ends = _ends(y, reach) + correction
                y = xp.concat([ends[..., :reach], y[..., reach:-reach], ends[..., reach:]], axis=-1)
        return xp.moveaxis(y, -1, axis)


def _filtered(b: Array, a: Array, dtype: DType, reverse: bool, x: Array) -> Array:
    if runs_as_one_section(b, a) and x.shape[-1]:
        return recur(x, section_of(b, a), x.ndim - 1, dtype, reverse=reverse)[0]
    turn = functools.partial(library_of(x).xp.flip, axis=-1) if reverse else lambda same: same
    return turn(run_polynomials(b, a, turn(x), x.ndim - 1, dtype, None)[0])


def _ends(y: Array, reach: int) -> Array:
    return y if reach == y.shape[-1] else library_of(y).xp.concat([y[..., :reach], y[..., -reach:]], axis=-1)


def _matrices(b: Array, a: Array, order: int, reach: int, length: int) -> tuple[Array, Array]:
    """From the disagreement to the two starting states, and from those to their effect on the output."""
    library, dtype = library_of(b), np.result_type(dtype_of(b), np.float64)
    xp, b, a = library.xp, library.astype(b, dtype), library.astype(a, dtype)
    silence, states = (
        library.adopt(each, b) for each in (np.zeros((order, reach)), np.eye(order, dtype=dtype))
    )
    # Row k of `once` is what state k alone gives; in `twice`, that has also been filtered the other way.
    once = run_polynomials(b, a, silence, 1, dtype, states)[0]
    twice = _filtered(b, a, dtype, True, once)

    def stacked(start: Array, end: Array) -> Array:
        end = xp.flip(end, axis=1)
        if reach < length:
            zeros = xp.zeros_like(start)
            start, end = xp.concat([start, zeros], axis=1), xp.concat([zeros, end], axis=1)
        return xp.concat([start, end], axis=0)

    mismatch = stacked(twice - once, once - twice)
    return xp.linalg.pinv(mismatch, rtol=float(np.finfo(dtype).eps)), stacked(twice, once)
