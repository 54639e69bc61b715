"""List and read the members of a tar or zip file, in bounded memory whatever its headers claim."""

import gzip
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO, Any, NamedTuple

from ._dataset import regular_file_size
from ._problems import RecordingError, warn

_MOST_MEMBERS = 100_000
_LONGEST_NAME = 4096
_MOST_HEADER_BYTES, _HEADER_BYTES_A_MEMBER = 2**22, 2048  # for one member, and on average
_MOST_SHARED_HEADER_BYTES = 4096  # tarfile copies these into every member
_MOST_TRAILING_BYTES = 2**27
_DECOMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7": lzma.open}
# The most that each method expands by. zipfile unpacks the other methods without a bound.
_ZIP_EXPANSIONS = {zipfile.ZIP_STORED: 1, zipfile.ZIP_DEFLATED: 1032}
_PAX_TYPES = (tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.SOLARIS_XHDTYPE)
_PAX_RECORD_START = re.compile(rb"(\d+) [^=]+=")
_ENDLESS_NUMBER = re.compile(rb"(?<!\d)\d{256}")
# For a password, zipfile raises RuntimeError. Both libraries let built-in errors out of a damaged header.
_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    lzma.LZMAError,
    zlib.error,
    EOFError,
    IndexError,
    RuntimeError,
    ValueError,
    OverflowError,
)


class Member(NamedTuple):
    name: str
    size: int
    first_byte: int | None  # in the archive's file, if the member lies there as it is
    entry: Any


class Archive(NamedTuple):
    files: Iterator[Member]
    open: Callable[[Any], Any]  # takes a member's entry
    version: tuple[int, ...]  # differs once the file has been changed or replaced


@contextmanager
def opened_archive(path: Path) -> Iterator[Archive]:
    """The first bytes say how it is packed, since browsers decompress files without renaming them."""
    file_size = regular_file_size(path)
    members: Iterator[Member | None]
    try:
        with path.open("rb") as file:
            magic, status = file.peek(4)[:4], os.fstat(file.fileno())
            version = status.st_ino, status.st_size, status.st_mtime_ns
            if magic in (b"PK\3\4", b"PK\5\6"):
                with zipfile.ZipFile(file) as zipped:
                    members = _zip_members(zipped.infolist(), file_size)
                    yield Archive(_safe_files(path, members), zipped.open, version)
                return
            decompress = _DECOMPRESSORS.get(magic[:2])
            stream: Any = _TarStream(decompress(file) if decompress else file)
            with tarfile.open(fileobj=stream, mode="r:", tarinfo=_TarEntry) as tar:
                stream.is_in_header = False
                members = _tar_members(tar, stream, None if decompress else file_size)
                yield Archive(_safe_files(path, members), tar.extractfile, version)
    except RecordingError:
        raise
    except MemoryError:  # an xz header may ask for a dictionary of 4 GiB
        raise RecordingError(path, "there is not enough memory to unpack this archive") from None
    except _DAMAGE as error:
        cause = str(error) or "it ends too soon"
        raise RecordingError(path, f"this SigMF archive is damaged or cannot be unpacked: {cause}") from None


def _safe_files(path: Path, members: Iterator[Member | None]) -> Iterator[Member]:
    """None stands for a folder, a link or a device."""
    for count, member in enumerate(members):
        if count == _MOST_MEMBERS:
            raise RecordingError(path, f"the archive has more than {_MOST_MEMBERS:,} members")
        if member is None:
            continue
        if len(member.name) > _LONGEST_NAME:
            raise ValueError(f"a member's name has {len(member.name):,} characters")
        place = PureWindowsPath(member.name)  # which knows both kinds of separator
        if place.anchor or ".." in place.parts:
            warn(path, f"the member {member.name!r} has a path outside the archive and is ignored")
        elif not place.name.startswith("._"):  # macOS adds these beside every file
            yield member._replace(name=place.as_posix())


def _zip_members(entries: list[zipfile.ZipInfo], archive_size: int) -> Iterator[Member | None]:
    if len({entry.header_offset for entry in entries}) < len(entries):
        raise ValueError("two of its members start at the same byte")
    return (_zip_member(entry, archive_size) for entry in entries)


