"""FFTs of as many rows at once as a register has lanes, so that no butterfly needs a shuffle.

The transform works in place and leaves its bins scrambled; a table says where each is. The inverse takes them
so, and a filter therefore never sorts them.
"""

import functools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType
from ..._core.cached import cached
from ..._core.segments import complex_dtype
from . import fft_tuning
from .butterflies import RADICES, butterfly_pass
from .compiler import helper, keep_compact
from .lines import address_of
from .memory import size_of
from .pointers import pointer_to
from .registers import REGISTER_BYTES, lanes_to_rows, rows_to_lanes
from .stages import call

POINT_BYTES = 2 * REGISTER_BYTES
_CACHED_POINTS = fft_tuning.INNER_BYTES // POINT_BYTES


@dataclass(frozen=True, eq=False)
class LaneFft:
    real: DType
    passes: NDArray[Any]  # rows of radix, span, and the addresses of the twiddles and of the stage
    places: NDArray[Any]  # of each bin, and last of bin 0 again
    half_turn: NDArray[Any]  # the roots that unpack a real transform of twice the size
    twiddles: list[NDArray[Any]]

    @cached
    def inverse_passes(self) -> NDArray[Any]:
        """What `backward` takes. Their stages compile only for a caller that inverts."""
        return _with_stages(self.passes[:, :3].tolist(), True, self.real)


class Rows(NamedTuple):
    """Where rows lie: `per_line` of them, `hop` bytes apart, in each of some lines `pitch` bytes apart."""

    address: int
    total: int
    per_line: int
    hop: int
    pitch: int


def rows_in(lines: NDArray[Any], per_line: int, hop: int) -> Rows:
    """Of an array whose first axis numbers the lines. `hop` counts its elements."""
    return Rows(address_of(lines), len(lines) * per_line, per_line, hop * lines.itemsize, lines.strides[0])


def lane_fft(size: int, real: DType, rows: int) -> LaneFft | None:
    """None if the size has a large prime factor or outgrows the cache, or if most lanes would idle."""
    pays = size >= fft_tuning.LEAST_LANE_SIZE and 2 * rows * real.itemsize >= REGISTER_BYTES
    return lane_fft_of_any_count(size, real) if pays else None


def lane_fft_of_any_count(size: int, real: DType) -> LaneFft | None:
    """For a caller that fills the lanes itself, however few and short its rows are."""
    return _plan(size, real) if 1 < size <= fft_tuning.MOST_TILE_BYTES // POINT_BYTES else None


@functools.lru_cache(maxsize=64)
def _plan(size: int, real: DType) -> LaneFft | None:
    radices, rest = [], size
    for radix in RADICES:
        while rest % radix == 0:
            radices.append(radix)
            rest //= radix
    if rest > 1:
        return None
    radices.reverse()  # the last pass needs no twiddles, which saves most with the largest radix
    spans = [size // math.prod(radices[: done + 1]) for done in range(len(radices))]

    def roots(turns: NDArray[Any]) -> NDArray[Any]:
        return np.exp(-2j * np.pi * turns).astype(complex_dtype(real))

    twiddles = [
        roots(np.outer(np.arange(span), np.arange(radix)) / (span * radix))
        for radix, span in zip(radices, spans, strict=True)
    ]
    passes = _with_stages(zip(radices, spans, map(address_of, twiddles), strict=True), False, real)
    places = np.append(np.arange(size, dtype=np.int64).reshape(radices).T.reshape(-1), 0)
    return LaneFft(real, passes, places, roots(np.arange(size + 1) / (2 * size)), twiddles)


def _with_stages(passes: Iterable[tuple[int, int, int]], is_backward: bool, real: DType) -> NDArray[Any]:
    rows = [
        (radix, span, at, butterfly_pass(radix, span > 1, is_backward, real)) for radix, span, at in passes
    ]
    return np.array(rows, np.int64)


def new_tile(registers: int) -> NDArray[Any]:
    memory = np.empty((registers + 2) * REGISTER_BYTES, np.uint8)
    return memory[-address_of(memory) % POINT_BYTES :]


@helper
def _inner_passes(passes: Any) -> tuple[int, int]:
    """The first pass whose blocks fit the L1 cache, and their size. Each block then takes all the rest."""
    first = 0
    while passes[first, 0] * passes[first, 1] > _CACHED_POINTS:
        first += 1
    return first, passes[first, 0] * passes[first, 1]


@helper
def forward(tile: int, passes: Any) -> None:
    keep_compact()
    size, (inner, block) = passes[0, 0] * passes[0, 1], _inner_passes(passes)
    for each in range(inner):
        call(passes[each, 3], tile, size, passes[each, 1], passes[each, 2])
    for start in range(0, size, block):
        for each in range(inner, len(passes)):
            call(passes[each, 3], tile + start * POINT_BYTES, block, passes[each, 1], passes[each, 2])


@helper
def backward(tile: int, passes: Any) -> None:
    """The size times the inverse, given the `inverse_passes`."""
    keep_compact()
    size, (inner, block) = passes[0, 0] * passes[0, 1], _inner_passes(passes)
    for start in range(0, size, block):
        for each in range(len(passes) - 1, inner - 1, -1):
            call(passes[each, 3], tile + start * POINT_BYTES, block, passes[each, 1], passes[each, 2])
    for each in range(inner - 1, -1, -1):
        call(passes[each, 3], tile, size, passes[each, 1], passes[each, 2])


@helper
def _find_rows(table: int, rows: Rows, first: int, offset: int, real: Any) -> None:
    """Spare lanes repeat the last row."""
    addresses = pointer_to(table, first)
    for lane in range(REGISTER_BYTES // size_of(real)):
        line, row = divmod(min(first + lane, rows.total - 1), rows.per_line)
        addresses[lane] = rows.address + line * rows.pitch + row * rows.hop + offset


@helper
def load_rows(
    tile: int, every: int, table: int, rows: Rows, first: int, offset: int, count: int, real: Any
) -> None:
    """`count` floats of the rows from `first` on, `offset` bytes into each. `table` is one spare point."""
    keep_compact()
    _find_rows(table, rows, first, offset, real)
    rows_to_lanes(tile, every, table, count, real)


@helper
def store_rows(
    tile: int, every: int, table: int, rows: Rows, first: int, offset: int, count: int, real: Any
) -> None:
    """The reverse of `load_rows`."""
    keep_compact()
    _find_rows(table, rows, first, offset, real)
    lanes_to_rows(tile, every, table, count, real)
