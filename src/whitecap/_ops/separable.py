"""Filters along one axis after another, with neighbouring axes fused into one pass over memory."""

import functools
import operator

from .._backends import run
from .._core.arrays import Array, DType, Shape, cut, resized
from .._core.boundary import Boundary
from .._core.primitive import Operands, Primitive
from .._core.separable import LineFilter, Separable
from .._core.tiling import Chunks, Tiling, around, margin_of
from .._interop import library_of
from .fold import add_margin
from .roots import root


def separable(x: Array, params: Separable, into: Array | None = None) -> Array:
    """Terms add up in the result's own memory, so only a single term takes up the offer of `into`."""
    return run(_SEPARABLE, (x,), params, into if len(params.terms) == 1 else None)


class _Separable(Primitive[Separable]):
    name = "separable"

    def result(self, shape: Shape, params: Separable) -> tuple[Shape, DType]:
        return shape, params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Separable) -> Array:
        if params.is_norm:
            x, xp = operands[0], library_of(grad).xp
            norm = separable(x, params)  # if it were kept, callers could not change any result in place
            scale = grad / xp.where(norm == 0, 1, norm)
            terms = (separable(x, Separable((term,), params.dtype, params.fill)) for term in params.terms)
            parts = (
                _transposed(scale * y, term, params.dtype)
                for y, term in zip(terms, params.terms, strict=True)
            )
        elif all(line.transposes_by_reversal for line in _spanning(params)):
            back = tuple(tuple(map(LineFilter.reversed, term)) for term in params.terms)
            return separable(grad, Separable(back, params.dtype))
        else:
            parts = (_transposed(grad, term, params.dtype) for term in params.terms)
        return functools.reduce(operator.add, parts)

    def unfused(self, operands: Operands, params: Separable) -> Array | None:
        x = operands[0]
        if len(_running_axes(x, params)) > 1:  # so that lines need to be whole along one axis at a time
            for line in params.terms[0]:
                x = separable(x, params._replace(terms=((line,),)))
            return x
        if not _wraps_in_part(params):
            return None
        terms = (separable(x, params._replace(terms=(term,), is_norm=False)) for term in params.terms)
        if params.is_norm:
            return root(functools.reduce(operator.add, (term * term for term in terms)))
        return functools.reduce(operator.add, terms)

    def reach(self, operands: Operands, chunks: Chunks, params: Separable) -> Tiling | None:
        running = _running_axes(operands[0], params)
        if len(running) > 1 or _wraps_in_part(params):
            return None
        margins: list[int | None] = []
        wraps = []
        for axis in range(len(chunks)):
            lines = [line for line in _spanning(params) if line.axis == axis]
            margin = max((margin_of(line.size, line.centre) for line in lines), default=0)
            margins.append(None if axis in running else margin)
            wraps.append(any(line.boundary is Boundary.WRAP for line in lines))
        return around(chunks, margins, wraps, params)


def _transposed(y: Array, chain: tuple[LineFilter, ...], dtype: DType) -> Array:
    """Filters along different axes commute, so those with no margins to fold go first, and are fused."""
    if simple := tuple(line.reversed() for line in chain if line.transposes_by_reversal):
        y = separable(y, Separable((simple,), dtype))
    for line in chain:
        if not line.transposes_by_reversal:
            y = _transposed_by_folding(y, line, dtype)
    return y


def _transposed_by_folding(y: Array, line: LineFilter, dtype: DType) -> Array:
    """Only a strip of outputs reaches each margin. A filter that looks to one side turns it into that."""
    xp, axis, length = library_of(y).xp, line.axis, y.shape[line.axis]
    back = line.reversed()._replace(boundary=Boundary.CONSTANT)

    def filtered(part: Array, centre: int) -> Array:
        return separable(part, Separable(((back._replace(centre=centre),),), dtype))

    before, after = line.centre, back.centre
    total, padding = filtered(y, back.centre), max(before, after) - length
    head = tail = y
    if padding > 0:  # the window is longer than the line
        zeros = y.new_zeros(resized(tuple(y.shape), axis, padding))
        head, tail = xp.concat([y, zeros], axis=axis), xp.concat([zeros, y], axis=axis)
    if before:
        add_margin(total, filtered(cut(head, axis, 0, before), line.size - 1), axis, -before, line.boundary)
    if after:
        add_margin(total, filtered(cut(tail, axis, -after, None), 0), axis, length, line.boundary)
    return total


def _spanning(params: Separable) -> list[LineFilter]:
    """A term has at most one for each axis."""
    return [line for term in params.terms for line in term if line.size > 1]


def _running_axes(x: Array, params: Separable) -> set[int]:
    """Those along which the roundings of a sum over the whole line may decide an integer result."""
    boxes = {line.axis for term in params.terms for line in term if not line.packed_weights}
    return boxes if params.may_run_sums(library_of(x).dtype(x)) else set()


def _wraps_in_part(params: Separable) -> bool:
    """Whether some terms wrap along an axis and others do not, so that they need different halos."""
    kinds = {(line.axis, line.boundary is Boundary.WRAP) for line in _spanning(params)}
    return any((axis, not wraps) in kinds for axis, wraps in kinds)


_SEPARABLE = _Separable()
