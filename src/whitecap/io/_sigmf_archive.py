"""Read a recording from a SigMF archive. No member is ever written out under its own name."""

import shutil
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from ._archive import Member, opened_archive
from ._dataset import Dataset, PackedDataset, regular_file_size
from ._json import check_metadata_size, parse_json
from ._problems import RecordingError, warn
from ._sigmf import DATA_SUFFIX, META_SUFFIX, SigmfRecording, chosen_name, comparable, describe_sigmf
from ._sigmf_document import checked_document

ARCHIVE_SUFFIX = ".sigmf"
COMPRESSED_SUFFIXES = (".sigmf.gz", ".sigmf.xz", ".sigmf.zip")


def read_archive(path: Path, wanted: str | None, datatype: str | None) -> SigmfRecording:
    members: dict[str, Member] = {}
    metas: dict[str, Member] = {}
    texts: dict[Member, bytes] = {}
    with opened_archive(path) as archive:
        for member in archive.files:
            members[comparable(member.name)] = member
            if member.name.lower().endswith(META_SUFFIX):
                check_metadata_size(path / member.name, member.size)
                metas[member.name[: -len(META_SUFFIX)]] = member
                if not texts:  # coming back to it would decompress everything before it again
                    texts[member] = archive.open(member.entry).read(member.size)
        name = chosen_name(path, list(metas), wanted)
        meta = metas[name]
        text = texts.get(meta) or archive.open(meta.entry).read(meta.size)

    def dataset_named(file_name: str | None) -> Dataset:
        full_name = str(PurePosixPath(name).parent / file_name) if file_name else name + DATA_SUFFIX
        if comparable(full_name) not in members:
            raise RecordingError(path, f"its data file, {full_name}, is missing")
        return _dataset(path, archive.version, members[comparable(full_name)])

    meta_path = path / meta.name
    metadata = checked_document(meta_path, parse_json(meta_path, text))
    return describe_sigmf(meta_path, metadata, dataset_named, datatype, "SigMF archive")


def _dataset(path: Path, version: tuple[int, ...], member: Member) -> Dataset:
    if member.first_byte is None:
        return PackedDataset(path, member.size, partial(_unpack, path.absolute(), version, member))
    available = max(0, regular_file_size(path) - member.first_byte)
    if available < member.size:
        warn(path, f"the archive promises {member.size:,} bytes of samples, but there are {available:,}")
    return Dataset(path, member.first_byte, min(member.size, available))


def _unpack(path: Path, version: tuple[int, ...], member: Member, target: IO[bytes]) -> None:
    with opened_archive(path) as archive:
        if archive.version != version:
            raise RecordingError(path, "the file has changed since it was opened")
        shutil.copyfileobj(archive.open(member.entry), target, 2**20)
    if (size := target.tell()) != member.size:
        raise RecordingError(
            path, f"the archive promises {member.size:,} bytes of samples, but there are {size:,}"
        )
