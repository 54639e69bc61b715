"""Put encoded samples into a target's files, either all or nothing, or keeping whatever has arrived."""

import hashlib
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

from numpy.typing import NDArray

from .._ops.widen import widen
from ._atomic import blaming, replacing
from ._problems import RecordingError, warn
from ._sample_format import SampleFormat
from ._target import Target

_PARTIAL = "partial-"


class Sink:
    """Takes (frames, columns) arrays on the host."""

    def __init__(self, target: Target, files: list[BinaryIO], stays_valid: bool) -> None:
        self.target, self.frames, self.clipped = target, 0, 0
        # Unbuffered, so that a killed process has lost nothing, and a full disk leaves nothing to flush.
        *self._metadata, self._data = (file.fileno() for file in files)
        self._stays_valid = stays_valid
        self._digest = hashlib.sha512() if target.wants_checksum else None
        self._first_byte = len(target.around(0, None)[0])

    def write(self, stored: NDArray[Any], held_as: SampleFormat | None = None) -> None:
        """The values are in the target's format, unless `held_as` says otherwise."""
        wanted = self.target.signal.format
        if held_as and replace(held_as, byte_order=wanted.byte_order) != wanted:
            floats = stored if held_as.kind == "f" else widen(stored, held_as.widening)
            stored, clipped = wanted.quantise(floats)
            self.clipped += clipped
        encoded = wanted.pack(stored)
        self._put(self._data, self._end, encoded)
        self.frames += len(stored)
        if self._digest:
            self._digest.update(encoded)
        if self._stays_valid:
            self._surround(None)

    def settle(self, is_complete: bool) -> None:
        """Make the files describe the frames so far, and drop any part of a later one."""
        checksum = self._digest.hexdigest() if self._digest and is_complete else None
        size = self._surround(checksum)
        with blaming(self.target.path):
            os.ftruncate(self._data, size)
        for descriptor in self._metadata:
            self._put(descriptor, 0, self.target.metadata(checksum))

    @property
    def _end(self) -> int:
        return self._first_byte + self.frames * self.target.signal.frame_bytes

    def _surround(self, checksum: str | None) -> int:
        head, tail = self.target.around(self.frames, checksum)
        assert len(head) == self._first_byte
        self._put(self._data, 0, head)
        self._put(self._data, self._end, tail)
        return self._end + len(tail)

    def _put(self, descriptor: int, position: int, content: Any) -> None:
        if rest := memoryview(content):
            with blaming(self.target.path):
                os.lseek(descriptor, position, os.SEEK_SET)
                while rest:
                    rest = rest[os.write(descriptor, rest) :]


@contextmanager
def all_or_nothing(target: Target) -> Iterator[Sink]:
    with replacing(*target.paths) as files:
        sink = Sink(target, files, stays_valid=False)
        yield sink
        sink.settle(is_complete=True)
    _warn_of_clipping(sink)


@contextmanager
def keeping_what_arrives(target: Target) -> Iterator[Sink]:
    """The files are a valid recording after every write, however the process ends.

    An old recording is replaced only by a complete one, which until then has "partial-" before its name.
    """
    drafts, sink = _free_names(target.paths), None
    try:
        with replacing(*target.paths, lasting_drafts=drafts) as files:
            sink = Sink(target, files, stays_valid=True)
            try:
                sink.settle(is_complete=False)
                yield sink
                sink.settle(is_complete=True)
            except BaseException:
                with suppress(RecordingError):
                    sink.settle(is_complete=False)
                raise
    except BaseException:
        if sink is not None and not sink.frames:
            for draft in drafts:
                draft.unlink(missing_ok=True)
        elif sink is not None and drafts[0].exists() and not _is_same_file(drafts[0], target.paths[0]):
            warn(target.path, f"it is unchanged, and the {sink.frames:,} new samples are in {drafts[0]}")
        raise
    _warn_of_clipping(sink)


def _free_names(paths: tuple[Path, ...]) -> tuple[Path, ...]:
    """Beside the real files, since renaming cannot cross to another disk."""
    real = [Path(os.path.realpath(path)) for path in paths]
    prefixes = itertools.chain(["", _PARTIAL], (f"{_PARTIAL}{number}-" for number in itertools.count(2)))
    candidates = (tuple(path.parent / (prefix + path.name) for path in real) for prefix in prefixes)
    return next(names for names in candidates if not any(map(os.path.lexists, names)))


def _is_same_file(real: Path, path: Path) -> bool:
    return real == Path(os.path.realpath(path))


def _warn_of_clipping(sink: Sink) -> None:
    if sink.clipped:
        warn(sink.target.path, f"{sink.clipped:,} sample(s) passed full scale and were clipped")
