"""Streaming polyphase resampling."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .._core.arrays import Array, DType
from .._core.polyphase import Polyphase
from .._interop import library_of
from .._ops.any_library import is_trained
from .._ops.upfirdn import upfirdn
from ..signal._resampling_filter import AlignedFilter, aligned_filter, is_taps, lowest_terms
from ._block import Block, Step
from ._history import for_upfirdn, latest, recalled
from ._taps import centre_of_energy, kept_taps


class _State(NamedTuple):
    history: Array | None
    produced: int
    dtype: DType  # of the samples that the filter was made for
    filter: AlignedFilter


class Resampler(Block[_State | None]):
    """Resamples a signal that arrives in chunks of any length.

    The outputs of all calls, followed by that of `flush()`, join up along `axis` to
    `signal.resample_poly(x, up, down, axis, window)` of the whole signal.

    Parameters
    ----------
    up, down, window
        As for `signal.resample_poly`.
    axis : int
        The axis of time.
    """

    def __init__(self, up: int, down: int, window: Any = ("kaiser", 5.0), axis: int = -1) -> None:
        self._up, self._down = lowest_terms(up, down)
        self._axis, self._rate = axis, Fraction(self._up, self._down)
        if is_taps(window):
            window = kept_taps(window, "window")
        elif self._up != self._down:  # a bad window should fail here, not at the first chunk
            aligned_filter(window, self._up, self._down, np.empty(0), np.dtype(np.float64))
        self._window = window

    @property
    def delay(self) -> float:
        """Zero, as outputs wait for the samples after them, unless given taps lean off their middle one."""
        if self._up == self._down or not is_taps(self._window):
            return 0.0
        return (centre_of_energy(self._window) - (len(self._window) - 1) // 2) / self._down

    def _advance(self, state: _State | None, chunk: Array, step: Step) -> tuple[Array, _State | None]:
        library, up, down, axis = library_of(chunk), self._up, self._down, step.axis
        if up == down:
            return library.copy(chunk), None
        dtype = library.dtype(chunk)
        history, before = (recalled(state.history, chunk), state.produced) if state else (None, 0)
        if state and state.dtype == dtype and not is_trained(self._window):
            aligned = state.filter
        else:
            aligned = aligned_filter(self._window, up, down, chunk, dtype)
        taps, consumed = aligned.taps, step.consumed + chunk.shape[axis]
        stream = Polyphase(up, down, aligned.start, 0, taps.shape[0], axis, aligned.dtype)
        produced = -(-consumed * up // down) if step.final else stream.outputs_before(consumed)
        earlier, x, begins = for_upfirdn(history, chunk, axis)
        start = aligned.start + before * down + (begins - step.consumed) * up
        params = Polyphase(up, down, start, produced - before, taps.shape[0], axis, aligned.dtype)
        out = upfirdn(x, taps, params, history=earlier)
        return out, _State(latest(earlier, x, stream.depth - 1, axis), produced, dtype, aligned)
