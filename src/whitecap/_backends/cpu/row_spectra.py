"""Segments that lanes cannot take: one pass before SciPy's FFT, and one after it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.segments import Output, Segments, Trend
from .compiler import helper, kernel
from .lines import address_of, zero_like
from .long_fft import line_fft
from .memory import converted, size_of
from .pointers import pointer_to


def row_spectra(out: NDArray[Any], samples: NDArray[Any], window: NDArray[Any] | None, p: Segments) -> None:
    """Fill [line][segment][bin] with SPECTRA or POWERS."""
    (lines, count, _), real = out.shape, zero_like(p.real)
    rows = np.empty((lines, count, p.size), samples.dtype)
    cut = _cut_complex if samples.dtype.kind == "c" else _cut_real
    cut(
        address_of(rows), address_of(samples), address_of(window), *rows.shape, p.length, p.hop, int(p.trend),
        *p.trend_weights, real,
    )  # fmt: skip
    spectra = np.ascontiguousarray(line_fft("rfft" if p.one_sided else "fft", rows, p.size, spare=True))
    if p.output is Output.POWERS:
        _powers(address_of(out), address_of(spectra), lines * count, p.bins, p.doubled_below, p.scale, real)
    else:
        np.multiply(spectra, p.scale, out=out)


def _cutter(parts: int) -> Any:
    """A kernel that detrends, windows and pads segments whose samples have this many real parts."""
    last = parts - 1

    def cut(
        rows: int, samples: int, window: int, lines: int, count: int, size: int, length: int, hop: int,
        trend: int, level_weight: float, slope_weight: float, real: Any,
    ) -> None:  # fmt: skip
        sample_bytes, middle, taper = parts * size_of(real), (length - 1) / 2, pointer_to(window, real)
        for row in range(lines * count):
            first = row // count * ((count - 1) * hop + length) + row % count * hop
            x = pointer_to(samples + first * sample_bytes, real)
            to = pointer_to(rows + row * size * sample_bytes, real)
            level_re = level_im = slope_re = slope_im = 0.0
            if trend != Trend.NONE.value:
                for n in range(length):
                    level_re += x[parts * n]
                    level_im += x[parts * n + last]
            re, im = converted(level_re * level_weight, real), converted(level_im * level_weight, real)
            if trend == Trend.SLOPE.value:
                for n in range(length):
                    slope_re += (n - middle) * slope_weight * x[parts * n]
                    slope_im += (n - middle) * slope_weight * x[parts * n + last]
                for n in range(length):
                    weight = taper[n] if window else converted(1, real)
                    to[parts * n + last] = (x[parts * n + last] - im - (n - middle) * slope_im) * weight
                    to[parts * n] = (x[parts * n] - re - (n - middle) * slope_re) * weight
            elif window:
                for n in range(length):
                    to[parts * n], to[parts * n + last] = (
                        (x[parts * n] - re) * taper[n],
                        (x[parts * n + last] - im) * taper[n],
                    )
            else:
                for n in range(length):
                    to[parts * n], to[parts * n + last] = x[parts * n] - re, x[parts * n + last] - im
            for place in range(parts * length, parts * size):
                to[place] = real

    cut.__qualname__ += f"_{parts}"  # the key of its cache
    return kernel(cut)


_cut_real, _cut_complex = _cutter(1), _cutter(2)


@helper
def _power(x: Any, k: int) -> Any:
    return x[2 * k] * x[2 * k] + x[2 * k + 1] * x[2 * k + 1]


@kernel
def _powers(
    out: int, spectra: int, rows: int, bins: int, doubled_below: int, scale: float, real: Any
) -> None:
    single, double = converted(scale, real), converted(2 * scale, real)
    for row in range(rows):
        offset = row * bins * size_of(real)
        x, to = pointer_to(spectra + 2 * offset, real), pointer_to(out + offset, real)
        weight = double if doubled_below else single
        for k in range(bins):
            to[k] = weight * _power(x, k)
        to[0] = single * _power(x, 0)
        if 0 < doubled_below < bins:
            to[doubled_below] = single * _power(x, doubled_below)
