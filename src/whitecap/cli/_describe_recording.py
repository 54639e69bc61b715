"""The rows of `whitecap info FILE`."""

from collections.abc import Iterator
from fractions import Fraction

from ..io._containers import read_recording
from ..io._problems import SeveralRecordingsError
from ..io._rates import hertz_text
from ..io._segments import Segment, annotations_of, captures_of, samples_lost
from ..io._sigmf import recorded_checksum
from ..io._sigmf_metadata import as_sigmf
from ..io._stored_samples import StoredRecording
from ..io._wav import WavRecording, iq_advice
from ._conversion import check_with_progress
from ._source_options import Source

Rows = Iterator[tuple[str, str]]
_MOST_LISTED = 10
_TEXT_FIELDS = {"About": "description", "Author": "author", "Hardware": "hw", "Recorder": "recorder"}


def recording_rows(source: Source, checksum: bool) -> Rows:
    try:
        recording = read_recording(*source)
    except SeveralRecordingsError as several:
        if several.missing is not None or checksum:
            raise
        yield "Holds", f"{len(several.names):,} recordings"
        yield from (("", f"{several.path}/{name}") for name in several.names)
        return
    if checksum:
        check_with_progress(recording)
    yield from _signal_rows(recording)
    yield from _metadata_rows(recording)
    if recorded_checksum(recording):
        yield "Checksum", "SHA-512, matches" if checksum else "SHA-512, not verified (use --checksum)"


def _signal_rows(recording: StoredRecording) -> Rows:
    samples, rate = recording.samples, recording.sample_rate
    stored = samples.format
    numbers = {"f": "floats", "i": "signed integers", "u": "unsigned integers"}[stored.kind]
    field = "I and Q" if stored.is_complex else "real"
    is_stereo = isinstance(recording, WavRecording) and samples.channels == 2 and not stored.is_complex
    yield "Format", recording.container
    yield "Datatype", f"{stored.datatype} ({field}, {stored.bits - stored.padding_bits}-bit {numbers})"
    yield "Channels", f"2 ({iq_advice(stored)})" if is_stereo else f"{samples.channels:,}"
    yield "Samples", f"{samples.frames:,}"
    yield "Rate", "unknown" if rate is None else hertz_text(rate)
    if rate is not None:
        yield "Duration", _duration(samples.frames / rate)
    if recording.center_frequency is not None or stored.is_complex:
        yield (
            "Centre",
            "unknown" if recording.center_frequency is None else hertz_text(recording.center_frequency),
        )
    if recording.start_time:
        yield "Start", recording.start_time


def _metadata_rows(recording: StoredRecording) -> Rows:
    metadata, first_index = as_sigmf(recording)
    for label, key in _TEXT_FIELDS.items():
        if text := metadata["global"].get(f"core:{key}"):
            yield label, str(text)
    captures = captures_of(metadata, first_index, recording.samples.frames)
    if len(captures) > 1:
        notes = [
            _capture_note(each, before)
            for before, each in zip([None, *captures], captures[:_MOST_LISTED], strict=False)
        ]
        yield from _listed("Captures", captures, notes)
    if annotations := annotations_of(metadata, first_index, captures):
        fields = (each.fields for each in annotations[:_MOST_LISTED])
        notes = [str(each.get("core:label") or each.get("core:comment", "")) for each in fields]
        yield from _listed("Annotations", annotations, notes)
    if isinstance(recording, WavRecording) and (
        chunks := recording.chunks_before_data + recording.chunks_after_data
    ):
        yield "Chunks", ", ".join(dict.fromkeys(name.decode().strip() for name, _ in chunks))


def _capture_note(capture: Segment, before: Segment | None) -> str:
    notes = [hertz_text(capture.fields["core:frequency"])] if "core:frequency" in capture.fields else []
    if "core:datetime" in capture.fields:
        notes.append(str(capture.fields["core:datetime"]))
    if before and (lost := samples_lost(before, capture.fields)) > 0:
        notes.append(f"after {lost:,} lost samples")
    return ", ".join(notes)


def _listed(label: str, segments: list[Segment], notes: list[str]) -> Rows:
    yield (
        label,
        f"{len(segments):,}" + (f", the first {len(notes)} of them:" if len(notes) < len(segments) else ""),
    )
    for segment, note in zip(segments, notes, strict=False):
        yield "", f"{segment.count:,} samples from {segment.start:,}{': ' * bool(note)}{note}"


def _duration(seconds: Fraction) -> str:
    if seconds < 60:
        return f"{float(seconds):.6g} s"
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
