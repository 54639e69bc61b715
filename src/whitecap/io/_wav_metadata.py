"""Carry a WAV file's metadata chunks over to another sample rate."""

import struct
from collections.abc import Callable, Iterable
from fractions import Fraction

from .._core.cached import cached
from ._problems import warn
from ._rates import rescale_length, rescale_position
from ._riff import CHUNK_HEADER_BYTES
from ._wav import Chunk, Chunks, WavRecording, chunk_title

_FREE_OF_POSITIONS = (b"id3 ", b"ID3 ", b"DISP", b"CSET", b"auxi", b"inst", b"acid", b"chna", b"CHAN")
_DERIVED_FROM_SAMPLES = (b"PEAK", b"levl", b"MD5 ")
_CUE_POINT_BYTES = 24
_LOOP_BYTES = 24
_BEXT_TIME_REFERENCE = 338


def chunks_at_rate(recording: WavRecording, rate: int, same_format: bool) -> tuple[Chunks, Chunks]:
    """The chunks before and after the data, for the same signal at `rate`."""
    sides = recording.chunks_before_data, recording.chunks_after_data
    if same_format and rate == recording.sample_rate:
        return sides
    before, after = (tuple(each for each in side if each.name not in _DERIVED_FROM_SAMPLES) for side in sides)
    if rate == recording.sample_rate:
        return before, after
    rescaler = _ChunkRescaler(recording, Fraction(rate))
    return rescaler.rescale(before), rescaler.rescale(after)


class _ChunkRescaler:
    def __init__(self, recording: WavRecording, rate: Fraction) -> None:
        self._recording = recording
        self._rate = rate
        assert recording.sample_rate is not None
        self._ratio = rate / recording.sample_rate
        self._order = recording.samples.format.byte_order

    def rescale(self, chunks: Iterable[Chunk]) -> Chunks:
        path = self._recording.path
        kept = []
        for name, original in chunks:
            body = bytearray(original)
            if edit := self._editor(name, original):
                try:
                    edit(body)
                except struct.error:
                    warn(path, f"{chunk_title(name)} is left out: it is damaged, or its positions overflow")
                    continue
            elif name not in _FREE_OF_POSITIONS and (name, original[:4]) != (b"LIST", b"INFO"):
                warn(
                    path, f"{chunk_title(name)} is copied as it is; sample positions or rates in it are stale"
                )
            kept.append(Chunk(name, bytes(body)))
        return tuple(kept)

    def _editor(self, name: bytes, body: bytes) -> Callable[[bytearray], None] | None:
        if (name, body[:4]) == (b"LIST", b"adtl"):
            return self._regions
        return {b"cue ": self._cue_points, b"smpl": self._loops, b"bext": self._time_reference}.get(name)

    def _cue_points(self, body: bytearray) -> None:
        for index in range(self._get(body, 0)):
            for field in (4, 20):  # the place in play order, and the place in the data
                offset = 4 + index * _CUE_POINT_BYTES + field
                self._put(body, offset, rescale_position(self._get(body, offset), self._ratio))

    def _regions(self, body: bytearray) -> None:
        offset = 4
        while offset + CHUNK_HEADER_BYTES <= len(body):
            size = self._get(body, offset + 4)
            if body[offset : offset + 4] == b"ltxt":
                start = self._cue_starts.get(self._get(body, offset + 8), 0)
                self._put(body, offset + 12, rescale_length(start, self._get(body, offset + 12), self._ratio))
            offset += CHUNK_HEADER_BYTES + size + size % 2

    @cached
    def _cue_starts(self) -> dict[int, int]:
        chunks = (*self._recording.chunks_before_data, *self._recording.chunks_after_data)
        return {
            self._get(body, offset): self._get(body, offset + 20)
            for name, body in chunks
            if name == b"cue "
            for offset in range(4, len(body) - _CUE_POINT_BYTES + 1, _CUE_POINT_BYTES)
        }

    def _loops(self, body: bytearray) -> None:
        self._put(body, 8, round(10**9 / self._rate))  # the sample period in nanoseconds
        for index in range(self._get(body, 28)):
            offset = 36 + index * _LOOP_BYTES + 8
            first, last = self._get(body, offset), self._get(body, offset + 4)
            new_first = rescale_position(first, self._ratio)
            self._put(body, offset, new_first)
            self._put(body, offset + 4, new_first + rescale_length(first, last + 1 - first, self._ratio) - 1)

    def _time_reference(self, body: bytearray) -> None:
        layout = f"{self._order}II"
        low, high = struct.unpack_from(layout, body, _BEXT_TIME_REFERENCE)
        high, low = divmod(rescale_position(high * 2**32 + low, self._ratio), 2**32)
        struct.pack_into(layout, body, _BEXT_TIME_REFERENCE, low, high)

    def _get(self, body: bytes | bytearray, offset: int) -> int:
        return struct.unpack_from(f"{self._order}I", body, offset)[0]

    def _put(self, body: bytearray, offset: int, value: int) -> None:
        struct.pack_into(f"{self._order}I", body, offset, value)
