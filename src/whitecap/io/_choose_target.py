"""Tell from an output's name which container it is, and how its samples are stored."""

from dataclasses import replace
from pathlib import Path

from ._auxi import AUXI
from ._names import FOREIGN_SUFFIXES, RAW_DATATYPES, UNTYPED_SUFFIXES, raw_hints
from ._problems import RecordingError, option, warn
from ._rates import plain_number
from ._sample_format import SampleFormat, parse_datatype
from ._sdriq import SDRIQ_FORMATS, SDRIQ_SUFFIX, sdriq_header
from ._sigmf import DATA_SUFFIX, META_SUFFIX, SigmfRecording
from ._sigmf_archive import ARCHIVE_SUFFIX
from ._sigmf_collection import COLLECTION_SUFFIX
from ._sigmf_metadata import new_metadata, sigmf_at_rate
from ._sigmf_writer import SigmfArchive, SigmfPair
from ._stored_samples import StoredRecording
from ._target import Signal, Target
from ._wav import WAV_SUFFIXES, WavRecording, iq_advice
from ._wav_writer import WavFile

_CHOICES = f"end the name in {META_SUFFIX}, {ARCHIVE_SUFFIX}, .wav, or a raw type such as .cf32"


def choose_target(
    path: Path, signal: Signal, datatype: str | None, frames: int | None, like: StoredRecording | None = None
) -> Target:
    """Unless `datatype` or the name says otherwise, samples keep their type, or get one that loses nothing.

    `frames` is None if not yet known. The metadata of `like` is carried over where the container has room.
    """
    if path.is_dir():  # as a SigMF base name it would put the pair beside the directory, not in it
        raise RecordingError(path, "this is a directory; name a file to write")
    if path.suffix.lower() in (COLLECTION_SUFFIX, *FOREIGN_SUFFIXES):
        raise RecordingError(path, f"whitecap does not write this kind of file; {_CHOICES}")
    asked = None if datatype is None else parse_datatype(path, datatype)
    suffix = path.suffix.lower()
    if suffix in WAV_SUFFIXES:
        target = _wav(path, signal, asked, frames, like)
    elif suffix == SDRIQ_SUFFIX:
        target = _sdriq(path, signal, asked)
    elif suffix in RAW_DATATYPES or suffix in UNTYPED_SUFFIXES:
        target = _raw(path, signal, asked)
    else:
        target = _sigmf(path, signal, asked, like)
    if like is not None:
        _warn_of_lost_metadata(like, target)
    return target


def _sigmf(path: Path, signal: Signal, asked: SampleFormat | None, like: StoredRecording | None) -> Target:
    suffix = path.suffix.lower()
    if suffix not in (META_SUFFIX, DATA_SUFFIX, ARCHIVE_SUFFIX) and path.exists():
        raise RecordingError(path, f"this file exists, and its name says no format; {_CHOICES}")
    own = _plain(signal.format)
    nearest = replace(own, component_bytes=4) if own.component_bytes == 3 else own
    if asked and asked.component_bytes == 3:
        raise RecordingError(path, "SigMF has no 24-bit datatype")
    signal = _stored_as(path, signal, asked or nearest)
    if like is None:
        metadata = new_metadata(signal.center_frequency, signal.start_time)
    else:
        metadata = sigmf_at_rate(like, signal.sample_rate)
    return (SigmfArchive if suffix == ARCHIVE_SUFFIX else SigmfPair)(path, signal, metadata)


def _wav(
    path: Path, signal: Signal, asked: SampleFormat | None, frames: int | None, like: StoredRecording | None
) -> Target:
    like = like if isinstance(like, WavRecording) else None
    if like and (asked is None or asked.datatype == signal.format.datatype):
        return WavFile(path, signal, frames, like)
    wanted = asked or signal.format
    width = 3 if wanted.sign_bits else wanted.component_bytes
    nearest = SampleFormat(
        "f" if wanted.kind == "f" else "u" if width == 1 else "i", width, "<", wanted.is_complex
    )
    if asked and asked != nearest:
        raise RecordingError(path, f"WAV cannot hold {asked.datatype}; the nearest is {nearest.datatype}")
    if signal.format.is_complex:
        _check_one_channel(path, signal, "IQ in WAV")
    _check_rate_is_known(path, signal)
    same_order = like is not None and like.samples.format.byte_order == "<"  # chunks hold numbers too
    return WavFile(path, _stored_as(path, signal, nearest), frames, like if same_order else None)


