"""`ambiguity` on the CPU. Consecutive delays are a register's lanes, so their products need no transpose."""

from typing import Any

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..._core.integers import ceil_div
from ..._core.radar import Ambiguity
from ..._core.segments import Batch
from . import fft_tuning, pool
from .compiler import kernel
from .fft_batches import in_batches
from .lane_fft import POINT_BYTES, LaneFft, Rows, forward, lane_fft, new_tile, store_rows
from .lines import address_of, zero_like
from .memory import read, size_of
from .pointers import pointer_to
from .registers import REGISTER_BYTES, everywhere, get, put


def ambiguity(out: NDArray[Any], u: NDArray[Any], v: NDArray[Any], p: Ambiguity) -> None:
    padded, gains = np.pad(u, len(v) - 1), v.conj()
    fills_lanes = p.computed_rows * p.real.itemsize >= REGISTER_BYTES
    fft = lane_fft(p.size, p.real, p.computed_rows) if fills_lanes else None
    if fft:
        _in_lanes(out, padded, gains, fft, p)
        return
    gains[1::2] *= -1  # centres the spectrum
    delayed = sliding_window_view(padded, len(v))

    def work(run: list[Batch]) -> None:
        for batch in run:
            rows = out[batch.lines]
            np.abs(scipy.fft.fft(delayed[batch.lines] * gains, p.size, workers=1), out=rows)
            if p.is_symmetric:
                out[::-1][batch.lines] = np.roll(rows[:, ::-1], 1, axis=1)

    in_batches(work, p.computed_rows, 1, p.size, u.dtype)


def _in_lanes(
    out: NDArray[Any], padded: NDArray[Any], gains: NDArray[Any], fft: LaneFft, p: Ambiguity
) -> None:
    parts, pitch = np.stack([padded.real, padded.imag]), out.strides[0]
    rows = Rows(address_of(out), p.computed_rows, 1, 0, pitch)
    mirrored = Rows(address_of(out[-1]), p.computed_rows * p.is_symmetric, 1, 0, -pitch)
    pulses = address_of(parts), parts.strides[0], address_of(gains), len(gains)

    def work(first: int, stop: int) -> None:
        tile = new_tile(2 + 3 * p.size)
        _surface(
            rows, mirrored, first, stop, *pulses, address_of(tile), fft.passes, fft.places, zero_like(p.real)
        )

    threads = pool.threads_for(p.computed_rows * p.size * fft_tuning.MULTIPLIES_PER_POINT)
    pool.over_range(work, ceil_div(p.computed_rows * p.real.itemsize, REGISTER_BYTES), threads)


@kernel
def _surface(
    rows: Rows, mirrored: Rows, first: int, stop: int, u: int, to_imag: int, v: int, length: int, table: int,
    passes: Any, places: Any, real: Any,
) -> None:  # fmt: skip
    """Spare lanes would be stored on the last row, so the last group overlaps the one before it instead."""
    size, lanes, zero = len(places) - 1, REGISTER_BYTES // size_of(real), everywhere(0, real)
    tile, gains = table + POINT_BYTES, pointer_to(v, real)
    results = tile + size * POINT_BYTES
    magnitudes = pointer_to(results, real)
    for group in range(first, stop):
        row = min(group * lanes, rows.total - lanes)
        for n in range(length):
            source = u + (row + n) * size_of(real)
            re, im = read(source, zero), read(source + to_imag, zero)
            gain_re, gain_im = everywhere(gains[2 * n], real), everywhere(gains[2 * n + 1], real)
            put(tile, 2 * n, re * gain_re - im * gain_im)
            put(tile, 2 * n + 1, re * gain_im + im * gain_re)
        for place in range(2 * length, 2 * size):
            put(tile, place, zero)
        forward(tile, passes)
        for column in range(size):
            place = 2 * places[column ^ size // 2]
            re, im = get(tile, place, real), get(tile, place + 1, real)
            put(results, column, re * re + im * im)
        for n in range(size * lanes):
            magnitudes[n] = np.sqrt(magnitudes[n])
        store_rows(results, 1, table, rows, row, 0, size, real)
        if mirrored.total:
            for column in range(size):
                put(tile, column, get(results, -column & size - 1, real))
            store_rows(tile, 1, table, mirrored, row, 0, size, real)
