"""Circular filters of rows, one in each lane of a register: to the spectrum, and back, within the cache."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .compiler import kernel
from .lane_fft import POINT_BYTES, LaneFft, Rows, backward, forward, load_rows, new_tile, rows_in, store_rows
from .lines import address_of, zero_like
from .memory import size_of
from .pointers import pointer_to
from .registers import REGISTER_BYTES, everywhere, get, put


def scrambled(gains: NDArray[Any], fft: LaneFft) -> NDArray[Any]:
    """A spectrum in the order that `filter_blocks` takes."""
    result = np.empty_like(gains)
    result[fft.places[:-1]] = gains
    return result


def filter_blocks(
    out: NDArray[Any], samples: NDArray[Any], hop: int, gains: NDArray[Any], fft: LaneFft
) -> None:
    """Fill each line of `out` with the last `hop` outputs of each block of its samples, `hop` apart.

    Real blocks go in pairs, as the parts of a complex one, so they must be even in number.
    """
    together = 1 if samples.dtype.kind == "c" else 2
    count, tile = out.shape[1] // (together * hop), new_tile(2 + 2 * len(gains))
    rows = rows_in(out, count, together * hop), rows_in(samples, count, together * hop)
    tables = fft.passes, fft.inverse_passes, address_of(gains)
    _filter(*rows, address_of(tile), *tables, together, hop, zero_like(out.dtype))


def hilbert_transform(samples: NDArray[Any], fft: LaneFft) -> NDArray[Any]:
    """Of real rows of twice the transform's size, which are packed two samples to a point."""
    out, tile = np.empty_like(samples), new_tile(2 + samples.shape[1])
    tables = fft.passes, fft.inverse_passes, fft.places, address_of(fft.half_turn)
    _quarter_turn(rows_in(out, 1, 0), rows_in(samples, 1, 0), address_of(tile), *tables, zero_like(out.dtype))
    return out


@kernel
def _filter(
    out: Rows, blocks: Rows, table: int, passes: Any, inverse: Any, gains: int, together: int, hop: int,
    real: Any,
) -> None:  # fmt: skip
    size, tile, gain = passes[0, 0] * passes[0, 1], table + POINT_BYTES, pointer_to(gains, real)
    kept, hop_bytes = tile + (size - hop) * POINT_BYTES, hop * size_of(real)
    for first in range(0, blocks.total, REGISTER_BYTES // size_of(real)):
        for part in range(together):
            load_rows(
                tile + part * REGISTER_BYTES,
                together,
                table,
                blocks,
                first,
                part * hop_bytes,
                2 * size // together,
                real,
            )
        forward(tile, passes)
        for k in range(size):
            re, im = get(tile, 2 * k, real), get(tile, 2 * k + 1, real)
            gain_re, gain_im = everywhere(gain[2 * k], real), everywhere(gain[2 * k + 1], real)
            put(tile, 2 * k, re * gain_re - im * gain_im)
            put(tile, 2 * k + 1, re * gain_im + im * gain_re)
        backward(tile, inverse)
        for part in range(together):
            store_rows(
                kept + part * REGISTER_BYTES,
                together,
                table,
                out,
                first,
                part * hop_bytes,
                2 * hop // together,
                real,
            )


@kernel
def _quarter_turn(
    out: Rows, lines: Rows, table: int, passes: Any, inverse: Any, places: Any, half_turn: int, real: Any
) -> None:
    size, tile, roots = len(places) - 1, table + POINT_BYTES, pointer_to(half_turn, real)
    zero, scale = everywhere(0, real), everywhere(1 / size, real)
    for first in range(0, lines.total, REGISTER_BYTES // size_of(real)):
        load_rows(tile, 1, table, lines, first, 0, 2 * size, real)
        forward(tile, passes)
        for part in range(2):
            put(tile, part, zero * get(tile, part, real))
        # Unpacking, turning by a quarter and packing again collapse into one step on each pair of bins.
        for k in range(1, size // 2 + 1):
            low, high = 2 * places[k], 2 * places[size - k]
            low_re, low_im = get(tile, low, real), get(tile, low + 1, real)
            high_re, high_im = get(tile, high, real), get(tile, high + 1, real)
            cosine, sine = scale * everywhere(roots[2 * k], real), scale * everywhere(roots[2 * k + 1], real)
            put(tile, low, sine * low_im + cosine * high_re)
            put(tile, low + 1, zero - sine * low_re - cosine * high_im)
            put(tile, high, sine * high_im - cosine * low_re)
            put(tile, high + 1, cosine * low_im - sine * high_re)
        backward(tile, inverse)
        store_rows(tile, 1, table, out, first, 0, 2 * size, real)
