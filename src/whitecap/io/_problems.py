"""How readers and writers report what is wrong with a file."""

from pathlib import Path

from .._core import warning


class RecordingError(ValueError):
    """A recording cannot be read or written as asked."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


class RecordingWarning(UserWarning):
    """A recording is usable, but something in it was repaired, guessed or left out."""


def warn(path: Path, finding: str) -> None:
    warning.warn(f"{path}: {finding}", RecordingWarning)
