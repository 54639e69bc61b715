"""Python code in which each output depends only on the samples near it, so that it can run tile by tile."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .._backends import load, run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive, Result
from .._core.tiling import Chunks, Span, Tiling, around
from .._interop import library_of
from .lazy import is_lazy

Block = tuple[slice, ...]


def shape_of(block: Block) -> Shape:
    return tuple(part.stop - part.start for part in block)


class Locality(NamedTuple):
    margins: Sequence[int | None]  # how far an output looks along each axis; None is the whole line
    wraps: bool
    shape: Shape  # of the result, which may stop short of the data along any axis


def local_code(
    function: Callable[[Array, Block], Array],
    x: Array,
    locality: Locality,
    dtype: Callable[[Array], DType],
) -> Array:
    """`function(x, block)` gives a block of the outputs of an array in memory, as an array of its kind.

    A lazy result needs its dtype beforehand, which `dtype` tells from an empty array of the chunks' kind.
    """
    whole = tuple(slice(0, length) for length in locality.shape)
    if not is_lazy(x):
        return function(x, whole)
    return run(_LOCAL_CODE, (x,), _Code(function, whole, dtype(x._meta), locality))


def coordinates(
    find: Callable[[Array], tuple[Array, ...]], x: Array, locality: Locality
) -> tuple[Array, ...]:
    """`find(x)` gives the coordinates of some samples of an array in memory, in C order."""
    if not is_lazy(x):
        return find(x)
    mask = local_code(functools.partial(_marked, find), x, locality, lambda _: np.dtype(bool))
    return load("dask.coordinates", "coordinates")(mask)


def _marked(find: Callable[[Array], tuple[Array, ...]], x: Array, block: Block) -> Array:
    mask = library_of(x).xp.zeros(x.shape, dtype=bool)
    mask[find(x)] = True
    return mask[block]


class _Code(NamedTuple):
    function: Callable[[Array, Block], Array]
    block: Block  # of the outputs that are wanted
    dtype: DType
    locality: Locality


class _LocalCode(Primitive[_Code]):
    name = "local_code"
    has_kernel = False

    def result(self, shape: Shape, params: _Code) -> Result:
        return shape_of(params.block), params.dtype

    def unfused(self, operands: Operands, params: _Code) -> Array:
        library, shape = library_of(operands[0]), shape_of(params.block)
        if 0 in shape:
            return library.adopt(np.empty(shape, params.dtype), operands[0])
        return library.astype(params.function(operands[0], params.block), params.dtype)

    def reach(self, operands: Operands, chunks: Chunks, params: _Code) -> Tiling:
        """Such code is slow, so no call works on its halo. Each span's detail is its outputs' slice."""

        def narrowed(spans: Sequence[Span], part: slice) -> Iterator[Span]:
            left = part.stop
            for first, stop, outputs, skip, _ in spans:
                outputs = min(outputs, left)
                left -= outputs
                yield Span(first, stop, outputs, 0, slice(skip, skip + outputs))

        tiling = around(chunks, params.locality.margins, [params.locality.wraps] * len(chunks), params)
        return tiling._replace(
            spans=tuple(map(list, map(narrowed, tiling.spans, params.block))),
            params_of=lambda tile: params._replace(block=tuple(span.detail for span in tile)),
        )


_LOCAL_CODE = _LocalCode()
