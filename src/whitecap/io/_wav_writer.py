"""Write a WAV file in one pass, as RF64 when it is too large for RIFF."""

import struct
from collections.abc import Iterable
from pathlib import Path

from ._atomic import replacing
from ._problems import RecordingError
from ._riff import CHUNK_HEADER_BYTES, SIZE_UNKNOWN
from ._sample_format import ByteOrder
from ._wav import Chunk, WavRecording


def write_wav(path: Path, like: WavRecording, frames: int, blocks: Iterable[bytes]) -> None:
    """Write `frames` frames, already in `like`'s sample format, with `like`'s rate and metadata."""
    head, tail = around_samples(path, like, frames)
    with replacing(path) as (file,):
        file.write(head)
        written = sum(file.write(block) for block in blocks)
        expected = frames * like.samples.frame_bytes
        if written != expected:
            raise RecordingError(
                path, f"got {written:,} bytes of samples for a header that says {expected:,}"
            )
        file.write(tail)


def around_samples(path: Path, like: WavRecording, frames: int) -> tuple[bytes, bytes]:
    """The bytes before and after the samples."""
    order = like.samples.format.byte_order
    data_size = frames * like.samples.frame_bytes
    layout = [Chunk(b"fmt ", like.format_chunk)]
    if like.samples.format.kind == "f":  # every encoding but PCM must state its length
        layout.append(Chunk(b"fact", struct.pack(f"{order}I", min(frames, SIZE_UNKNOWN))))
    before = _serialise([*layout, *like.chunks_before_data], order)
    after = bytes(data_size % 2) + _serialise(like.chunks_after_data, order)
    riff_size = len(b"WAVE") + len(before) + CHUNK_HEADER_BYTES + data_size + len(after)
    if riff_size < SIZE_UNKNOWN:
        opening = _header(b"RIFF" if order == "<" else b"RIFX", riff_size, order) + b"WAVE"
        return opening + before + _header(b"data", data_size, order), after
    if order == ">":
        raise RecordingError(path, "the result passes 4 GiB, which big-endian WAV (RIFX) cannot hold")
    long_sizes = struct.Struct("<QQQI")
    riff_size += CHUNK_HEADER_BYTES + long_sizes.size
    ds64 = _serialise([Chunk(b"ds64", long_sizes.pack(riff_size, data_size, frames, 0))], order)
    opening = _header(b"RF64", SIZE_UNKNOWN, order) + b"WAVE" + ds64
    return opening + before + _header(b"data", SIZE_UNKNOWN, order), after


def _serialise(chunks: Iterable[Chunk], order: ByteOrder) -> bytes:
    return b"".join(_header(name, len(body), order) + body + bytes(len(body) % 2) for name, body in chunks)


def _header(name: bytes, size: int, order: ByteOrder) -> bytes:
    return struct.pack(f"{order}4sI", name, size)
