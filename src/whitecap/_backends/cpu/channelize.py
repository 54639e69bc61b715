"""`channelize` on the CPU, on batches of rows that go from samples to channels within the cache."""

import functools
import itertools
from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from ..._core.arrays import real_dtype
from ..._core.channels import Channels
from ..._core.integers import ceil_div, round_up
from ..._core.memo import ArrayMemo, contents
from ..._core.segments import Batch
from . import fft_tuning
from .channelize_kernels import RUN, in_groups
from .fft_batches import as_lines, filling, in_batches, span
from .lane_fft import lane_fft_of_any_count, new_tile
from .lines import address_of, zero_like
from .registers import REGISTER_BYTES

_NO_PASSES, _NO_PLACES = np.empty((0, 4), np.int64), np.empty(0, np.int64)
_banks = ArrayMemo()


def channelize(
    out: NDArray[Any], x: NDArray[Any], taps: NDArray[Any], history: NDArray[Any] | None, p: Channels
) -> None:
    real, width = real_dtype(p.dtype), p.width
    lanes = REGISTER_BYTES // real.itemsize
    joined = _rows_in_a_strip(width, lanes)
    strips = max(lanes, RUN)
    group = strips * joined  # rows
    bank = _banks.get((contents(taps), width, joined), lambda: _bank(taps, p, joined))
    fft = lane_fft_of_any_count(width, real)
    passes, places = (fft.passes, fft.places) if fft else (_NO_PASSES, _NO_PLACES)
    lines, results = as_lines(x, x.ndim - 1), as_lines(out, x.ndim - 1)
    earlier = None if history is None else as_lines(history, x.ndim - 1)

    def work(run: list[Batch]) -> None:
        tile = new_tile(4 + 2 * joined * width * (strips // lanes + 2))
        for batch in run:
            first, stop = batch.first_segment * group, batch.segments.stop * group
            window = p.window(first, stop)
            samples = span(lines[batch.lines], *window, p.dtype)
            if earlier is not None and window[0] < 0:
                _put_before(samples, earlier[batch.lines], -window[0])
            turned = _times_i(samples) if len(bank) > 1 else None
            with filling(results[batch.lines, first * width : stop * width], (stop - first) * width) as rows:
                in_groups(
                    address_of(rows), address_of(samples), address_of(turned), address_of(bank),
                    address_of(tile), passes, places, batch.line_count, batch.segment_count, strips, joined,
                    width, p.depth, zero_like(real),
                )  # fmt: skip
                if not fft and width > 1:
                    sums = rows.reshape(-1, width)
                    spectra = scipy.fft.fft(sums, overwrite_x=True, workers=1)
                    if address_of(spectra) != address_of(sums):
                        sums[...] = spectra

    in_batches(work, len(lines), ceil_div(p.rows, group), group * width, p.dtype)


@functools.lru_cache(maxsize=256)
def _rows_in_a_strip(width: int, lanes: int) -> int:
    """Narrow rows are joined into strips that fill registers well."""
    for rows in itertools.count(ceil_div(lanes, 2 * width)):
        if 2 * width * rows >= fft_tuning.LEAST_LANE_USE * round_up(2 * width * rows, lanes):
            break
    return rows


def _bank(taps: NDArray[Any], p: Channels, joined: int) -> NDArray[Any]:
    """[part of the taps][age in rows][float of a strip]."""
    padded = np.zeros(p.depth * p.width, taps.dtype)
    padded[: len(taps)] = taps
    rows = np.tile(padded.reshape(p.depth, p.width)[:, ::-1].repeat(2, axis=1), joined)
    return np.array([rows.real, rows.imag] if taps.dtype.kind == "c" else [rows], order="C")


def _put_before(samples: NDArray[Any], history: NDArray[Any], boundary: int) -> None:
    """Write the history over the zeros that pad the samples, so that it ends at `boundary`."""
    offset = boundary - history.shape[1]
    part = samples[:, max(offset, 0) : boundary]
    part[...] = history[:, max(-offset, 0) :][:, : part.shape[1]]


def _times_i(samples: NDArray[Any]) -> NDArray[Any]:
    turned = np.empty_like(samples)
    np.negative(samples.imag, out=turned.real)
    turned.imag = samples.real
    return turned
