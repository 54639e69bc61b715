"""Detrends, windows and transforms segments, one in each lane of a register."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.segments import Output, Segments, Trend
from .compiler import helper, kernel
from .lane_fft import POINT_BYTES, LaneFft, Rows, forward, load_rows, new_tile, rows_in, store_rows
from .lines import address_of, zero_like
from .memory import size_of
from .pointers import pointer_to
from .registers import REGISTER_BYTES, everywhere, get, put

_GUESSED_FROM = 16
_SUMMED_AT_ONCE = 64  # sums of sums round far less than one long sum


def lane_spectra(
    out: NDArray[Any], samples: NDArray[Any], window: NDArray[Any], fft: LaneFft, p: Segments, fold: int = 1
) -> None:
    """Fill [line][segment][bin] with SPECTRA or POWERS. Real samples are packed, two to a point.

    With POWERS, each lane may add up `fold` segments of a line before it is stored.
    """
    parts, count = 2 if samples.dtype.kind == "c" else 1, out.shape[1]
    tile = new_tile(2 + parts * p.size + 2 * p.bins)
    _spectra(
        rows_in(out, count, p.bins), rows_in(samples, count * fold, p.hop), address_of(tile),
        address_of(window), fft.passes, fft.places, address_of(fft.half_turn), parts, p.length, p.bins,
        int(p.trend), *p.trend_weights, p.output is Output.POWERS, p.doubled_below, p.scale, fold,
        zero_like(p.real),
    )  # fmt: skip


def lane_power_sums(
    samples: NDArray[Any], count: int, window: NDArray[Any], fft: LaneFft, p: Segments
) -> NDArray[Any]:
    """For each line, a few rows whose sum is that of the POWERS of its `count` segments."""
    lanes = REGISTER_BYTES // p.real.itemsize
    long, rest = divmod(count, lanes * _SUMMED_AT_ONCE)
    short, single = divmod(rest, lanes)
    parts = (long * lanes, _SUMMED_AT_ONCE), (lanes if short else 0, short), (single, 1)
    out = unfilled = np.empty((len(samples), sum(rows for rows, _ in parts), p.bins), p.real)
    for rows, fold in parts:
        if rows:
            lane_spectra(unfilled[:, :rows], samples, window, fft, p, fold)
            unfilled, samples = unfilled[:, rows:], samples[:, rows * fold * p.hop :]
    return out


@kernel
def _spectra(
    out: Rows, segments: Rows, table: int, window: int, passes: Any, places: Any, half_turn: int, parts: int,
    length: int, bins: int, trend: int, level_weight: float, slope_weight: float, squared: bool,
    doubled_below: int, scale: float, fold: int, real: Any,
) -> None:  # fmt: skip
    size, tile = len(places) - 1, table + POINT_BYTES
    results, zero = tile + size * POINT_BYTES, everywhere(0, real)
    taper, roots = pointer_to(window, real), pointer_to(half_turn, real)
    if parts == 1:  # unpacking doubles the spectrum
        scale *= 0.25 if squared else 0.5
    lanes = REGISTER_BYTES // size_of(real)
    for first in range(0, segments.total, lanes):
        stored, turn = divmod(first // lanes, fold)
        load_rows(tile, 1, table, segments, first, 0, parts * length, real)
        for part in range(parts):
            _prepare(
                tile + part * REGISTER_BYTES, parts, taper, length, trend, level_weight, slope_weight, real
            )
        for place in range(parts * length, 2 * size):
            put(tile, place, zero)
        forward(tile, passes)
        for k in range(bins):
            re, im = get(tile, 2 * places[k], real), get(tile, 2 * places[k] + 1, real)
            if parts == 1:
                mirror_re, mirror_im = (
                    get(tile, 2 * places[size - k], real),
                    get(tile, 2 * places[size - k] + 1, real),
                )
                cosine, sine = everywhere(roots[2 * k], real), everywhere(roots[2 * k + 1], real)
                odd_re, odd_im = im + mirror_im, mirror_re - re
                re = re + mirror_re + cosine * odd_re - sine * odd_im
                im = im - mirror_im + cosine * odd_im + sine * odd_re
            if squared:
                power = everywhere(2 * scale if 0 < k < doubled_below else scale, real) * (re * re + im * im)
                put(results, k, get(results, k, real) + power if turn else power)
            else:
                put(results, 2 * k, everywhere(scale, real) * re)
                put(results, 2 * k + 1, everywhere(scale, real) * im)
        if turn == fold - 1:
            store_rows(results, 1, table, out, stored * lanes, 0, bins if squared else 2 * bins, real)


@helper
def _prepare(
    tile: int,
    every: int,
    taper: Any,
    length: int,
    trend: int,
    level_weight: float,
    slope_weight: float,
    real: Any,
) -> None:
    """Detrend and window every `every`-th register."""
    level = slope = zero = everywhere(0, real)
    start, one = everywhere((1 - length) / 2, real), everywhere(1, real)
    if trend != Trend.NONE.value:
        # A first guess comes off before the sum, so that a large level does not swamp it with rounding.
        guess = zero
        for n in range(_GUESSED_FROM):
            guess = guess + get(tile, every * (n * length // _GUESSED_FROM), real)
        guess = guess * everywhere(1 / _GUESSED_FROM, real)
        for first in range(0, length, _SUMMED_AT_ONCE):
            subtotal = zero
            for n in range(first, min(first + _SUMMED_AT_ONCE, length)):
                rest = get(tile, every * n, real) - guess
                put(tile, every * n, rest)
                subtotal = subtotal + rest
            level = level + subtotal
        level = level * everywhere(level_weight, real)
    if trend == Trend.SLOPE.value:
        ramp = start
        for n in range(length):
            slope, ramp = slope + ramp * (get(tile, every * n, real) - level), ramp + one
        slope, ramp = slope * everywhere(slope_weight, real), start
        for n in range(length):
            put(tile, every * n, get(tile, every * n, real) - ramp * slope)
            ramp = ramp + one
    for n in range(length):
        put(tile, every * n, (get(tile, every * n, real) - level) * everywhere(taper[n], real))
