"""How readers and writers report what is wrong with a file."""

import unicodedata
from pathlib import Path

from .._core import warning

_LONGEST_QUOTE = 400


class RecordingError(ValueError):
    """A recording cannot be read or written as asked."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)

    def __str__(self) -> str:
        return _message(*self.args)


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
        example = abridged(f"{self.path}/{self.names[0]}")
        return f"{_message(self.path, lack + holds)}, so name one, as in {example}"


class RecordingWarning(UserWarning):
    """A recording is usable, but something in it was repaired, guessed or left out."""


def warn(path: Path, finding: str) -> None:
    warning.warn(_message(path, finding), RecordingWarning)


def printable(text: str) -> str:
    """Messages quote files, whose control characters must not reach a terminal or a log."""
    return "".join(
        letter if letter.isprintable() or unicodedata.category(letter) == "Zs" else repr(letter)[1:-1]
        for letter in text
    )


def abridged(text: str) -> str:
    """Printable, and without its middle if it is long."""
    half = _LONGEST_QUOTE // 2
    return printable(text if len(text) <= _LONGEST_QUOTE else f"{text[:half]}...{text[-half:]}")


def _message(path: Path, text: str) -> str:
    return f"{abridged(str(path))}: {abridged(text)}"


def option(name: str) -> str:
    """An argument of `open_recording`, as both Python and the command line spell it."""
    return f"{name}= or --{name.replace('_', '-')}"
