"""`segment_spectra` on the CPU, on batches that stay in the cache."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import operand_dtype
from ..._core.segments import Batch, Output, Segments, complex_dtype
from . import fft_tuning
from .compiler import kernel
from .fft_batches import as_lines, in_batches, span
from .lane_fft import lane_fft
from .lane_spectra import lane_power_sums, lane_spectra
from .lines import address_of, zero_like
from .memory import size_of
from .pointers import pointer_to
from .row_spectra import row_spectra

_Transform = Callable[..., NDArray[Any]]


def segment_spectra(
    out: NDArray[Any], x: NDArray[Any], y: NDArray[Any] | None, window: NDArray[Any] | None, p: Segments
) -> None:
    window = None if window is None else np.require(window, requirements=["C", "A"])
    output = Output.POWERS if p.output in (Output.POWERS, Output.MEAN_POWER) else Output.SPECTRA
    each = p._replace(output=output, scale=p.scale**0.5 if p.output is Output.MEAN_CROSS else p.scale)
    summed = p.output is Output.MEAN_POWER
    transforms = [_transform_of(signal, window, each, summed) for signal in (x, y) if signal is not None]
    out = out.reshape(-1, 1 if p.output.is_mean else p.total, p.bins)
    shape = len(out), p.total, p.size, operand_dtype(x.dtype, complex_dtype(p.real))

    def store(run: list[Batch]) -> None:
        for batch in run:
            if p.output is Output.MAGNITUDES:
                np.abs(transforms[0](batch), out=out[batch.lines, batch.segments])
            else:
                transforms[0](batch, out[batch.lines, batch.segments])

    if not p.output.is_mean:
        in_batches(store, *shape)
        return
    totals: dict[int, Any] = {}
    for unfinished in in_batches(lambda run: _average(out, transforms, p, run), *shape, for_a_mean=True):
        for line, sums in unfinished.items():
            totals[line] = totals.get(line, 0) + sums
    for line, sums in totals.items():
        _finish_mean(out[line : line + 1], sums, p)


def _transform_of(x: NDArray[Any], window: NDArray[Any] | None, p: Segments, summed: bool) -> _Transform:
    """A function from a batch, and perhaps an array to fill, to its SPECTRA or POWERS.

    If they are to be `summed`, it may add some of them up already.
    """
    lines, packed = as_lines(x, x.ndim - 1), p.one_sided and p.size % 2 == 0
    fft = lane_fft(p.size // 2 if packed else p.size, p.real, len(lines) * p.total)
    fft = fft if p.length >= fft_tuning.LEAST_LANE_SIZE else None
    taper = np.ones(p.length, p.real) if fft and window is None else window
    wide = complex_dtype(p.real)
    dtype = wide if fft and not packed else operand_dtype(x.dtype, wide)

    def transform(batch: Batch, out: NDArray[Any] | None = None) -> NDArray[Any]:
        samples = span(lines[batch.lines], *p.window(batch.first_segment, batch.segments.stop), dtype)
        if fft and taper is not None and summed:
            return lane_power_sums(samples, batch.segment_count, taper, fft, p)
        out = np.empty((batch.line_count, batch.segment_count, p.bins), p.dtype) if out is None else out
        if fft and taper is not None:
            lane_spectra(out, samples, taper, fft, p)
        else:
            row_spectra(out, samples, window, p)
        return out

    return transform


def _average(
    out: NDArray[Any], transforms: list[_Transform], p: Segments, run: list[Batch]
) -> dict[int, Any]:
    """Finishes the lines that are in one batch, and returns its sums for the others."""
    unfinished: dict[int, NDArray[Any]] = {}
    add = _add_cross_powers if p.output is Output.MEAN_CROSS else _add_rows
    for batch in run:
        terms, sums = [transform(batch) for transform in transforms], unfinished.get(batch.first_line)
        if sums is None:
            sums = np.zeros((batch.line_count, 1, p.bins), np.promote_types(out.dtype, np.float64))
        add(address_of(sums), *map(address_of, terms), *terms[0].shape, zero_like(p.real))
        if batch.segment_count < p.total:
            unfinished[batch.first_line] = sums
        else:
            _finish_mean(out[batch.lines], sums, p)
    return unfinished


def _finish_mean(out: NDArray[Any], sums: NDArray[Any], p: Segments) -> None:
    np.multiply(sums, 1 / p.total, out=out, casting="same_kind")
    if p.output is Output.MEAN_CROSS:
        out[..., 1 : p.doubled_below] *= 2


@kernel
def _add_rows(sums: int, rows: int, lines: int, count: int, bins: int, real: Any) -> None:
    for row in range(lines * count):
        x, to = (
            pointer_to(rows + row * bins * size_of(real), real),
            pointer_to(sums + row // count * bins * 8, 0.0),
        )
        for k in range(bins):
            to[k] += x[k]


@kernel
def _add_cross_powers(sums: int, xs: int, ys: int, lines: int, count: int, bins: int, real: Any) -> None:
    for row in range(lines * count):
        offset = row * bins * 2 * size_of(real)
        x, y = pointer_to(xs + offset, real), pointer_to(ys + offset, real)
        to = pointer_to(sums + row // count * bins * 16, 0.0)
        for k in range(bins):
            to[2 * k] += x[2 * k] * y[2 * k] + x[2 * k + 1] * y[2 * k + 1]
            to[2 * k + 1] += x[2 * k] * y[2 * k + 1] - x[2 * k + 1] * y[2 * k]
