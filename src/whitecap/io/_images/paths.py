"""From a path, a pattern or a list of them to files."""

import errno
import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .._arguments import as_path

_DIGITS = re.compile(r"([0-9]+)")


def files_named(path_or_glob: Any) -> list[Path]:
    """Absolute, since workers have other working directories. A list keeps its order."""
    is_one = isinstance(path_or_glob, str | bytes | os.PathLike) or not isinstance(path_or_glob, Iterable)
    names = [path_or_glob] if is_one else list(path_or_glob)
    if not names:
        raise ValueError("the list of image files is empty")
    return [file.absolute() for name in names for file in _matches(name)]


def _matches(name: Any) -> list[Path]:
    if not isinstance(name, str | bytes | os.PathLike):
        raise TypeError(f"an image file is named by a path or a pattern, not by a {type(name).__name__}")
    path = as_path(name)
    if path.is_file():
        return [path]
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a directory; name its images, as in {str(path / '*.tif')!r}")
    if path.exists():
        raise ValueError(f"{path} is a pipe or a device; save the image to a file first")
    # A directory that exists is no pattern, whatever brackets its name has.
    root = next(parent for parent in path.absolute().parents if parent.is_dir())
    found = glob.glob(str(path.absolute().relative_to(root)), root_dir=root, recursive=True)
    files = [root / each for each in sorted(found, key=_natural_order) if (root / each).is_file()]
    if not files:
        raise FileNotFoundError(errno.ENOENT, "No file has this name or matches it", str(path))
    return files


def _natural_order(name: str) -> tuple[list[list[int | str]], str]:
    """Runs of digits count as numbers, and case matters only in a tie."""
    parts = (_DIGITS.split(part.casefold()) for part in Path(name).parts)
    return [[int(run) if at % 2 else run for at, run in enumerate(runs)] for runs in parts], name