def _sdriq(path: Path, signal: Signal, asked: SampleFormat | None) -> Target:
    bits = 16 if (asked or signal.format).bits <= 16 else 24
    if asked and asked.datatype != SDRIQ_FORMATS[bits].datatype:
        raise RecordingError(path, "an .sdriq file holds ci16_le, or 24 bits as ci32_le")
    signal = _stored_as(path, signal, SDRIQ_FORMATS[bits])
    _check_one_channel(path, signal, "an .sdriq file")
    _check_rate_is_known(path, signal)
    assert signal.sample_rate is not None
    header = sdriq_header(path, signal.sample_rate, signal.center_frequency, signal.start_time, bits)
    return Target(path, signal, header)


def _raw(path: Path, signal: Signal, asked: SampleFormat | None) -> Target:
    hints, width = raw_hints(path), UNTYPED_SUFFIXES.get(path.suffix.lower())
    name = hints.datatype or (width and (asked or signal.format).datatype[0] + width)
    named = parse_datatype(path, name) if name else None
    if asked and named and asked != named:
        raise RecordingError(path, f"this name stands for {named.datatype}, not {asked.datatype}")
    signal = _stored_as(path, signal, asked or named or _plain(signal.format))
    _check_one_channel(path, signal, "a raw file")
    if hints.sample_rate and signal.sample_rate and hints.sample_rate != signal.sample_rate:
        rates = (
            f"{plain_number(hints.sample_rate):,} Hz, but the rate is {plain_number(signal.sample_rate):,}"
        )
        warn(path, f"readers will take this name to mean {rates}")
    return Target(path, signal)


def _plain(sample_format: SampleFormat) -> SampleFormat:
    """For containers that cannot say which bits are in use."""
    return replace(sample_format, padding_bits=0, sign_bits=0)


def _stored_as(path: Path, signal: Signal, stored: SampleFormat) -> Signal:
    if stored.is_complex != signal.format.is_complex:
        cause = f"the samples are {'real' if stored.is_complex else 'complex'}, and {stored.datatype} is not"
        is_stereo = stored.is_complex and signal.channels == 2
        raise RecordingError(
            path, f"{cause}; {iq_advice(signal.format)} when reading" if is_stereo else cause
        )
    return signal._replace(format=stored)


def _check_one_channel(path: Path, signal: Signal, container: str) -> None:
    if signal.channels > 1:
        raise RecordingError(
            path, f"{container} has one channel, not {signal.channels:,}; write SigMF instead"
        )


def _check_rate_is_known(path: Path, signal: Signal) -> None:
    if signal.sample_rate is None:
        raise RecordingError(
            path, f"this format must state the rate, which is unknown; give {option('sample_rate')}"
        )


def _warn_of_lost_metadata(like: StoredRecording, target: Target) -> None:
    if isinstance(like, SigmfRecording) and not isinstance(target, SigmfPair):
        annotations, captures = len(like.metadata["annotations"]), len(like.metadata["captures"])
        if annotations or captures > 1:
            lost = f"{annotations:,} annotation(s) and {max(captures - 1, 0):,} later capture(s)"
            warn(target.path, f"{lost} are left out; only SigMF holds them")
    elif isinstance(like, WavRecording):
        names = {name for name, _ in like.chunks_before_data + like.chunks_after_data} - {AUXI}
        same_order = like.samples.format.byte_order == target.signal.format.byte_order
        if names and not (isinstance(target, WavFile) and same_order):
            listed = ", ".join(sorted(name.decode().strip() for name in names))
            warn(target.path, f"the input's WAV chunks are left out: {listed}")
