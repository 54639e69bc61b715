"""Read a WAV file's header: how its samples are stored, where they are, and what else it holds."""

import itertools
import struct
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from ._auxi import AUXI, centre_in
from ._dataset import Dataset
from ._names import wav_hints
from ._problems import RecordingError, option, warn
from ._riff import BYTE_ORDERS, FILE_HEADER_BYTES, MOST_CHUNKS, ChunkSpan, RiffReader
from ._sample_format import ByteOrder, SampleFormat, parse_datatype
from ._stored_samples import MOST_METADATA_BYTES, StoredRecording, one_run

WAV_SUFFIXES = (".wav", ".wave", ".rf64", ".bwf")
PCM, FLOAT, _EXTENSIBLE = 0x0001, 0x0003, 0xFFFE
_HIGHEST_AUDIO_RATE = 192_000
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


class Chunk(NamedTuple):
    name: bytes
    body: bytes


Chunks = tuple[Chunk, ...]


@dataclass(frozen=True, kw_only=True)
class WavRecording(StoredRecording):
    format_chunk: bytes
    chunks_before_data: Chunks
    chunks_after_data: Chunks
    marked_as: tuple[bool, float | None]  # whether its auxi chunk alone makes it IQ, and with which centre


def starts_as_wav(path: Path) -> bool:
    with path.open("rb") as file:
        return _is_wav(file.read(FILE_HEADER_BYTES))


def read_wav(path: Path, datatype: str | None = None) -> WavRecording:
    dataset = Dataset(path)
    with path.open("rb") as file:
        byte_order = _byte_order(path, file.read(FILE_HEADER_BYTES))
        riff = RiffReader(path, file, dataset.size, byte_order)
        spans = list(itertools.islice(riff.chunks(), MOST_CHUNKS + 1))
        if len(spans) > MOST_CHUNKS:
            raise RecordingError(path, f"this WAV file has more than {MOST_CHUNKS:,} chunks")
        data = _only_chunk(path, spans, b"data")
        format_span = _only_chunk(path, spans, b"fmt ")
        if not 16 <= format_span.size <= MOST_METADATA_BYTES:
            raise RecordingError(path, f"the fmt chunk is damaged: it has {format_span.size:,} bytes")
        format_chunk = riff.body(format_span)
        sample_format, channels, rate = _parse_format(path, format_chunk, byte_order)
        metadata = _metadata_spans(path, spans)
        before = tuple(Chunk(span.name, riff.body(span)) for span in metadata if span.start < data.start)
        after = tuple(Chunk(span.name, riff.body(span)) for span in metadata if span.start > data.start)
    hints, auxi = wav_hints(path), next((body for name, body in before + after if name == AUXI), None)
    header_channels = channels
    is_marked = auxi is not None if hints.is_iq is None else hints.is_iq
    if _is_iq(path, sample_format, channels, datatype, is_marked):
        sample_format, channels = replace(sample_format, is_complex=True), channels // 2
    elif (channels, datatype, hints.is_iq) == (2, None, None) and rate > _HIGHEST_AUDIO_RATE:
        warn(path, f"nothing marks this as IQ, so it is two real channels; {iq_advice(sample_format)}")
    centre = None if auxi is None else centre_in(auxi)
    return WavRecording(
        container="WAV",
        path=path,
        samples=one_run(dataset, sample_format, channels, data.start, data.size),
        sample_rate=Fraction(rate),
        center_frequency=_centre(centre, hints.center_frequency) if sample_format.is_complex else None,
        start_time=hints.start_time,
        format_chunk=format_chunk,
        chunks_before_data=before,
        chunks_after_data=after,
        marked_as=(True, centre) if auxi is not None and header_channels == 2 else (False, None),
    )


def iq_advice(stereo: SampleFormat) -> str:
    return f"if they are I and Q, give {replace(stereo, is_complex=True).datatype} as {option('datatype')}"


def _is_iq(path: Path, real: SampleFormat, channels: int, datatype: str | None, is_marked: bool) -> bool:
    if datatype is None:
        return is_marked and channels == 2
    choices = [real.datatype, replace(real, is_complex=True).datatype][: 2 - channels % 2]
    asked = parse_datatype(path, datatype)
    if asked.datatype not in choices:
        raise RecordingError(path, f"by its header, this file's datatype is {' or '.join(choices)}")
    return asked.is_complex


def _centre(in_chunk: float | None, in_name: float | None) -> float | None:
    """The chunk's is exact, but its binary form cannot hold more than 32 bits."""
    overflowed = in_name is not None and in_name >= 2**32 > (in_chunk or 0)
    return in_name if in_chunk is None or overflowed else in_chunk


def _is_wav(header: bytes) -> bool:
    return header[:4] in BYTE_ORDERS and header[8:] == b"WAVE"


def chunk_title(name: bytes) -> str:
    return f"the {name.decode().strip()} chunk"


def _byte_order(path: Path, header: bytes) -> ByteOrder:
    if _is_wav(header):
        return BYTE_ORDERS[header[:4]]
    if not header:
        raise RecordingError(path, "the file is empty")
    for magic, file_type in _OTHER_FILE_TYPES.items():
        if header.startswith(magic):
            raise RecordingError(path, f"this is {file_type}; convert it to WAV first")
    raise RecordingError(
        path, f"this is not a WAV file (it has no RIFF/WAVE header); raw samples need {option('datatype')}"
    )


def _only_chunk(path: Path, spans: list[ChunkSpan], name: bytes) -> ChunkSpan:
    found = [span for span in spans if span.name == name]
    if len(found) != 1:
        problem = "is repeated" if found else "is missing"
        raise RecordingError(path, f"this WAV file is damaged: {chunk_title(name)} {problem}")
    return found[0]


def _metadata_spans(path: Path, spans: list[ChunkSpan]) -> list[ChunkSpan]:
    kept = []
    room = MOST_METADATA_BYTES
    for span in spans:
        if span.name == b"data" or span.name in _LAYOUT_CHUNKS:
            continue
        if span.size > room:
            limit = f"{MOST_METADATA_BYTES // 2**20} MiB"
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
    if tag not in (PCM, FLOAT):
        encoding = _COMPRESSED.get(tag, f"format 0x{tag:04X}")
        raise RecordingError(path, f"the samples are compressed ({encoding}); convert to PCM or float first")
    if channels == 0:
        raise RecordingError(path, "the header says that there are 0 channels")
    if rate == 0:
        raise RecordingError(path, "the header gives a sample rate of 0 Hz")
    if bits not in (range(1, 33) if tag == PCM else (32, 64)):
        raise RecordingError(path, f"{bits}-bit {'PCM' if tag == PCM else 'float'} samples are not supported")
    width = (bits + 7) // 8
    if frame_bytes != channels * width:
        raise RecordingError(
            path,
            f"the header contradicts itself: {channels} channel(s) of {bits} bits "
            f"do not make a frame of {frame_bytes} bytes",
        )
    if tag == FLOAT:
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
