"""The bytes around a WAV file's samples: RIFF, or RF64 when they are too many for it."""

import struct
from collections.abc import Iterable
from pathlib import Path

from ._auxi import AUXI, auxi_body
from ._problems import RecordingError
from ._rates import plain_number
from ._riff import CHUNK_HEADER_BYTES, SIZE_UNKNOWN
from ._sample_format import ByteOrder
from ._target import Signal, Target
from ._wav import FLOAT, PCM, Chunk, WavRecording
from ._wav_metadata import chunks_at_rate

_LONG_SIZES = struct.Struct("<QQQI")
_MOST_FRAME_BYTES = 0xFFFF


class WavFile(Target):
    def __init__(self, path: Path, signal: Signal, frames: int | None, like: WavRecording | None) -> None:
        """Keeps the chunks of `like`. If `frames` is not known, it leaves room to become RF64."""
        super().__init__(path, signal)
        rate = _whole_rate(path, signal)
        same_format = like is not None and like.samples.format == signal.format
        self._format_chunk = _format_chunk(signal, rate, like.format_chunk if like and same_format else None)
        self._before, self._after = chunks_at_rate(like, rate, same_format) if like else ((), ())
        if not (like and like.marked_as == (signal.format.is_complex, signal.center_frequency)):
            self._before, self._after = (
                tuple(each for each in side if each.name != AUXI) for side in (self._before, self._after)
            )
            if signal.format.is_complex:
                self._before = (Chunk(AUXI, auxi_body(signal.center_frequency, rate)), *self._before)
        self._may_be_long = False  # for the trial below, which shows whether plain RIFF has room
        self._may_be_long = frames is None or self.around(frames, None)[0].startswith(b"RF64")

    def around(self, frames: int, checksum: str | None) -> tuple[bytes, bytes]:
        order = self.signal.format.byte_order
        data_size = frames * self.signal.frame_bytes
        layout = [Chunk(b"fmt ", self._format_chunk)]
        if self.signal.format.kind == "f":  # every encoding but PCM must state its length
            layout.append(Chunk(b"fact", struct.pack(f"{order}I", min(frames, SIZE_UNKNOWN))))
        before = _serialise([*layout, *self._before], order)
        after = bytes(data_size % 2) + _serialise(self._after, order)
        room = _serialise([Chunk(b"JUNK", bytes(_LONG_SIZES.size))] if self._may_be_long else [], order)
        riff_size = len(b"WAVE" + room + before) + CHUNK_HEADER_BYTES + data_size + len(after)
        if riff_size < SIZE_UNKNOWN:
            opening = _header(b"RIFF" if order == "<" else b"RIFX", riff_size, order) + b"WAVE" + room
            return opening + before + _header(b"data", data_size, order), after
        if order == ">":
            raise RecordingError(
                self.path, "the result passes 4 GiB, which big-endian WAV (RIFX) cannot hold"
            )
        ds64 = _serialise([Chunk(b"ds64", _LONG_SIZES.pack(riff_size, data_size, frames, 0))], order)
        opening = _header(b"RF64", SIZE_UNKNOWN, order) + b"WAVE" + ds64
        return opening + before + _header(b"data", SIZE_UNKNOWN, order), after


def _whole_rate(path: Path, signal: Signal) -> int:
    rate = signal.sample_rate
    assert rate is not None
    if rate.denominator != 1:
        raise RecordingError(
            path, f"WAV holds only whole sample rates, and {plain_number(rate)} Hz is fractional"
        )
    if signal.frame_bytes > _MOST_FRAME_BYTES:
        raise RecordingError(path, f"WAV cannot hold {signal.channels:,} channels")
    if rate > (highest := SIZE_UNKNOWN // signal.frame_bytes):
        raise RecordingError(path, f"WAV holds rates up to {highest:,} Hz in this sample format")
    return int(rate)


def _format_chunk(signal: Signal, rate: int, original: bytes | None) -> bytes:
    order, rates = signal.format.byte_order, (rate, rate * signal.frame_bytes)
    if original:  # which may have a channel mask and valid bits
        return original[:4] + struct.pack(f"{order}II", *rates) + original[12:]
    is_float, columns = signal.format.kind == "f", signal.channels * signal.format.components
    fields = (FLOAT if is_float else PCM, columns, *rates, signal.frame_bytes, signal.format.bits)
    return struct.pack(f"{order}HHIIHH", *fields) + bytes(2 if is_float else 0)  # the size of no extension


def _serialise(chunks: Iterable[Chunk], order: ByteOrder) -> bytes:
    return b"".join(_header(name, len(body), order) + body + bytes(len(body) % 2) for name, body in chunks)


def _header(name: bytes, size: int, order: ByteOrder) -> bytes:
    return struct.pack(f"{order}4sI", name, size)
