"""A recording about to be written: what its samples are, and which bytes go around them."""

from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from ._sample_format import SampleFormat


class Signal(NamedTuple):
    format: SampleFormat
    channels: int
    sample_rate: Fraction | None
    center_frequency: float | None
    start_time: str | None = None

    @property
    def frame_bytes(self) -> int:
        return self.channels * self.format.sample_bytes


class Target:
    """Samples after a fixed header, if any. Containers that must state more override the methods.

    Writers return to the header and the metadata as the samples grow, so neither may change its length.
    `checksum` is the samples' SHA-512 once they are all there, if the target wants it.
    """

    wants_checksum = False

    def __init__(self, path: Path, signal: Signal, header: bytes = b"") -> None:
        self.path, self.signal, self._header = path, signal, header

    @property
    def paths(self) -> tuple[Path, ...]:
        """The metadata's file, if it has its own, and then the samples'."""
        return (self.path,)

    def around(self, frames: int, checksum: str | None) -> tuple[bytes, bytes]:
        """The bytes before and after the samples."""
        return self._header, b""

    def metadata(self, checksum: str | None) -> bytes:
        return b""
