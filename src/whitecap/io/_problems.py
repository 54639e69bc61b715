"""How readers and writers report what is wrong with a file."""

from pathlib import Path

from .._core import warning


class RecordingError(ValueError):
    """A recording cannot be read or written as asked."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


class SeveralRecordingsError(RecordingError):
    """An archive or a collection leaves a choice, or lacks the recording that was chosen."""

    _MOST_LISTED = 8

    def __init__(self, path: Path, names: list[str], missing: str | None) -> None:
        ValueError.__init__(self, path, names, missing)
        self.path, self.names, self.missing = path, names, missing

    def __str__(self) -> str:
        listed = ", ".join(self.names[: self._MOST_LISTED]) + ", ..." * (len(self.names) > self._MOST_LISTED)
        lack = "" if self.missing is None else f"there is no {self.missing!r} in it; "
        holds = f"it holds {len(self.names):,} recording(s) ({listed})"
        return f"{self.path}: {lack}{holds}, so name one, as in {self.path}/{self.names[0]}"


class RecordingWarning(UserWarning):
    """A recording is usable, but something in it was repaired, guessed or left out."""


def warn(path: Path, finding: str) -> None:
    warning.warn(f"{path}: {finding}", RecordingWarning)


def option(name: str) -> str:
    """An argument of `open_recording`, as both Python and the command line spell it."""
    return f"{name}= or --{name.replace('_', '-')}"
