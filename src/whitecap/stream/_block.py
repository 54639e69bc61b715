"""The lifecycle that every block shares."""

import abc
from fractions import Fraction
from typing import Any, Generic, NamedTuple, Self, TypeVar

import numpy as np

from .._core.arrays import Array, checked_axis, cut, resized
from .._interop import accepted, library_of
from .._interop.any_array import for_any_array, foreign_kind, in_kind
from .._interop.exchange.kinds import Kind

State = TypeVar("State")


class Progress(NamedTuple):
    """A stream under way. It is never changed, nor are its arrays, so copies of a block may share it."""

    empty: Array  # a chunk without samples, in the dtype that joining all chunks would give
    axis: int  # of time, counted from the front
    consumed: int
    state: Any


class Step(NamedTuple):
    """What a block is told about the chunk in hand."""

    axis: int  # of time, counted from the front
    consumed: int  # samples before this chunk
    final: bool  # the stream ends with this chunk, which need not be empty


class Block(abc.ABC, Generic[State]):
    """Processes a signal that arrives in chunks of any length.

    Chunks must agree in array kind, device and every axis but that of time. A chunk that is refused leaves
    the stream as it was. One block serves one stream, from one thread at a time.
    """

    # A subclass sets its attributes once, and defines `_advance` and `delay`. A block made of other blocks
    # keeps their `Progress` in its own state and calls their `_step`.
    _axis = -1
    _rate = Fraction(1)  # outputs for each input sample
    _progress: Progress | None = None
    _kind: Kind | None = None  # of the latest chunk, if that was only viewed as NumPy's or CuPy's

    @property
    @abc.abstractmethod
    def delay(self) -> float:
        """By how many output samples the signal comes out late.

        What happens at input sample n appears at index `n * rate + delay` of the joined outputs, where `rate`
        is the number of outputs for each input.
        """

    @abc.abstractmethod
    def _advance(self, state: State | None, chunk: Array, step: Step) -> tuple[Array, State]:
        """The outputs that the chunk completes, and the next state. `state` is None until a sample has come.

        It changes nothing, and the state shares no memory with the chunk or the outputs. The chunk has the
        dtype that joining all chunks would give, which may be wider than when the state was made.
        """

    def __call__(self, chunk: Any) -> Array:
        """Take the next chunk, and return the outputs that it completes."""
        out = self._take(chunk)
        self._kind = (kind := foreign_kind(chunk)) and kind.imitating(chunk)
        return out

    @for_any_array
    def _take(self, chunk: Any) -> Array:
        out, self._progress = self._step(self._progress, accepted(chunk, "chunk")[0], False)
        return out

    def flush(self) -> Array:
        """End the stream: return the remaining outputs, and reset.

        A block that has had no chunk returns an empty NumPy array.
        """
        tail, progress, kind = np.empty(0), self._progress, self._kind
        if progress is not None:
            tail, self._progress = self._step(progress, progress.empty, True)  # `reset` may take note of it
        self.reset()
        return in_kind(tail, kind)

    def reset(self) -> None:
        """Forget the stream so far."""
        self._progress = self._kind = None

    def copy(self) -> Self:
        """A block that carries on from the same point, independently of this one."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def _step(self, progress: Progress | None, chunk: Array, final: bool) -> tuple[Array, Progress]:
        """One call as a pure function."""
        library = library_of(chunk)
        with library.working_on(chunk):
            if progress is None:
                axis = self._time_axis(chunk)
                empty, consumed, state = _emptied(chunk, axis), 0, None
            else:
                empty, axis, consumed, state = progress
                _check_agreement(chunk, empty, axis)
                if chunk.dtype != empty.dtype:
                    chunk = self._promoted(chunk, progress)
                    empty = _emptied(chunk, axis)
            out, state = self._advance(state if consumed else None, chunk, Step(axis, consumed, final))
        return out, Progress(empty, axis, consumed + chunk.shape[axis], state)

    def _time_axis(self, first: Array) -> int:
        """The axis of time in the stream's first chunk, or an error if the block cannot take such chunks."""
        return checked_axis(self._axis, first.ndim)

    def _promoted(self, chunk: Array, progress: Progress) -> Array:
        """A chunk whose dtype differs from the stream's, in the dtype that joining them would give."""
        if chunk.shape[progress.axis] == 0:  # the dtype of an empty chunk, such as [], says nothing
            return progress.empty
        if progress.consumed == 0:
            return chunk
        library = library_of(chunk)
        return library.astype(chunk, np.result_type(library.dtype(progress.empty), library.dtype(chunk)))


def _emptied(chunk: Array, axis: int) -> Array:
    return library_of(chunk).xp.empty_like(cut(chunk, axis, 0, 0))


def _check_agreement(chunk: Array, earlier: Array, axis: int) -> None:
    library = library_of(chunk)
    if library_of(earlier) is not library or library.gpu(earlier) != library.gpu(chunk):
        raise TypeError(f"this chunk is {_describe(chunk)}, but earlier ones were {_describe(earlier)}")
    if chunk.ndim != earlier.ndim or resized(chunk.shape, axis, 0) != earlier.shape:
        expected = str(resized(earlier.shape, axis, -1)).replace("-1", "n")
        raise ValueError(f"this chunk has shape {tuple(chunk.shape)}, but earlier ones had {expected}")


def _describe(x: Array) -> str:
    library = library_of(x)
    gpu = library.gpu(x)
    return library.name if gpu is None else f"{library.name} on GPU {gpu}"
