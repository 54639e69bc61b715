"""Tell from a path which kind of recording it is, and read its description."""

import os
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

from ._dataset import regular_file_size
from ._problems import RecordingError, warn
from ._raw import read_raw
from ._sdriq import SDRIQ_SUFFIX, read_sdriq
from ._sigmf import DATA_SUFFIX, META_SUFFIX, comparable, pair_paths, read_sigmf
from ._sigmf_archive import ARCHIVE_SUFFIX, COMPRESSED_SUFFIXES, read_archive
from ._sigmf_collection import COLLECTION_SUFFIX, read_collection
from ._sigmf_document import load_document
from ._stored_samples import StoredRecording
from ._wav import WAV_SUFFIXES, read_wav, starts_as_wav


def read_recording(
    path: Path,
    datatype: str | None = None,
    sample_rate: Fraction | None = None,
    center_frequency: float | None = None,
) -> StoredRecording:
    """What the caller states takes the place of what the file or its name does."""
    recording = _read(path, datatype)
    if center_frequency is not None:
        recording = replace(recording, center_frequency=center_frequency)
    return replace(recording, sample_rate=sample_rate or recording.sample_rate)


def _read(path: Path, datatype: str | None) -> StoredRecording:
    for holder in (path, *path.parents):  # a path may lead on into an archive or a collection
        name = holder.name.lower()
        if name.endswith((ARCHIVE_SUFFIX, *COMPRESSED_SUFFIXES, COLLECTION_SUFFIX)) and holder.is_file():
            read = read_collection if name.endswith(COLLECTION_SUFFIX) else read_archive
            return read(holder, None if holder == path else path.relative_to(holder).as_posix(), datatype)
    suffix = path.suffix.lower()
    if suffix == DATA_SUFFIX and datatype and not pair_paths(path)[0].exists():
        return read_raw(path, datatype)
    if suffix in (META_SUFFIX, DATA_SUFFIX) or (
        not path.is_file() and any(map(Path.exists, pair_paths(path)))
    ):
        return read_sigmf(path, datatype)
    regular_file_size(path)
    if suffix == SDRIQ_SUFFIX:
        return read_sdriq(path, datatype)
    if starts_as_wav(path) or (suffix in WAV_SUFFIXES and not datatype):
        return read_wav(path, datatype)
    meta_path = _metadata_that_names(path)
    return read_sigmf(meta_path, datatype) if meta_path else read_raw(path, datatype)


def _metadata_that_names(path: Path) -> Path | None:
    """SigMF metadata of the same name whose core:dataset is this file."""
    for meta_path in dict.fromkeys(pair_paths(each)[0] for each in (path.with_suffix(""), path)):
        try:
            if comparable(load_document(meta_path)["global"].get("core:dataset", "")) == comparable(
                path.name
            ):
                return meta_path
        except (OSError, RecordingError) as error:
            if os.path.isfile(meta_path):  # it may tell of headers among the samples
                warn(path, f"it is read as raw, since the metadata beside it is unusable: {error}")
    return None
