"""FFTs of as many rows at once as a register has lanes, so that no butterfly needs a shuffle.

The transform works in place and leaves its bins scrambled; a table says where each is. The inverse takes them
so, and a filter therefore never sorts them.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType
from ..._core.segments import complex_dtype
from . import fft_tuning
from .butterflies import LARGEST_EVEN_RADIX, ODD_RADICES, backward_pass, forward_pass
from .compiler import helper, keep_compact
from .lines import address_of
from .memory import size_of
from .pointers import pointer_to
from .registers import REGISTER_BYTES, lanes_to_rows, rows_to_lanes

POINT_BYTES = 2 * REGISTER_BYTES
_CACHED_POINTS = fft_tuning.INNER_BYTES // POINT_BYTES


class LaneFft(NamedTuple):
    passes: NDArray[Any]  # rows of radix, span and the address of the twiddles
    places: NDArray[Any]  # of each bin, and last of bin 0 again
    half_turn: NDArray[Any]  # the roots that unpack a real transform of twice the size
    twiddles: list[NDArray[Any]]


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
    for radix in (LARGEST_EVEN_RADIX, 4, 2, *ODD_RADICES):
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
    passes = np.array(list(zip(radices, spans, map(address_of, twiddles), strict=True)), np.int64)
    places = np.append(np.arange(size, dtype=np.int64).reshape(radices).T.reshape(-1), 0)
    return LaneFft(passes, places, roots(np.arange(size + 1) / (2 * size)), twiddles)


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
def _forward_passes(tile: int, points: int, passes: Any, first: int, stop: int, real: Any) -> None:
    keep_compact()
    for each in range(first, stop):
        forward_pass(tile, points, passes[each, 0], passes[each, 1], passes[each, 2], real)


@helper
def _backward_passes(tile: int, points: int, passes: Any, first: int, stop: int, real: Any) -> None:
    keep_compact()
    for each in range(stop - 1, first - 1, -1):
        backward_pass(tile, points, passes[each, 0], passes[each, 1], passes[each, 2], real)


@helper
def forward(tile: int, passes: Any, real: Any) -> None:
    size, (inner, block) = passes[0, 0] * passes[0, 1], _inner_passes(passes)
    _forward_passes(tile, size, passes, np.int64(0), inner, real)
    for start in range(0, size, block):
        _forward_passes(tile + start * POINT_BYTES, block, passes, inner, len(passes), real)


@helper
def backward(tile: int, passes: Any, real: Any) -> None:
    """The size times the inverse."""
    size, (inner, block) = passes[0, 0] * passes[0, 1], _inner_passes(passes)
    for start in range(0, size, block):
        _backward_passes(tile + start * POINT_BYTES, block, passes, inner, len(passes), real)
    _backward_passes(tile, size, passes, np.int64(0), inner, real)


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
