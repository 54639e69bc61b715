"""Streaming frequency shifts, with raw IQ and decimation in the same kernel."""

from fractions import Fraction
from typing import Any, NamedTuple

from .._core.arrays import Array, DType, checked_axis
from .._core.integers import ceil_div
from .._core.mixing import Mixing, mixed_dtype
from .._core.polyphase import Polyphase
from .._interop import library_of
from .._ops.any_library import is_trained
from .._ops.mix import mix, mix_decimate
from ..signal._numbers import turns_per_sample
from ..signal._resampling_filter import checked_rate, low_pass
from ._block import Block, Progress, Step
from ._history import latest, recalled
from ._raw_iq import PAIRING, check_same_format, holds_integers
from ._taps import centre_of_energy, kept_taps, ready_taps


class _State(NamedTuple):
    history: Array | None  # as it came, neither converted nor mixed
    produced: int
    dtype: DType  # of the outputs that the taps were made ready for
    taps: Array


class Mixer(Block[_State | None]):
    """Moves the spectrum of a signal that arrives in chunks down by `freq`, and may filter and decimate it.

    The outputs join up to `signal.freq_shift(x, freq, fs)` of the whole signal, but in the samples' own
    precision. The phase is counted in integers, so it never drifts. Converting, mixing and decimating are
    one pass over the data.

    Parameters
    ----------
    freq, fs : float or Fraction
        The frequency that comes to lie at zero, and the sample rate, in the same unit.
    down : int
        Keep every `down`-th sample after the filter. Output m lies at the time of input `m * down`, and
        `flush()` returns the last few.
    taps : array, optional
        A filter to apply after mixing, centred on its middle tap. It takes the samples' precision. The
        default is that of `signal.resample_poly` if `down` is above 1, and otherwise none.
    raw : bool
        Take integer chunks as raw IQ, with one more axis at the end for I and Q. Full scale becomes 1.
    axis : int
        The axis of time in the outputs.
    """

    def __init__(
        self, freq: Any, fs: Any, *, down: int = 1, taps: Any = None, raw: bool = False, axis: int = -1
    ) -> None:
        self._turns = turns_per_sample(freq, fs).as_integer_ratio()
        self._down, self._raw, self._axis = checked_rate(down, "down"), bool(raw), axis
        self._rate = Fraction(1, self._down)
        if taps is None and self._down > 1:
            taps = low_pass(("kaiser", 5.0), self._down)
        self._taps = None if taps is None else kept_taps(taps, "taps")

    @property
    def delay(self) -> float:
        """Zero, as outputs wait for the samples after them, unless the taps lean off their middle one."""
        if self._taps is None:
            return 0.0
        return (centre_of_energy(self._taps) - (len(self._taps) - 1) // 2) / self._down

    def _is_raw(self, chunk: Array) -> bool:
        return self._raw and holds_integers(chunk)

    def _time_axis(self, first: Array) -> int:
        if not self._is_raw(first):
            return checked_axis(self._axis, first.ndim)
        if first.ndim < 2 or first.shape[-1] != 2:
            raise ValueError(f"raw IQ must have shape (..., n, 2), not {tuple(first.shape)}; {PAIRING}")
        return checked_axis(self._axis, first.ndim - 1)

    def _promoted(self, chunk: Array, progress: Progress) -> Array:
        if self._raw:
            check_same_format(chunk, progress)
        return super()._promoted(chunk, progress)

    def _advance(self, state: _State | None, chunk: Array, step: Step) -> tuple[Array, _State | None]:
        library = library_of(chunk)
        mixing = Mixing(*self._turns, step.consumed, mixed_dtype(library.dtype(chunk)), self._is_raw(chunk))
        last = mixing.time_axis(chunk.ndim)
        if step.axis == last:
            return self._along_the_last_axis(state, chunk, mixing, step.final)
        chunk = library.xp.moveaxis(chunk, step.axis, last)
        out, state = self._along_the_last_axis(state, chunk, mixing, step.final)
        return library.xp.moveaxis(out, last, step.axis), state

    def _along_the_last_axis(
        self, state: _State | None, chunk: Array, mixing: Mixing, final: bool
    ) -> tuple[Array, _State | None]:
        if self._taps is None:
            return mix(chunk, mixing), None
        history, before = (recalled(state.history, chunk), state.produced) if state else (None, 0)
        is_ready = state and state.dtype == mixing.dtype and not is_trained(self._taps)
        taps = state.taps if state and is_ready else ready_taps(self._taps, chunk, mixing.dtype)
        axis, down, count = mixing.time_axis(chunk.ndim), self._down, taps.shape[0]
        consumed, centre = mixing.first + chunk.shape[axis], (count - 1) // 2
        produced = max(0, ceil_div(consumed if final else consumed - centre, down))
        start = centre + before * down - mixing.first
        window = Polyphase(1, down, start, produced - before, count, axis, mixing.dtype)
        out = mix_decimate(chunk, taps, mixing._replace(filter=window), history)
        return out, _State(latest(history, chunk, count - 1, axis), produced, mixing.dtype, taps)
