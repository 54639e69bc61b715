"""Read a recording from a SigMF archive. No member is ever written out under its own name."""

import gzip
import lzma
import math
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Any, NamedTuple

from ._dataset import Dataset, PackedDataset, regular_file_size
from ._problems import RecordingError, warn
from ._sigmf import DATA_SUFFIX, META_SUFFIX, SigmfRecording, chosen_name, comparable, describe_sigmf
from ._sigmf_document import check_metadata_size, parse_document
from ._stored_samples import MOST_METADATA_BYTES

ARCHIVE_SUFFIX = ".sigmf"
COMPRESSED_SUFFIXES = (".sigmf.gz", ".sigmf.xz", ".sigmf.zip")
_MOST_MEMBERS = 100_000
_MOST_LISTING_BYTES = 3 * MOST_METADATA_BYTES  # every header, and two recordings' metadata
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # zipfile expands the others without a bound
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7": lzma.open}
# For a password, zipfile raises RuntimeError. Both libraries let ValueError out of a damaged header.
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    OverflowError,
)


class _Member(NamedTuple):
    name: str
    size: int
    is_file: bool
    first_byte: int | None  # in the archive's file, if the member lies there as it is
    entry: Any


class _Archive(NamedTuple):
    members: Iterator[_Member]
    open: Callable[[Any], Any]  # takes a member's entry


def read_archive(path: Path, wanted: str | None, datatype: str | None) -> SigmfRecording:
    members: dict[str, _Member] = {}
    metas: dict[str, _Member] = {}
    texts: dict[_Member, bytes] = {}
    with _opened(path, _MOST_LISTING_BYTES) as archive:
        for member in _safe_members(path, archive.members):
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
        return _dataset(path, members[comparable(full_name)])

    meta_path = path / meta.name
    return describe_sigmf(
        meta_path, parse_document(meta_path, text), dataset_named, datatype, "SigMF archive"
    )


def _safe_members(path: Path, members: Iterator[_Member]) -> Iterator[_Member]:
    for count, member in enumerate(members):
        if count == _MOST_MEMBERS:
            raise RecordingError(path, f"the archive has more than {_MOST_MEMBERS:,} members")
        place = PureWindowsPath(member.name)  # which knows both kinds of separator
        if place.anchor or ".." in place.parts:
            warn(path, f"the member {member.name!r} has a path outside the archive and is ignored")
        elif member.is_file and not place.name.startswith("._"):  # macOS adds these beside every file
            yield member._replace(name=place.as_posix())


def _dataset(path: Path, member: _Member) -> Dataset:
    if member.first_byte is None:
        return PackedDataset(path, member.size, partial(_unpack, path.absolute(), member.entry))
    available = regular_file_size(path) - member.first_byte
    if available < member.size:
        warn(path, f"the archive promises {member.size:,} bytes of samples, but there are {available:,}")
    return Dataset(path, member.first_byte, min(member.size, available))


def _unpack(path: Path, entry: Any, target: IO[bytes]) -> None:
    with _opened(path, math.inf) as archive:
        shutil.copyfileobj(archive.open(entry), target, 2**20)


@contextmanager
def _opened(path: Path, most_bytes: float) -> Iterator[_Archive]:
    """The first bytes say how it is packed, since browsers decompress files without renaming them."""
    file_size = regular_file_size(path)
    try:
        with path.open("rb") as file:
            magic = file.peek(4)[:4]
            if magic in (b"PK\3\4", b"PK\5\6"):
                with zipfile.ZipFile(file) as zipped:
                    yield _Archive(map(_zip_member, zipped.infolist()), zipped.open)
                return
            decompress = _DECOMPRESSORS.get(magic[:2])
            stream: Any = _BoundedReads(path, decompress(file) if decompress else file, most_bytes)
            with tarfile.open(fileobj=stream, mode="r:") as tar:
                yield _Archive(_tar_members(tar, None if decompress else file_size), tar.extractfile)
    except RecordingError:
        raise
    except _DAMAGE as error:
        raise RecordingError(path, f"this SigMF archive is damaged or cannot be unpacked: {error}") from None


def _zip_member(entry: zipfile.ZipInfo) -> _Member:
    if entry.header_offset < 0:
        raise zipfile.BadZipFile("a member starts before the file does")
    if entry.compress_type not in _ZIP_METHODS:
        raise zipfile.BadZipFile("only the Deflate method is supported")
    return _Member(entry.filename, entry.file_size, not entry.is_dir(), None, entry)


def _tar_members(tar: tarfile.TarFile, plain_size: int | None) -> Iterator[_Member]:
    for entry in tar:
        lies_plain = plain_size is not None and not entry.issparse()
        yield _Member(
            entry.name, entry.size, entry.isfile(), entry.offset_data if lies_plain else None, entry
        )
        if plain_size is not None and tar.offset > plain_size:  # cut short, but what is there can be read
            return
    while plain_size is None and tar.fileobj.read(tarfile.RECORDSIZE):
        pass  # a decompressor verifies its CRC only at the end


class _BoundedReads:
    """tarfile loads long names and extended headers whole, whatever size they claim, and keeps them."""

    def __init__(self, path: Path, stream: IO[bytes], most_bytes: float) -> None:
        self._path, self._stream, self._left = path, stream, most_bytes
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable

    def read(self, size: int) -> bytes:
        check_metadata_size(self._path, size)
        self._left -= size
        if size < 0 or self._left < 0:
            raise tarfile.ReadError(f"its headers and metadata pass {_MOST_LISTING_BYTES // 2**20} MiB")
        return self._stream.read(size)
