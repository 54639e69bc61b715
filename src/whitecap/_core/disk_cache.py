"""Compiled kernels on disk, one checksummed file each.

The cache only saves time: an entry that is missing, damaged or unwritable means compiling again.
"""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .settings import cache_directory

_CHECKSUM_BYTES = hashlib.sha256().digest_size


def digest(files: Iterable[Path]) -> str:
    """A name for the contents of these files, for use in a key."""
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in sorted(files))).hexdigest()


def load(key: tuple[object, ...]) -> bytes | None:
    try:
        stored = _path(key).read_bytes()
    except OSError:
        return None
    checksum, payload = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    return payload if hashlib.sha256(payload).digest() == checksum else None


def save(key: tuple[object, ...], payload: bytes) -> None:
    path = _path(key)
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Renaming a finished file lets several processes fill the cache at once.
        with tempfile.TemporaryDirectory(dir=path.parent) as staging:
            unfinished = Path(staging, path.name)
            unfinished.write_bytes(hashlib.sha256(payload).digest() + payload)
            os.replace(unfinished, path)


def _path(key: tuple[object, ...]) -> Path:
    return cache_directory() / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:40]}.kernel"
