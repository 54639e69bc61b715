"""A chunk of the signal with its halo."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...._core.arrays import Array
from ...._interop import library_of


class Place(NamedTuple):
    """In the whole signal: the tile starts at `start`, and its own samples are `first` up to `stop`."""

    start: int
    first: int
    stop: int

    def part(self, tile: Array, margin: int = 0) -> tuple[Array, int]:
        """The own samples and a margin, and where they start in the tile."""
        begin = max(self.first - self.start - margin, 0)
        return tile[begin : self.stop - self.start + margin], begin

    def margins(self, tile: Array) -> list[Array]:
        parts = tile[: self.first - self.start], tile[self.stop - self.start :]
        return list(map(library_of(tile).copy, parts))


def with_margins(own: Array, margins: list[Array]) -> Array:
    with working_on(own) as xp:
        return xp.concat([margins[0], own, margins[1]])


@contextlib.contextmanager
def working_on(x: Array) -> Iterator[Any]:
    """Gives x's namespace. As in the kernels, infinite samples cause no warnings."""
    with library_of(x).working_on(x), np.errstate(all="ignore"):
        yield library_of(x).xp


def to_host(x: Array) -> NDArray[Any]:
    return library_of(x).to_numpy(x)


def to_device(small: NDArray[Any], like: Array) -> Array:
    return library_of(like).adopt(small, like)
