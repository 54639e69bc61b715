"""The bytes that hold a recording's samples: a file, a span of one, or a member to unpack from an archive."""

import errno
import mmap
import os
import shutil
import stat
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from ._problems import RecordingError

WINDOW_BYTES = 2**23
_MOST_UNMAPPED_BYTES = 2**20  # up to here, reading is quicker than setting up a map
_POPULATE_READ = 22  # Linux's advice, which Python does not name


class Dataset:
    """Keeps its file open until it is dropped, so a new file under the same name does not disturb it.

    It has no position, so threads and forked processes may share it. A pickled copy opens it for each read.
    """

    def __init__(self, path: Path, first_byte: int = 0, size: int | None = None) -> None:
        file_size = regular_file_size(path)
        self.path, self.size = path, file_size if size is None else size
        self._first_byte, self._absolute = first_byte, path.absolute()
        self._adopt(path.open("rb", buffering=0))

    def __reduce__(self) -> Any:
        return _SentDataset, (self._absolute, self._first_byte, self.size)

    def window(self, start: int, size: int) -> memoryview:
        """Some bytes, read-only. They leave the process's memory when the view is dropped."""
        descriptor, start = self._file.fileno(), self._first_byte + start
        try:
            # Touching a mapped page past the end of a file kills the process, so look first.
            is_there = os.fstat(descriptor).st_size >= start + size
            window = _read_or_map(descriptor, start, size) if is_there else None
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self.path)) from error
        if window is None or len(window) < size:
            raise RecordingError(self.path, "the file became shorter while it was being read")
        return window

    def windows(self) -> Iterator[memoryview]:
        for start in range(0, self.size, WINDOW_BYTES):
            yield self.window(start, min(WINDOW_BYTES, self.size - start))

    def _adopt(self, file: IO[bytes]) -> None:
        self._file = file
        weakref.finalize(self, file.close)


class _SentDataset(Dataset):
    """Has its file open only while it reads, since a Dask worker keeps a copy for each of its tasks."""

    def __init__(self, path: Path, first_byte: int, size: int) -> None:
        self.path, self._absolute, self._first_byte, self.size = path, path, first_byte, size

    def window(self, start: int, size: int) -> memoryview:
        return Dataset(self.path, self._first_byte, self.size).window(start, size)


class PackedDataset(Dataset):
    """Unpacked at the first read, into a temporary file that has no name and so cannot be left behind."""

    def __init__(self, path: Path, size: int, unpack: Callable[[IO[bytes]], None]) -> None:
        self.path, self.size, self._first_byte = path, size, 0
        self._unpack: Callable[[IO[bytes]], None] | None = unpack
        self._lock = threading.Lock()

    def __reduce__(self) -> Any:
        raise RecordingError(
            self.path, "other processes cannot share a compressed recording; unpack it first"
        )

    def window(self, start: int, size: int) -> memoryview:
        if self._unpack:
            with self._lock:
                self._fill()
        return super().window(start, size)

    def _fill(self) -> None:
        if self._unpack is None:
            return
        folder = tempfile.gettempdir()
        if self.size > shutil.disk_usage(folder).free:
            raise RecordingError(
                self.path, f"{folder} has no room to unpack {self.size:,} bytes; set TMPDIR to a larger disk"
            )
        self._adopt(tempfile.TemporaryFile())  # noqa: SIM115
        self._unpack(self._file)
        self._file.flush()
        self._unpack = None


def _read_or_map(descriptor: int, start: int, size: int) -> memoryview:
    if size <= _MOST_UNMAPPED_BYTES and hasattr(os, "pread"):
        return memoryview(os.pread(descriptor, size, start))
    lead = start % mmap.ALLOCATIONGRANULARITY
    try:
        pages = mmap.mmap(descriptor, lead + size, offset=start - lead, access=mmap.ACCESS_READ)
        if sys.platform == "linux":
            # Loads all pages in one call, and makes a bad disk an error, not a signal.
            pages.madvise(_POPULATE_READ)
    except ValueError:  # the file has just shrunk
        return memoryview(b"")
    except OSError as error:  # a file system without maps, an old kernel, or a fault that reading will name
        if error.errno not in (errno.ENODEV, errno.EINVAL, errno.EFAULT):
            raise
        return memoryview(os.pread(descriptor, size, start))
    return memoryview(pages)[lead:]


def regular_file_size(path: Path) -> int:
    """Call this before opening: a pipe would block, and it cannot be sought in."""
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise RecordingError(path, "this is a directory, not a recording")
    if not stat.S_ISREG(status.st_mode):
        raise RecordingError(path, "this is a pipe or a device; save the recording to a file first")
    return status.st_size
