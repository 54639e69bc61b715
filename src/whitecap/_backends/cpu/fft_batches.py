"""Cache-sized batches of segments, which go through SciPy's FFT on our pool."""

import contextlib
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from ..._core.arrays import DType
from ..._core.segments import Batch, batches
from . import fft_tuning, pool

Result = TypeVar("Result")


def as_lines(x: NDArray[Any], axis: int) -> NDArray[Any]:
    """Shaped (lines, samples). A copy only if the other axes do not merge."""
    lines = x if axis == x.ndim - 1 else np.moveaxis(x, axis, -1)
    return lines.reshape(math.prod(lines.shape[:-1]), lines.shape[-1])


@contextlib.contextmanager
def writing_lines(out: NDArray[Any], axis: int) -> Iterator[NDArray[Any]]:
    """`as_lines`, to be filled."""
    lines = as_lines(out, axis)
    yield lines
    if not np.may_share_memory(lines, out):
        moved = np.moveaxis(out, axis, -1)
        moved[...] = lines.reshape(moved.shape)


def in_batches(
    work: Callable[[list[Batch]], Result],
    lines: int,
    segments: int,
    size: int,
    dtype: DType,
    most: int = sys.maxsize,
    for_a_mean: bool = False,
) -> list[Result]:
    """The results of `work` on consecutive runs of the batches, each of at `most` so many segments."""
    threads = pool.threads_for(lines * segments * size * fft_tuning.MULTIPLIES_PER_POINT)
    batch_bytes = fft_tuning.MEAN_BATCH_BYTES if for_a_mean else fft_tuning.BATCH_BYTES
    rows = max(batch_bytes // (size * dtype.itemsize), fft_tuning.ROWS_AT_ONCE)
    rows = min(rows - rows % fft_tuning.ROWS_AT_ONCE, -(-lines * segments // threads), most)
    every = list(batches(lines, segments, rows))
    return pool.over_range(lambda first, stop: work(every[first:stop]), len(every), threads)


def _is_interleaved(lines: NDArray[Any]) -> bool:
    return len(lines) > 1 and abs(lines.strides[0]) < abs(lines.strides[1])


def span(lines: NDArray[Any], start: int, stop: int, dtype: DType) -> NDArray[Any]:
    """The lines' samples from `start` up to `stop`, compact and aligned, with zeros where they have none."""
    inside = lines[:, max(start, 0) : max(stop, 0)]
    if _is_interleaved(lines):
        inside = np.ascontiguousarray(inside.T).T  # so that the transpose happens in the cache
    if inside.shape[1] == stop - start:
        return np.require(inside, dtype, ["C", "A"])
    padded = np.zeros((len(lines), stop - start), dtype)
    before = max(-start, 0)
    padded[:, before : before + inside.shape[1]] = inside
    return padded


@contextlib.contextmanager
def filling(part: NDArray[Any], length: int) -> Iterator[NDArray[Any]]:
    """Compact lines of `length` samples, whose beginnings go into `part`: itself, if it will do."""
    lines = (
        part
        if part.flags.c_contiguous and part.shape[1] == length
        else np.empty((len(part), length), part.dtype)
    )
    yield lines
    if lines is not part:
        part[...] = lines[:, : part.shape[1]]


def overlapping(samples: NDArray[Any], count: int, length: int, hop: int) -> NDArray[Any]:
    """A span's segments, as a view shaped (lines, count, length)."""
    return as_strided(
        samples, (len(samples), count, length), (samples.strides[0], hop * samples.itemsize, samples.itemsize)
    )
