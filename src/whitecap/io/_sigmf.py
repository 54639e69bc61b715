"""Read a SigMF recording's metadata and locate its samples."""

import hashlib
import os
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ._dataset import Dataset
from ._json import JsonObject
from ._problems import RecordingError, SeveralRecordingsError, option, warn
from ._rates import exact_rate
from ._sample_format import parse_datatype
from ._segments import captures_of
from ._sigmf_document import load_document
from ._stored_samples import Run, StoredRecording, StoredSamples, whole_frames

META_SUFFIX, DATA_SUFFIX = ".sigmf-meta", ".sigmf-data"


@dataclass(frozen=True, kw_only=True)
class SigmfRecording(StoredRecording):
    metadata: JsonObject
    first_index: int  # what the captures and annotations call the file's first frame


def pair_paths(path: Path) -> tuple[Path, Path]:
    """The metadata and data files that go with either of them, or with their base name."""
    base = _base_name(path.name)

    def with_suffix(suffix: str) -> Path:
        if path.suffix.lower() == suffix:
            return path
        spellings = [path.parent / (base + each) for each in (suffix, suffix.upper(), suffix.title())]
        spellings.append(path.parent / (base + suffix.replace("sigmf", "SigMF")))
        return next(filter(os.path.exists, spellings), spellings[0])

    return with_suffix(META_SUFFIX), with_suffix(DATA_SUFFIX)


def comparable(name: str) -> str:
    """A file's name without what differs between systems: how accents are coded, and its extension's case."""
    stem, suffix = os.path.splitext(unicodedata.normalize("NFC", name))
    return stem + suffix.lower()


def chosen_name(path: Path, names: list[str], wanted: str | None) -> str:
    """Which of the recordings in an archive or a collection is meant. Its folders may be left out."""
    if not names:
        raise RecordingError(path, "there is no SigMF recording in it")
    matches = names
    if wanted is not None:
        base = comparable(_base_name(wanted))
        matches = [name for name in names if comparable(name) == base]
        matches = matches or [name for name in names if comparable(PurePosixPath(name).name) == base]
    if len(matches) != 1:
        raise SeveralRecordingsError(path, matches or names, missing=None if matches else wanted)
    return matches[0]


def read_sigmf(path: Path, datatype: str | None = None) -> SigmfRecording:
    meta_path, data_path = pair_paths(path)
    if data_path.exists() and not meta_path.exists():
        raise RecordingError(
            data_path,
            f"its metadata file, {meta_path.name}, is missing; to read it as raw, give {option('datatype')}",
        )

    def dataset_named(name: str | None) -> Dataset:
        found = _file_named(meta_path.parent, name) if name else data_path
        if not found.exists():
            raise RecordingError(meta_path, f"its data file, {found.name}, is missing")
        return Dataset(found)

    return describe_sigmf(meta_path, load_document(meta_path), dataset_named, datatype, "SigMF")


def describe_sigmf(
    meta_path: Path,
    metadata: JsonObject,
    dataset_named: Callable[[str | None], Dataset],
    datatype: str | None,
    container: str,
) -> SigmfRecording:
    """`dataset_named` is given core:dataset, or None for the usual data file."""
    fields = metadata["global"]
    sample_format = parse_datatype(meta_path, datatype or fields["core:datatype"])
    if sample_format.component_bytes == 3:
        raise RecordingError(
            meta_path, f"{sample_format.datatype!r} is not a SigMF datatype: none has 24 bits"
        )
    if fields.get("core:metadata_only"):
        raise RecordingError(meta_path, "this recording has no samples: core:metadata_only is set")
    dataset = dataset_named(fields.get("core:dataset"))
    for extension in fields.get("core:extensions", []):
        if extension.get("optional") is False:
            warn(meta_path, f"the required extension {extension.get('name')!r} is not interpreted")
    channels = fields.get("core:num_channels", 1)
    first_index = _first_index(meta_path, metadata)
    runs = _runs(dataset, metadata, first_index, channels * sample_format.sample_bytes)
    samples = StoredSamples(dataset, sample_format, channels, runs)
    first_capture = captures_of(metadata, first_index, samples.frames)[0].fields
    centre, start_time = first_capture.get("core:frequency"), first_capture.get("core:datetime")
    return SigmfRecording(
        container=container,
        path=meta_path,
        samples=samples,
        sample_rate=exact_rate(fields["core:sample_rate"]) if "core:sample_rate" in fields else None,
        center_frequency=None if centre is None else float(centre),
        start_time=start_time if isinstance(start_time, str) else None,
        metadata=metadata,
        first_index=first_index,
    )


def recorded_checksum(recording: StoredRecording) -> str:
    """In lower case; empty if there is none."""
    fields = recording.metadata["global"] if isinstance(recording, SigmfRecording) else {}
    return fields.get("core:sha512", "").strip().lower()


def verify_checksum(recording: StoredRecording, advance: Callable[[int], None] = lambda _: None) -> None:
    """Raises unless the data matches a recorded hash. Tells `advance` of bytes read."""
    if not (recorded := recorded_checksum(recording)):
        raise RecordingError(
            recording.path, "there is no checksum to verify (SigMF keeps one in core:sha512)"
        )
    digest = hashlib.sha512()
    for window in recording.samples.dataset.windows():
        digest.update(window)
        advance(len(window))
    if digest.hexdigest() != recorded:
        raise RecordingError(
            recording.samples.dataset.path,
            f"the data does not match core:sha512 in {recording.path.name}, so it is damaged or was "
            "edited; to use it anyway, remove that key",
        )


def _base_name(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    return stem if suffix.lower() in (META_SUFFIX, DATA_SUFFIX) else name


def _file_named(folder: Path, name: str) -> Path:
    if not (folder / name).exists():
        with suppress(OSError):
            name = next((each for each in os.listdir(folder) if comparable(each) == comparable(name)), name)
    return folder / name


def _first_index(meta_path: Path, metadata: JsonObject) -> int:
    offset = metadata["global"].get("core:offset", 0)
    segments = metadata["captures"] or metadata["annotations"]
    if segments and segments[0]["core:sample_start"] < offset:
        warn(meta_path, "sample indices start below core:offset, so they are counted from the file's start")
        return 0
    return offset


def _runs(dataset: Dataset, metadata: JsonObject, first_index: int, frame_bytes: int) -> tuple[Run, ...]:
    """The frames between the captures' headers."""
    data_path = dataset.path
    end = dataset.size - metadata["global"].get("core:trailing_bytes", 0)
    if end < 0:
        raise RecordingError(data_path, "the file is shorter than its core:trailing_bytes")
    runs = []
    position, index = 0, first_index
    for capture in metadata["captures"]:
        frames = capture["core:sample_start"] - index
        header_start = position + frames * frame_bytes
        if header_start >= end:
            break
        if header_bytes := capture.get("core:header_bytes"):
            if header_start + header_bytes > end:
                warn(data_path, "the file ends inside a capture's header")
            runs.append(Run(position, frames))
            position, index = min(header_start + header_bytes, end), index + frames
    return (*runs, Run(position, whole_frames(data_path, end - position, frame_bytes)))
