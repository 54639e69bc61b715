"""Calls in which some arguments may be lazy, as Dask's arrays are."""

from collections.abc import Callable, Sequence
from typing import Any

from .._backends import load
from .._core.arrays import Array
from .._interop import library_of


def is_lazy(value: Any) -> bool:
    return library_of(value).backend == "dask"


def known(value: Any, name: str) -> Any:
    """An argument that decides what the tasks are, so that no part of it may be lazy."""
    if type(value) in (list, tuple):
        for each in value:
            known(each, name)
    elif is_lazy(value):
        raise NotImplementedError(f"{name} is a Dask array or holds one; call .compute() on that first")
    return value


def when_known(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, or if any is a small lazy array, a `Delayed` call that gets it in NumPy."""
    if any(map(is_lazy, arguments)):
        return load("dask.graph", "when_known")(function, *arguments)
    return function(*arguments)


def as_one_chunk(x: Array) -> Array:
    import dask.array

    return dask.array.from_array(x, chunks=-1, asarray=False)


def stacked_lazily(arrays: Sequence[Any]) -> Array:
    """Of which some are lazy. NumPy would compute those."""
    import dask.array

    return dask.array.stack(arrays)


def chunked_alike(one: Array, other: Array) -> tuple[Array, Array]:
    """Both as lazy arrays, broadcast against each other and cut at the same places."""
    return load("dask.alignment", "chunked_alike")(one, other)
