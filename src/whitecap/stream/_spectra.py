"""Streaming spectral estimates."""

import abc
import sys
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, DType, Shape, resized
from .._core.integers import ceil_div
from .._core.precision import DOUBLE
from .._core.segments import complex_dtype
from .._interop import library_of
from .._interop.any_array import in_kind
from .._ops.any_library import dtype_of, is_trained, moved
from ..signal._spectra.averages import mean_power, welch_plan
from ..signal._spectra.over_time import output_of, spectra_in_mode, spectrogram_plan
from ..signal._spectra.segmenting import Segmenting
from ..signal._spectra.tapers import checked_window, is_named
from ._block import Block, Step
from ._history import is_read_in_place, joined, latest, recalled
from ._taps import kept_taps


class _Options(NamedTuple):
    """In the order in which the one-shot calls and their plans take them."""

    fs: float
    window: Any
    length: Any  # nperseg, until it is checked
    noverlap: int | None
    nfft: int | None
    detrend: Any
    one_sided: bool
    scaling: str


class _State(NamedTuple):
    history: Array | None  # from the start of the next segment on, with time last
    dtype: DType  # of the samples that the plan was made for
    plan: Segmenting
    sums: Array | None = None  # of the powers of all segments, in double precision


class _Run(NamedTuple):
    """Consecutive segments of a signal whose time is last."""

    plan: Segmenting
    x: Array


