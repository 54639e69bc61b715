"""Replace files all at once or not at all."""

import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ._problems import RecordingError


@contextmanager
def replacing(*paths: Path, lasting_drafts: tuple[Path, ...] | None = None) -> Iterator[list[BinaryIO]]:
    """Open a draft for each path. They take the paths' places only if the block ends normally.

    Name the most valuable file last: it is replaced in one step, the others in two. Drafts are hidden, and
    are removed after a failure, unless `lasting_drafts` names them.
    """
    drafts = [_Draft(*names) for names in zip(paths, lasting_drafts or [None] * len(paths), strict=True)]
    *companions, main = drafts
    renaming = False
    try:
        files = []
        for draft in drafts:
            with blaming(draft.path):
                files.append(draft.open())
        yield files
        for draft in drafts:
            with blaming(draft.path):
                draft.finish()
        renaming = main.draft != main.target
        for draft in companions if renaming else ():
            with blaming(draft.path):
                draft.set_old_aside()
        for draft in drafts if renaming else ():
            with blaming(draft.path):
                os.replace(draft.draft, draft.target)
    finally:
        # An interrupt can land between any two lines, so the disk says how far the renaming got.
        if renaming and main.draft.exists():
            for draft in companions:
                draft.put_old_back()
        for draft in drafts:
            draft.clean_up()


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """For code that only writes, so that a failure of the samples' source is not taken for the disk's."""
    try:
        yield
    except OSError as error:
        raise RecordingError(path, f"cannot be written: {error.strerror or error}") from error


class _Draft:
    def __init__(self, path: Path, lasting_draft: Path | None) -> None:
        self.path = path
        self.target = Path(os.path.realpath(path))  # a symlink stays, and what it points to changes
        self._hidden = self.target.parent / f".whitecap-{secrets.token_hex(8)}.part"
        self.draft = lasting_draft or self._hidden
        self._old = self._hidden.with_suffix(".old")
        self._file: BinaryIO | None = None

    def open(self) -> BinaryIO:
        existing = self._existing_file()
        self._file = self.draft.open("xb")
        if existing is not None:
            # Owners and modes do not exist on every system, and only root may give a file away.
            with suppress(OSError, AttributeError):
                os.chown(self.draft, -1, existing.st_gid)
                os.chown(self.draft, existing.st_uid, -1)
            with suppress(OSError):
                self.draft.chmod(existing.st_mode & 0o777)
        return self._file

    def finish(self) -> None:
        assert self._file is not None
        self._file.flush()
        os.fsync(self._file.fileno())
        self._file.close()

    def set_old_aside(self) -> None:
        with suppress(FileNotFoundError):
            os.replace(self.target, self._old)

    def put_old_back(self) -> None:
        if not self.draft.exists():
            os.replace(self.target, self.draft)
        if self._old.exists():
            os.replace(self._old, self.target)

    def clean_up(self) -> None:
        if self._file is not None:
            with suppress(OSError):  # closing flushes, which fails again on a full disk
                self._file.close()
        for leftover in (self._hidden, self._old):
            with suppress(OSError):
                leftover.unlink()

    def _existing_file(self) -> os.stat_result | None:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            if not self.target.parent.is_dir():
                raise RecordingError(self.path, f"there is no directory {self.target.parent}") from None
            return None
        if not stat.S_ISREG(status.st_mode):
            raise RecordingError(self.path, "this is a pipe, a device or a directory; name a file to write")
        if not os.access(self.path, os.W_OK):
            raise RecordingError(self.path, "this file is write-protected")
        return status
