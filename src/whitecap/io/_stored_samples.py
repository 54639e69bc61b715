"""Interleaved frames in a file, and what every container can say about them."""

import itertools
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from .._core.cached import cached
from ._dataset import WINDOW_BYTES, Dataset
from ._problems import warn
from ._sample_format import SampleFormat

MOST_METADATA_BYTES = 128 * 2**20
MOST_CHANNELS = 2**20


class Run(NamedTuple):
    """Frames that follow one another in the file."""

    first_byte: int
    frames: int


@dataclass(frozen=True)
class StoredSamples:
    dataset: Dataset
    format: SampleFormat
    channels: int
    runs: tuple[Run, ...]

    @property
    def columns(self) -> int:
        """Components in a frame: each channel's sample, or its I and then its Q."""
        return self.channels * self.format.components

    @property
    def frame_bytes(self) -> int:
        return self.channels * self.format.sample_bytes

    @property
    def frames(self) -> int:
        return self._run_starts[-1]

    def pieces(
        self, start: int = 0, stop: int | None = None, most: int | None = None
    ) -> Iterator[NDArray[Any]]:
        """The stored values from frame `start` up to `stop`, as (frames, columns) arrays of bounded size.

        They may be views of the file, so copy what must last.
        """
        stop = self.frames if stop is None else stop
        most = most or max(1, WINDOW_BYTES // self.frame_bytes)
        while start < stop:
            index = bisect_right(self._run_starts, start) - 1
            frames = min(most, min(stop, self._run_starts[index + 1]) - start)
            first_byte = self.runs[index].first_byte + (start - self._run_starts[index]) * self.frame_bytes
            window = self.dataset.window(first_byte, frames * self.frame_bytes)
            yield self.format.unpack(window).reshape(frames, self.columns)
            start += frames

    @cached
    def _run_starts(self) -> list[int]:
        return list(itertools.accumulate((run.frames for run in self.runs), initial=0))


@dataclass(frozen=True, kw_only=True)
class StoredRecording:
    container: str  # as people call it
    path: Path  # of the metadata, for messages
    samples: StoredSamples
    sample_rate: Fraction | None
    center_frequency: float | None = None
    start_time: str | None = None  # in UTC, as SigMF writes it


def one_run(
    dataset: Dataset, sample_format: SampleFormat, channels: int, start: int, size: int
) -> StoredSamples:
    run = Run(start, whole_frames(dataset.path, size, channels * sample_format.sample_bytes))
    return StoredSamples(dataset, sample_format, channels, (run,))


def whole_frames(path: Path, size: int, frame_bytes: int) -> int:
    frames, leftover = divmod(size, frame_bytes)
    if leftover:
        warn(path, f"the last frame has only {leftover} of its {frame_bytes} bytes and is left out")
    return frames
