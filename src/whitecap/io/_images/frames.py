"""What every format says of a file's frames, and how its faults are reported."""

import abc
import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

from numpy.typing import NDArray

from ..._core.arrays import DType, Shape
from ..._core.extras import imported


class Form(NamedTuple):
    """Of one frame: rows, columns, and colours if it has several."""

    shape: Shape
    dtype: DType

    def __str__(self) -> str:
        return f"shape {self.shape} and dtype {self.dtype}"


@dataclass(frozen=True)
class Frames(abc.ABC):
    """Consecutive frames of a file. It holds nothing open, so it can go to any worker."""

    path: Path
    file_size: int
    form: Form
    numbers: range

    @abc.abstractmethod
    def part(self, first: int, stop: int) -> Self:
        """Some of the frames, without what only the others need."""

    @abc.abstractmethod
    def _decode(self, out: NDArray[Any]) -> None: ...

    def read(self, out: NDArray[Any]) -> None:
        with naming(self.path):
            self._require_unchanged(self.path.stat().st_size == self.file_size)
            self._decode(out)

    def _require_unchanged(self, is_unchanged: bool) -> None:
        if not is_unchanged:
            raise ValueError("the file has changed since imread listed it")


def needed(module: str) -> Any:
    return imported(module, "imread", "images")


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Decoders report bad data through errors of every type, which seldom say what file it was."""
    try:
        yield
    except (ImportError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise ValueError(f"{path}: {str(error) or 'the file is damaged'}") from error
