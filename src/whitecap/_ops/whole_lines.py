"""Transforms as array code on any kind of array. Dask first needs each line in one chunk."""

from collections.abc import Iterable

from .._backends import load
from .._core.arrays import Array
from .._interop import library_of


def with_whole_lines(x: Array, axes: Iterable[int]) -> Array:
    """x, rechunked if its lines along these axes span chunks."""
    return load("dask.lines", "with_whole_lines")(x, axes) if hasattr(x, "rechunk") else x


def transformed(name: str, x: Array, axis: int, size: int) -> Array:
    return library_of(x).fft(name, with_whole_lines(x, [axis]), n=size, axis=axis)