class _Segmented(Block[_State]):
    """Cuts a stream into the segments that its whole would have."""

    def __init__(self, options: _Options, axis: int) -> None:
        window, length = checked_window(options.window, options.length, sys.maxsize)
        window = window if is_named(window) else kept_taps(window, "window")
        self._options, self._axis = options._replace(window=window, length=length), axis
        # Bad arguments should fail here, not at the first chunk.
        like = np.empty(0) if is_named(window) else window
        with library_of(like).working_on(like):
            plan = self._plan(like, 0, self._options._replace(one_sided=False))
        self._hop, self._fs = plan.params.hop, plan.fs
        self._bins = plan.params._replace(one_sided=bool(options.one_sided))  # between streams

    @abc.abstractmethod
    def _plan(self, chunk: Array, axis: int, options: _Options) -> Segmenting: ...

    @property
    def frequencies(self) -> NDArray[np.float64]:
        """Of the bins of this stream, or else of the last one, or else of a real signal; on the host."""
        bins = self._bins if self._progress is None else self._progress.state.plan.params
        return Segmenting(bins, None, None, self._fs).frequencies(np.empty(0))

    def reset(self) -> None:
        """Forget the stream so far, but for its `frequencies`."""
        if self._progress is not None:
            self._bins = self._progress.state.plan.params
        super().reset()

    def _segments_in(self, samples: int) -> int:
        return max(0, (samples - self._options.length) // self._hop + 1)

    def _cut(self, state: _State | None, chunk: Array, step: Step) -> tuple[_Run, _Run | None, _State]:
        """The segments that the chunk completes, and the next state.

        If they are read from the chunk alone, the second run has the first few again, with their history.
        """
        last, dtype = chunk.ndim - 1, dtype_of(chunk)
        x = moved(chunk, step.axis, last)
        history, sums = (recalled(state.history, chunk), state.sums) if state else (None, None)
        if state and state.dtype == dtype and not is_trained(self._options.window):
            plan = state.plan
        else:
            plan = self._new_plan(state, chunk, step.axis)
        consumed, length = step.consumed + x.shape[-1], self._options.length
        before, after = self._segments_in(step.consumed), self._segments_in(consumed)
        kept = latest(history, x, consumed - after * self._hop, last)
        state, count = _State(kept, dtype, plan, sums), after - before
        origin = before * self._hop - step.consumed
        if history is None or count == 0:
            return _Run(plan.over(count, origin), x), None, state
        if not is_read_in_place(x, last, length, history, plan.window):
            return _Run(plan.over(count), joined(history, x, last)), None, state
        head = _Run(plan.over(ceil_div(-origin, self._hop)), joined(history, x[..., :length], last))
        return _Run(plan.over(count, origin), x), head, state

    def _new_plan(self, state: _State | None, chunk: Array, axis: int) -> Segmenting:
        if state and state.plan.params.one_sided and dtype_of(chunk).kind == "c":
            raise TypeError(
                "this chunk is complex, but earlier ones were real and gave one-sided spectra; "
                "pass return_onesided=False"
            )
        return self._plan(chunk, axis, self._options)


class Spectrogram(_Segmented):
    """The spectra of the segments of a signal that arrives in chunks of any length.

    Each call returns the columns that its chunk completes: `axis` holds the `frequencies`, and a new last
    axis the segments. They join up to the third result of `signal.spectrogram` of the whole signal, whose
    arguments these are. `flush()` returns none, and neither does a stream that is shorter than one segment.
    """

    def __init__(
        self,
        fs: float = 1.0,
        window: Any = ("tukey_periodic", 0.25),
        nperseg: int | None = None,
        noverlap: int | None = None,
        nfft: int | None = None,
        detrend: Any = "constant",
        return_onesided: bool = True,
        scaling: str = "density",
        axis: int = -1,
        mode: str = "psd",
    ) -> None:
        output_of(mode)
        super().__init__(
            _Options(fs, window, nperseg, noverlap, nfft, detrend, return_onesided, scaling), axis
        )
        self._mode, self._rate = mode, Fraction(1, self._hop)

    @property
    def delay(self) -> float:
        """Negative, since column 0 tells of the middle of the first segment."""
        return -self._options.length / 2 / self._hop

    def _plan(self, chunk: Array, axis: int, options: _Options) -> Segmenting:
        return spectrogram_plan(chunk, axis, options.length, *options)

    def _advance(self, state: _State | None, chunk: Array, step: Step) -> tuple[Array, _State]:
        (plan, x), head, state = self._cut(state, chunk, step)
        if plan.params.total == 0:
            dtype = complex_dtype(plan.params.real) if self._mode == "complex" else plan.params.real
            return _nothing((*resized(chunk.shape, step.axis, plan.params.bins), 0), dtype, chunk), state
        spectra = spectra_in_mode(plan, x, self._mode)
        if head:
            spectra[..., : head.plan.params.total, :] = spectra_in_mode(*head, self._mode)
        return moved(spectra, chunk.ndim, step.axis), state


class Welch(_Segmented):
    """The mean power spectrum of a signal that arrives in chunks of any length, in bounded memory.

    Calls return arrays with nothing along `axis`, and `flush()` the second result of `signal.welch` of the
    whole signal, whose arguments these are. Meanwhile `estimate` is that of the signal so far.
    """

    _rate = Fraction(0)

    def __init__(
        self,
        fs: float = 1.0,
        window: Any = "hann_periodic",
        nperseg: int | None = None,
        noverlap: int | None = None,
        nfft: int | None = None,
        detrend: Any = "constant",
        return_onesided: bool = True,
        scaling: str = "density",
        axis: int = -1,
    ) -> None:
        super().__init__(
            _Options(fs, window, nperseg, noverlap, nfft, detrend, return_onesided, scaling), axis
        )

    @property
    def delay(self) -> float:
        """Zero, since the result has no axis of time."""
        return 0.0

    @property
    def estimate(self) -> Array | None:
        """The power at each of the `frequencies`, beside the chunks. None until a segment is complete."""
        progress = self._progress
        if progress is None or progress.state.sums is None:
            return None
        with library_of(progress.empty).working_on(progress.empty):
            return in_kind(self._mean(progress.state, progress.consumed, progress.axis), self._kind)

    def _plan(self, chunk: Array, axis: int, options: _Options) -> Segmenting:
        return welch_plan(chunk, [dtype_of(chunk)], options.length, *options)

    def _advance(self, state: _State | None, chunk: Array, step: Step) -> tuple[Array, _State]:
        (plan, x), head, state = self._cut(state, chunk, step)
        library, sums, params = library_of(chunk), state.sums, plan.params
        if head:
            done = head.plan.params.total
            plan = plan.over(params.total - done, params.origin + done * params.hop)
        for run in (head, _Run(plan, x)):
            if run and run.plan.params.total:
                powers = library.astype(mean_power(*run), DOUBLE) * run.plan.params.total
                sums = powers if sums is None else sums + powers
        state = state._replace(sums=sums)
        if step.final and sums is not None:
            return self._mean(state, step.consumed + x.shape[-1], step.axis), state
        if step.final and state.history is not None:
            return self._shortened(state, state.history, step.axis)
        return _nothing(resized(chunk.shape, step.axis, 0), params.real, chunk), state

    def _shortened(self, state: _State, x: Array, axis: int) -> tuple[Array, _State]:
        """A stream shorter than a segment is one shorter segment, with a warning, as in `welch`."""
        _, length = checked_window(self._options.window, self._options.length, x.shape[-1])
        plan = self._plan(x, axis, self._options._replace(length=length))
        return moved(mean_power(plan, x), x.ndim - 1, axis), state._replace(plan=plan)

    def _mean(self, state: _State, samples: int, axis: int) -> Array:
        library = library_of(state.sums)
        assert state.sums is not None
        mean = library.astype(state.sums / self._segments_in(samples), state.plan.params.real)
        return moved(mean, mean.ndim - 1, axis)


def _nothing(shape: Shape, dtype: DType, like: Array) -> Array:
    return library_of(like).adopt(np.empty(shape, dtype), like)
