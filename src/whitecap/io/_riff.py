"""Find the chunks of a RIFF, RIFX or RF64 file, including one that its recorder never finished."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ._problems import RecordingError, warn
from ._sample_format import ByteOrder

BYTE_ORDERS: dict[bytes, ByteOrder] = {b"RIFF": "<", b"RIFX": ">", b"RF64": "<", b"BW64": "<"}
SIZE_UNKNOWN = 0xFFFF_FFFF
FILE_HEADER_BYTES = 12
CHUNK_HEADER_BYTES = 8
MOST_CHUNKS = 10_000


class ChunkSpan(NamedTuple):
    name: bytes
    start: int  # of the body
    size: int

    @property
    def end(self) -> int:
        return self.start + self.size


class RiffReader:
    """Trusts the file's length over the size in its first header, which is often wrong."""

    def __init__(self, path: Path, file: BinaryIO, file_size: int, byte_order: ByteOrder) -> None:
        self._path = path
        self._file = file
        self._file_size = file_size
        self._byte_order = byte_order

    def body(self, span: ChunkSpan) -> bytes:
        return self._read(span.start, span.size)

    def chunks(self) -> Iterator[ChunkSpan]:
        position = FILE_HEADER_BYTES
        long_data_size = None
        found_data = False
        while span := self._chunk_at(position):
            if span.name == b"data" and not found_data:
                span = span._replace(size=self._data_size(span, long_data_size))
                found_data = True
            elif span.end > self._file_size:
                break
            elif span.name == b"ds64" and span.size >= 16:
                (long_data_size,) = struct.unpack("<Q", self._read(span.start + 8, 8))
            yield span
            position = self._after(span)
        if not found_data:
            raise RecordingError(self._path, "this WAV file is cut short or damaged: it has no data chunk")
        if position < self._file_size:
            warn(self._path, f"the last {self._file_size - position:,} bytes are in no chunk and are ignored")

    def _data_size(self, span: ChunkSpan, long_size: int | None) -> int:
        available = self._file_size - span.start
        size = long_size if span.size == SIZE_UNKNOWN and long_size is not None else span.size
        if long_size is None and available - size >= 2**32:
            size += (available - size) // 2**32 * 2**32
            if not self._only_chunks_follow(span._replace(size=size)):
                size = available
            warn(self._path, f"the header's size overflowed at 4 GiB; reading {size:,} bytes of samples")
        elif size in (0, SIZE_UNKNOWN) and not self._only_chunks_follow(span._replace(size=size)):
            size = available
            warn(self._path, "the header was never finished; reading samples to the end of the file")
        elif size > available:
            warn(self._path, f"the header promises {size:,} bytes of samples, but there are {available:,}")
            size = available
        return size

    def _only_chunks_follow(self, span: ChunkSpan) -> bool:
        for _ in range(MOST_CHUNKS):
            if span.end > self._file_size:
                break
            position = self._after(span)
            following = self._chunk_at(position)
            if following is None:
                return position >= self._file_size
            span = following
        return False

    def _after(self, span: ChunkSpan) -> int:
        """Where the next chunk starts. Some writers leave out the pad byte after an odd size."""
        if span.size % 2 == 0:
            return span.end
        padded, unpadded = self._chunk_at(span.end + 1), self._chunk_at(span.end)
        if unpadded is None or (padded is not None and self._is_plausible(padded)):
            return span.end + 1
        return span.end

    def _is_plausible(self, span: ChunkSpan) -> bool:
        return span.name == b"data" or span.end <= self._file_size

    def _chunk_at(self, position: int) -> ChunkSpan | None:
        header = self._read(position, CHUNK_HEADER_BYTES)
        if len(header) < CHUNK_HEADER_BYTES or not all(0x20 <= letter < 0x7F for letter in header[:4]):
            return None
        name, size = struct.unpack(f"{self._byte_order}4sI", header)
        return ChunkSpan(name, position + CHUNK_HEADER_BYTES, size)

    def _read(self, position: int, size: int) -> bytes:
        self._file.seek(position)
        return self._file.read(size)
