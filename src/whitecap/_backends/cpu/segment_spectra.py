"""`segment_spectra` on the CPU: a pass before the FFT and one after, on batches that stay in the cache."""

from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from ..._core.arrays import operand_dtype
from ..._core.segments import Batch, Output, Segments, Trend, complex_dtype
from .compiler import helper, kernel
from .fft_batches import as_lines, in_batches, span
from .lines import address_of, zero_like
from .memory import converted, size_of
from .pointers import pointer_to


def segment_spectra(
    out: NDArray[Any], x: NDArray[Any], y: NDArray[Any] | None, window: NDArray[Any] | None, p: Segments
) -> None:
    signals = [as_lines(each, each.ndim - 1) for each in (x, y) if each is not None]
    window = None if window is None else np.require(window, requirements=["C", "A"])
    out = out.reshape(len(signals[0]), -1, p.bins)
    real, wide = zero_like(p.real), np.promote_types(out.dtype, np.float64)

    def store(run: list[Batch]) -> None:
        for batch in run:
            spectra, part = _spectra(signals[0], window, p, batch), out[batch.lines, batch.segments]
            if p.output is Output.POWERS:
                rows = batch.line_count * batch.segment_count
                _powers(address_of(part), address_of(spectra), rows, p.bins, p.doubled_below, p.scale, real)
            else:
                np.multiply(spectra if p.output is Output.SPECTRA else np.abs(spectra), p.scale, out=part)

    def average(run: list[Batch]) -> dict[int, NDArray[Any]]:
        """Returns its sums for the lines that span batches."""
        unfinished: dict[int, NDArray[Any]] = {}
        for batch in run:
            spectra = [_spectra(each, window, p, batch) for each in signals]
            sums = unfinished.get(batch.first_line)
            sums = np.zeros((batch.line_count, 1, p.bins), wide) if sums is None else sums
            add = _add_powers if y is None else _add_cross_powers
            add(address_of(sums), *map(address_of, spectra), *spectra[0].shape, real)
            if batch.segment_count < p.total:
                unfinished[batch.first_line] = sums
            else:
                finish(batch.lines, sums)
        return unfinished

    def finish(lines: slice, sums: NDArray[Any]) -> None:
        np.multiply(sums, p.term_scale, out=out[lines], casting="same_kind")
        out[lines, :, 1 : p.doubled_below] *= 2

    shape = len(out), p.total, p.size, operand_dtype(x.dtype, complex_dtype(p.real))
    if not p.output.is_mean:
        in_batches(store, *shape)
        return
    totals: dict[int, Any] = {}
    for unfinished in in_batches(average, *shape):
        for line, sums in unfinished.items():
            totals[line] = totals.get(line, 0) + sums
    for line, sums in totals.items():
        finish(slice(line, line + 1), sums)


def _spectra(lines: NDArray[Any], window: NDArray[Any] | None, p: Segments, batch: Batch) -> NDArray[Any]:
    dtype = operand_dtype(lines.dtype, complex_dtype(p.real))
    first, stop = batch.first_segment * p.hop, (batch.segments.stop - 1) * p.hop + p.length
    samples = span(lines[batch.lines], first, stop, dtype)
    rows = np.empty((batch.line_count, batch.segment_count, p.size), dtype)
    cut = _cut_complex if dtype.kind == "c" else _cut_real
    cut(
        address_of(rows), address_of(samples), address_of(window), *rows.shape, p.length, p.hop, int(p.trend),
        *p.trend_weights, zero_like(dtype),
    )  # fmt: skip
    transform = scipy.fft.rfft if p.one_sided else scipy.fft.fft
    return np.ascontiguousarray(transform(rows, overwrite_x=True, workers=1))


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


@kernel
def _add_powers(sums: int, spectra: int, lines: int, count: int, bins: int, real: Any) -> None:
    for row in range(lines * count):
        x = pointer_to(spectra + row * bins * 2 * size_of(real), real)
        to = pointer_to(sums + row // count * bins * 8, 0.0)
        for k in range(bins):
            to[k] += _power(x, k)


@kernel
def _add_cross_powers(sums: int, xs: int, ys: int, lines: int, count: int, bins: int, real: Any) -> None:
    for row in range(lines * count):
        offset = row * bins * 2 * size_of(real)
        x, y = pointer_to(xs + offset, real), pointer_to(ys + offset, real)
        to = pointer_to(sums + row // count * bins * 16, 0.0)
        for k in range(bins):
            to[2 * k] += x[2 * k] * y[2 * k] + x[2 * k + 1] * y[2 * k + 1]
            to[2 * k + 1] += x[2 * k] * y[2 * k + 1] - x[2 * k + 1] * y[2 * k]
