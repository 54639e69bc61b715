"""Runs a function of arrays in memory, which may call any primitives, as the tasks of a Dask graph."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from .._backends import load, run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive, Result
from .._core.tiling import Chunks, Tiling, apart, whole_lines
from .._interop import library_of
from .lazy import is_lazy

Function = Callable[..., Array]


def in_tiles(
    name: str, operands: Operands, result: Result | list[Result], reach: Callable[[Chunks], Tiling]
) -> Array:
    """The tiling's `params_of` gives each tile's function of the operands.

    The tasks are named after all that `reach` refers to, so it must not refer to the data.
    """
    return run(_Chunkwise(name), operands, _Work(result, reach))


def on_lines(
    name: str,
    function: Function,
    operands: Operands,
    axes: Iterable[int],
    result: Result | list[Result],
    **more: Any,
) -> Array:
    """`function(*operands)`, which needs the data whole along these axes, and keeps the others."""
    if not is_lazy(operands[0]):
        return function(*operands)
    whole, shape = tuple(axes), (result[0] if isinstance(result, list) else result)[0]
    return in_tiles(
        name, operands, result, lambda chunks: whole_lines(chunks, whole, shape, function, **more)
    )


def at_origins(name: str, function: Function, operands: Operands, dtype: DType) -> Array:
    """`function(origin, *chunks)` for Dask arrays of one shape. The origin is the chunks' first index."""
    follows = dict.fromkeys(range(1, len(operands)), tuple(range(operands[0].ndim)))

    def reach(chunks: Chunks) -> Tiling:
        spans = tuple(map(apart, chunks))
        return Tiling(spans, lambda tile: functools.partial(function, tuple(s.first for s in tile)), follows)

    return in_tiles(name, operands, (operands[0].shape, dtype), reach)


def broadcast(x: Array, shape: Shape) -> Array:
    """`broadcast_to`, with the new lines in chunks of a usual size."""
    if is_lazy(x):
        return load("dask.lines", "broadcast")(x, shape)
    return library_of(x).xp.broadcast_to(x, shape)


def without_empty_chunks(x: Array) -> Array:
    """For arrays made along the way. Arguments lose theirs when they are accepted."""
    return library_of(x).accept(x, "x") if is_lazy(x) else x


class _Work(NamedTuple):
    result: Result | list[Result]
    reach: Callable[[Chunks], Tiling]


class _Chunkwise(Primitive[Any]):
    has_kernel = False

    def __init__(self, name: str) -> None:
        self.name = name

    def result(self, shape: Shape, params: _Work) -> Result | list[Result]:
        return params.result

    def reach(self, operands: Operands, chunks: Chunks, params: _Work) -> Tiling:
        return params.reach(chunks)

    def unfused(self, operands: Operands, params: Function) -> Array:
        return params(*operands)
