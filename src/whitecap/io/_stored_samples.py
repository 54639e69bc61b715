"""Interleaved frames in a file, whatever container surrounds them."""

import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ._problems import RecordingError, warn
from ._sample_format import SampleFormat


class Run(NamedTuple):
    """Frames that follow one another in the file."""

    first_byte: int
    frames: int


@dataclass(frozen=True)
class StoredSamples:
    """Holds no open file, so it can be pickled and read from several threads."""

    path: Path
    format: SampleFormat
    channels: int
    runs: tuple[Run, ...]

    @property
    def columns(self) -> int:
        """Components in a frame: each channel's sample, or its I and then its Q."""
        return self.channels * self.format.components

    @property
    def frame_bytes(self) -> int:
        return self.columns * self.format.component_bytes

    @property
    def frames(self) -> int:
        return sum(run.frames for run in self.runs)

    def byte_blocks(self, block_frames: int, start: int = 0) -> Iterator[bytes]:
        """The bytes of the frames from `start` on, `block_frames` at a time; the last may be fewer."""
        block_bytes = block_frames * self.frame_bytes
        pieces: list[bytes] = []
        missing = block_bytes
        with self.path.open("rb") as file:
            for first_byte, frames in self.runs:
                skipped = min(start, frames)
                start -= skipped
                file.seek(first_byte + skipped * self.frame_bytes)
                left = (frames - skipped) * self.frame_bytes
                while wanted := min(left, missing):
                    try:
                        pieces.append(file.read(wanted))
                    except OSError as error:
                        raise OSError(error.errno, error.strerror, str(self.path)) from error
                    if len(pieces[-1]) < wanted:
                        raise RecordingError(self.path, "the file became shorter while it was being read")
                    left -= wanted
                    missing -= wanted
                    if not missing:
                        yield b"".join(pieces)
                        pieces, missing = [], block_bytes
        if pieces:
            yield b"".join(pieces)

    def blocks(self, block_frames: int, start: int = 0) -> Iterator[NDArray[Any]]:
        """Like `byte_blocks`, as (frames, columns) arrays of stored values."""
        for raw in self.byte_blocks(block_frames, start):
            yield self.format.unpack(raw).reshape(-1, self.columns)


def whole_frames(path: Path, size: int, frame_bytes: int) -> int:
    frames, leftover = divmod(size, frame_bytes)
    if leftover:
        warn(path, f"the last frame has only {leftover} of its {frame_bytes} bytes and is left out")
    return frames


def regular_file_size(path: Path) -> int:
    """Call this before opening: a pipe would block, and it cannot be sought in."""
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise RecordingError(path, "this is a directory, not a recording")
    if not stat.S_ISREG(status.st_mode):
        raise RecordingError(path, "this is a pipe or a device; save the recording to a file first")
    return status.st_size