def _zip_member(entry: zipfile.ZipInfo, archive_size: int) -> Member | None:
    if not 0 <= entry.header_offset <= archive_size - entry.compress_size:
        raise ValueError(f"{entry.filename!r} lies outside the file")
    if entry.compress_type not in _ZIP_EXPANSIONS:
        raise ValueError("only the Deflate method is supported")
    least = 1 if entry.CRC else 0  # nothing is read of an empty member, so its CRC would go unchecked
    if not least <= entry.file_size <= entry.compress_size * _ZIP_EXPANSIONS[entry.compress_type]:
        raise _wrong_size(entry.filename, entry.file_size)
    return None if entry.filename.endswith("/") else Member(entry.filename, entry.file_size, None, entry)


def _tar_members(
    tar: tarfile.TarFile, stream: "_TarStream", plain_size: int | None
) -> Iterator[Member | None]:
    while entry := stream.next_entry(tar):
        if sum(len(key) + len(value) for key, value in tar.pax_headers.items()) > _MOST_SHARED_HEADER_BYTES:
            raise ValueError("its global header is too long")
        entry.pax_headers = {}  # they have been applied, and tarfile keeps every entry
        if not 0 <= entry.size < 2**63 or _stored_bytes(entry) > tar.offset - entry.offset_data:
            raise _wrong_size(entry.name, entry.size)
        first_byte = entry.offset_data if plain_size is not None and not entry.issparse() else None
        yield Member(entry.name, entry.size, first_byte, entry) if entry.isfile() else None
        if plain_size is not None and tar.offset > plain_size:  # cut short, but what is there can be read
            return
    # A decompressor verifies its CRC only at the end.
    while plain_size is None and stream.read(tarfile.RECORDSIZE):
        if stream.tell() > tar.offset + _MOST_TRAILING_BYTES:
            raise ValueError(f"more than {_MOST_TRAILING_BYTES // 2**20} MiB follow its last member")


def _stored_bytes(entry: Any) -> int:
    if not entry.issparse():
        return entry.size if entry.isfile() else 0
    end = 0
    for start, size in entry.sparse:
        if (start, size) != (0, 0):  # an unused slot
            if not end <= start <= start + size <= entry.size:
                raise ValueError(f"the map of the sparse member {entry.name!r} contradicts itself")
            end = start + size
    return sum(size for _, size in entry.sparse)


def _wrong_size(name: str, size: int) -> ValueError:
    return ValueError(f"{name!r} cannot have the {size:,} bytes that its header gives")


class _TarEntry(tarfile.TarInfo):
    def _proc_member(self, tar: Any) -> Any:
        """tarfile's hook for subclasses, between a header's first block and the rest."""
        if self.size < 0:  # newer versions of tarfile would take this for the archive's end
            raise _wrong_size(self.name, self.size)
        tar.fileobj.is_before_records = self.type in _PAX_TYPES
        return super()._proc_member(tar)  # type: ignore[misc]


class _TarStream:
    """tarfile loads long names and extended headers whole, whatever size they claim."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._header_room = stream, _MOST_HEADER_BYTES
        self.seek, self.tell, self.seekable = stream.seek, stream.tell, stream.seekable
        self.is_in_header, self.is_before_records = True, False

    def next_entry(self, tar: tarfile.TarFile) -> tarfile.TarInfo | None:
        self._header_room = min(self._header_room + _HEADER_BYTES_A_MEMBER, _MOST_HEADER_BYTES)
        self.is_in_header = True
        entry = tar.next()
        self.is_in_header = False
        return entry

    def read(self, size: int) -> bytes:
        if self.is_in_header:
            if not 0 <= size <= self._header_room:
                raise ValueError("its headers are too long")
            self._header_room -= size
        block = self._stream.read(size)
        if self.is_before_records:
            self.is_before_records = False
            _check_pax_records(block)
        return block


def _check_pax_records(block: bytes) -> None:
    """Before Python 3.11.10 and 3.12.6, tarfile takes quadratic time over malformed ones."""
    position = 0
    while start := _PAX_RECORD_START.match(block, position):
        position += int(start[1])
        if position <= start.end():
            raise ValueError("an extended header is malformed")
    if _ENDLESS_NUMBER.search(block):
        raise ValueError("an extended header is malformed")
