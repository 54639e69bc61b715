"""Streaming polyphase resampling."""

from typing import Any

import numpy as np

from .._core.arrays import Array, checked_axis, cut, resized
from .._core.polyphase import Polyphase
from .._interop import accepted, library_of
from .._ops.upfirdn import upfirdn
from ..signal._resampling_filter import (
    AlignedFilter,
    aligned_filter,
    alignment,
    checked_taps,
    is_taps,
    lowest_terms,
)


class Resampler:
    """Resamples a signal that arrives in chunks of any length.

    The outputs of all calls, followed by that of `flush()`, join up along `axis` to
    `signal.resample_poly(x, up, down, axis, window)` of the whole signal. Chunks must agree in array kind,
    device and every other axis. One block serves one stream, from one thread at a time.

    Parameters
    ----------
    up, down, window
        As for `signal.resample_poly`.
    axis : int
        The axis of time.
    """

    def __init__(self, up: int, down: int, window: Any = ("kaiser", 5.0), axis: int = -1) -> None:
        self._up, self._down = lowest_terms(up, down)
        self._axis = axis
        if is_taps(window):
            window = checked_taps(window, "window")[0]
            if not getattr(window, "requires_grad", False):  # a trained filter is followed as it changes
                window = library_of(window).copy(window)
        elif self._up != self._down:  # a bad window should fail here, not at the first chunk
            aligned_filter(window, self._up, self._down, np.empty(0), np.dtype(np.float64))
        self._window = window
        self.reset()

    @property
    def delay(self) -> int:
        """How many output samples the block holds back until `flush()`.

        The samples themselves are not shifted: output m lies at the time of input `m * down / up`.
        """
        return 0 if self._up == self._down else alignment(self._window, self._up, self._down)[1] // self._down

    def reset(self) -> None:
        """Forget the stream so far."""
        self._history: Array | None = None  # the latest samples, as many as later outputs can need
        self._filter: AlignedFilter | None = None
        self._consumed = self._produced = 0

    def __call__(self, chunk: Any) -> Array:
        """Take the next chunk, and return the outputs that it completes."""
        chunk, _ = accepted(chunk, "chunk")
        with library_of(chunk).working_on(chunk):
            return self._advance(chunk, final=False)

    def flush(self) -> Array:
        """End the stream: return the remaining outputs, as if zeros followed, and reset.

        A block that has had no chunk returns an empty NumPy array.
        """
        if self._history is None:
            return np.empty(0)
        with library_of(self._history).working_on(self._history):
            tail = self._advance(cut(self._history, self._axis % self._history.ndim, 0, 0), final=True)
        self.reset()
        return tail

    def _advance(self, chunk: Array, final: bool) -> Array:
        """State changes only at the end, so a chunk that fails leaves the stream as it was."""
        library, axis = library_of(chunk), checked_axis(self._axis, chunk.ndim)
        history, chunk, same_dtype = self._matched(chunk, axis)
        up, down, consumed = self._up, self._down, self._consumed + chunk.shape[axis]
        if up == down:
            self._history, self._consumed = library.copy(cut(chunk, axis, 0, 0)), consumed
            return library.copy(chunk)

        aligned = self._filter
        if aligned is None or not same_dtype or getattr(self._window, "requires_grad", False):
            aligned = aligned_filter(self._window, up, down, chunk, library.dtype(chunk))
        taps = aligned.taps
        stream = Polyphase(up, down, aligned.start, 0, taps.shape[0], axis, aligned.dtype)
        produced = -(-consumed * up // down) if final else stream.outputs_before(consumed)
        start = aligned.start + self._produced * down - self._consumed * up
        params = Polyphase(up, down, start, produced - self._produced, taps.shape[0], axis, aligned.dtype)
        out = upfirdn(chunk, taps, params, history=history if history.shape[axis] else None)

        keep = min(stream.depth - 1, consumed)
        if chunk.shape[axis] < keep:
            chunk = library.xp.concat([history, chunk], axis=axis)
        self._history = library.copy(cut(chunk, axis, chunk.shape[axis] - keep, None))
        self._filter, self._consumed, self._produced = aligned, consumed, produced
        return out

    def _matched(self, chunk: Array, axis: int) -> tuple[Array, Array, bool]:
        """History and chunk in the dtype that joining them would give, and whether that is the old one."""
        history, library = self._history, library_of(chunk)
        if history is None:
            return cut(chunk, axis, 0, 0), chunk, False
        earlier = library_of(history)
        if earlier is not library or earlier.gpu(history) != library.gpu(chunk):
            raise TypeError(f"this chunk is {_describe(chunk)}, but earlier ones were {_describe(history)}")
        if resized(tuple(chunk.shape), axis, 0) != resized(tuple(history.shape), axis, 0):
            expected = str(resized(tuple(history.shape), self._axis % history.ndim, -1)).replace("-1", "n")
            raise ValueError(f"this chunk has shape {tuple(chunk.shape)}, but earlier ones had {expected}")
        old, new = library.dtype(history), library.dtype(chunk)
        if old == new:
            return history, chunk, True
        if chunk.shape[axis] == 0:  # the dtype of an empty chunk, such as [], says nothing
            return history, cut(history, axis, 0, 0), True
        if self._consumed == 0:
            return cut(chunk, axis, 0, 0), chunk, False
        dtype = np.result_type(old, new)
        return library.astype(history, dtype), library.astype(chunk, dtype), dtype == old


def _describe(x: Array) -> str:
    library = library_of(x)
    gpu = library.gpu(x)
    return library.name if gpu is None else f"{library.name} on GPU {gpu}"
