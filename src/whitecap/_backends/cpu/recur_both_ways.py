"""`recur_both_ways` on the CPU. The backward run works in place: fresh memory costs as much as a run."""

import functools

import numpy as np

from ..._core.arrays import cut, operand_dtype
from ..._core.boundary import boundary_terms
from ..._core.cascade import RoundTrip
from .recur import Array, advance


def recur_both_ways(y: Array, x: Array, steady: Array, p: RoundTrip) -> None:
    forward, backward, axis = p.forward, p.forward._replace(reverse=True), p.forward.axis

    def settled(samples: Array, place: int) -> Array:
        return (_picked(samples, place, axis).reshape(-1, 1) * steady).astype(forward.dtype, copy=False)

    if not p.margin:
        advance(y, x, settled(x, 0), forward)
        advance(y, y, settled(y, -1), backward)
        return
    before, after = _margins(x, p)
    states, beyond = settled(before, 0), np.empty(after.shape, forward.dtype)
    for outputs, samples in ((None, before), (y, x), (beyond, after)):
        advance(outputs, samples, states, forward)
    states = settled(beyond, -1)
    advance(None, beyond, states, backward)
    advance(y, y, states, backward)


def _picked(x: Array, indices: int | Array, axis: int) -> Array:
    """`np.take` would first copy the whole of a view."""
    return x[(*[slice(None)] * axis, indices, ...)]


def _margins(x: Array, p: RoundTrip) -> tuple[Array, Array]:
    axis = p.forward.axis
    anchor, other, push = _margin_terms(p.boundary, x.shape[axis], p.margin)
    samples = _picked(x, anchor, axis).astype(operand_dtype(x.dtype, p.forward.dtype), copy=False)
    if push:
        with np.errstate(invalid="ignore", over="ignore"):
            samples = 2 * samples - _picked(x, other, axis)
    return cut(samples, axis, 0, p.margin), cut(samples, axis, p.margin, None)


@functools.lru_cache(maxsize=32)
def _margin_terms(boundary: int, length: int, margin: int) -> tuple[Array, Array, bool]:
    """Margins are shorter than the line, so each sample is a copy, or a copy pushed away from another."""
    indices = [*range(-margin, 0), *range(length, length + margin)]
    anchor, _, other, push, _ = zip(
        *(boundary_terms(boundary, index, length) for index in indices), strict=True
    )
    return np.array(anchor), np.array(other), any(push)
