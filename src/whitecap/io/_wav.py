"""Read a WAV file's header: how its samples are stored, where they are, and what else it holds."""

import struct
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from ._problems import RecordingError, warn
from ._riff import BYTE_ORDERS, FILE_HEADER_BYTES, ChunkSpan, RiffReader
from ._sample_format import ByteOrder, SampleFormat
from ._stored_samples import Run, StoredSamples, regular_file_size, whole_frames

_PCM, _FLOAT, _EXTENSIBLE = 0x0001, 0x0003, 0xFFFE
_COMPRESSED = {
    0x0002: "Microsoft ADPCM",
    0x0006: "A-law",
    0x0007: "mu-law",
    0x0011: "IMA ADPCM",
    0x0031: "GSM",
    0x0050: "MPEG audio",
    0x0055: "MP3",
}
# The ends of the sub-format GUIDs that start with a format tag: the usual ones, and Ambisonic B-format's.
_TAGGED_GUID_ENDS = (bytes.fromhex("800000aa00389b71"), bytes.fromhex("8644c8c1ca000000"))
_OTHER_FILE_TYPES = {
    b"fLaC": "a FLAC file",
    b"OggS": "an Ogg file",
    b"ID3": "an MP3 or another file with a leading ID3 tag",
    b"FORM": "an AIFF file",
    b"riff": "a Wave64 file",
}
_LAYOUT_CHUNKS = (b"fmt ", b"fact", b"ds64", b"JUNK", b"junk", b"PAD ", b"FLLR")
_MOST_METADATA_BYTES = 64 * 2**20


class Chunk(NamedTuple):
    name: bytes
    body: bytes


@dataclass(frozen=True)
class WavRecording:
    samples: StoredSamples
    sample_rate: Fraction
    format_chunk: bytes
    chunks_before_data: tuple[Chunk, ...]
    chunks_after_data: tuple[Chunk, ...]


def read_wav(path: Path) -> WavRecording:
    file_size = regular_file_size(path)
    with path.open("rb") as file:
        byte_order = _byte_order(path, file.read(FILE_HEADER_BYTES))
        riff = RiffReader(path, file, file_size, byte_order)
        spans = list(riff.chunks())
        data = _only_chunk(path, spans, b"data")
        format_span = _only_chunk(path, spans, b"fmt ")
        if not 16 <= format_span.size <= _MOST_METADATA_BYTES:
            raise RecordingError(path, f"the fmt chunk is damaged: it has {format_span.size:,} bytes")
        format_chunk = riff.body(format_span)
        sample_format, channels, rate = _parse_format(path, format_chunk, byte_order)
        metadata = _metadata_spans(path, spans)
        before = tuple(Chunk(span.name, riff.body(span)) for span in metadata if span.start < data.start)
        after = tuple(Chunk(span.name, riff.body(span)) for span in metadata if span.start > data.start)
    frames = whole_frames(path, data.size, channels * sample_format.component_bytes)
    samples = StoredSamples(path, sample_format, channels, (Run(data.start, frames),))
    return WavRecording(samples, Fraction(rate), format_chunk, before, after)


def chunk_title(name: bytes) -> str:
    return f"the {name.decode().strip()} chunk"


def _byte_order(path: Path, header: bytes) -> ByteOrder:
    if header[:4] in BYTE_ORDERS and header[8:] == b"WAVE":
        return BYTE_ORDERS[header[:4]]
    if not header:
        raise RecordingError(path, "the file is empty")
    for magic, file_type in _OTHER_FILE_TYPES.items():
        if header.startswith(magic):
            raise RecordingError(path, f"this is {file_type}; convert it to WAV first")
    raise RecordingError(
        path, "this is not a WAV file (it has no RIFF/WAVE header); raw samples need a .sigmf-meta file"
    )


def _only_chunk(path: Path, spans: list[ChunkSpan], name: bytes) -> ChunkSpan:
    found = [span for span in spans if span.name == name]
    if len(found) != 1:
        problem = "is repeated" if found else "is missing"
        raise RecordingError(path, f"this WAV file is damaged: {chunk_title(name)} {problem}")
    return found[0]


def _metadata_spans(path: Path, spans: list[ChunkSpan]) -> list[ChunkSpan]:
    kept = []
    room = _MOST_METADATA_BYTES
    for span in spans:
        if span.name == b"data" or span.name in _LAYOUT_CHUNKS:
            continue
        if span.size > room:
            limit = f"{_MOST_METADATA_BYTES // 2**20} MiB"
            warn(path, f"{chunk_title(span.name)} is left out: the metadata would pass {limit}")
        else:
            kept.append(span)
            room -= span.size
    return kept


def _parse_format(path: Path, body: bytes, byte_order: ByteOrder) -> tuple[SampleFormat, int, int]:
    tag, channels, rate, _, frame_bytes, bits = struct.unpack_from(f"{byte_order}HHIIHH", body)
    valid_bits = bits
    if tag == _EXTENSIBLE:
        tag, valid_bits = _parse_extension(path, body, byte_order)
    if tag not in (_PCM, _FLOAT):
        encoding = _COMPRESSED.get(tag, f"format 0x{tag:04X}")
        raise RecordingError(path, f"the samples are compressed ({encoding}); convert to PCM or float first")
    if channels == 0:
        raise RecordingError(path, "the header says that there are 0 channels")
    if rate == 0:
        raise RecordingError(path, "the header gives a sample rate of 0 Hz")
    if bits not in (range(1, 33) if tag == _PCM else (32, 64)):
        raise RecordingError(
            path, f"{bits}-bit {'PCM' if tag == _PCM else 'float'} samples are not supported"
        )
    width = (bits + 7) // 8
    if frame_bytes != channels * width:
        raise RecordingError(
            path,
            f"the header contradicts itself: {channels} channel(s) of {bits} bits "
            f"do not make a frame of {frame_bytes} bytes",
        )
    if tag == _FLOAT:
        return SampleFormat("f", width, byte_order), channels, rate
    padding_bits = 8 * width - (valid_bits if 0 < valid_bits <= bits else bits)
    kind = "u" if width == 1 else "i"
    return SampleFormat(kind, width, byte_order, padding_bits=padding_bits), channels, rate


def _parse_extension(path: Path, body: bytes, byte_order: ByteOrder) -> tuple[int, int]:
    """The real format tag and the valid bits of WAVE_FORMAT_EXTENSIBLE."""
    if len(body) < 40:
        raise RecordingError(path, "the fmt chunk is too short for WAVE_FORMAT_EXTENSIBLE")
    valid_bits, _, first_half, second_half = struct.unpack_from(f"{byte_order}HIHH", body, 18)
    if body[32:40] not in _TAGGED_GUID_ENDS:
        raise RecordingError(path, f"the samples are in an unknown encoding (GUID {body[24:40].hex()})")
    # Big-endian writers disagree on whether the tag has 16 or 32 bits.
    return first_half or second_half, valid_bits
