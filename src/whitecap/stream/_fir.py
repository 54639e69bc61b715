"""Streaming convolution."""

import functools
from typing import Any, NamedTuple

from .._core.arrays import Array, DType, Shape, cut, filtered_dtype, operand_dtype, resized
from .._core.overlap import Overlap
from .._core.polyphase import Polyphase
from .._interop import library_of
from .._ops.any_library import dtype_of, is_trained
from .._ops.overlap_save import overlap_save
from .._ops.upfirdn import upfirdn
from ..signal._convolution.crossovers import gain_by_fft
from ..signal._convolution.direct import convolve_directly
from ..signal._convolution.pair import Pair, Window
from ._block import Block, Step
from ._history import for_upfirdn, is_read_in_place, joined, latest, recalled
from ._taps import centre_of_energy, kept_taps, ready_taps


class _Filter(NamedTuple):
    """What holds for every chunk of one dtype."""

    taps: Array  # in the outputs' precision, beside the chunks
    dtypes: tuple[DType, DType]  # of the samples and of those taps
    dtype: DType  # of the outputs
    on_gpu: bool


class _State(NamedTuple):
    history: Array | None
    filter: _Filter


class FIR(Block[_State]):
    """Filters a signal that arrives in chunks of any length, with a finite impulse response.

    Each call returns one output a sample, which is `signal.lfilter(taps, 1, x)`, and `flush()` the last
    `len(taps) - 1` of the full convolution. Sums or transforms are chosen for each chunk, as
    `signal.convolve` chooses. The dtype is the common type of the taps, the signal and float32.

    Parameters
    ----------
    taps : 1-D list or array
        The impulse response.
    axis : int
        The axis of time.
    """

    def __init__(self, taps: Any, axis: int = -1) -> None:
        self._taps, self._axis = kept_taps(taps, "taps"), axis

    @property
    def delay(self) -> float:
        """The centre of the taps' energy, which is `(len(taps) - 1) / 2` for a linear phase."""
        return centre_of_energy(self._taps)

    def _advance(self, state: _State | None, chunk: Array, step: Step) -> tuple[Array, _State]:
        if state and state.filter.dtypes[0] == dtype_of(chunk) and not is_trained(self._taps):
            fir = state.filter
        else:
            fir = self._filter_for(chunk)
        history = recalled(state.history, chunk) if state else None
        axis, length, count = step.axis, chunk.shape[step.axis], fir.taps.shape[0]
        tail = count - 1 if step.final and step.consumed + length else 0
        out = _filtered(history, chunk, fir, Overlap(axis, 0, length + tail, count, fir.dtype))
        return out, _State(latest(history, chunk, count - 1, axis), fir)

    def _filter_for(self, chunk: Array) -> _Filter:
        dtype = filtered_dtype(dtype_of(self._taps), dtype_of(chunk))
        taps = ready_taps(self._taps, chunk, dtype)
        return _Filter(
            taps, (dtype_of(chunk), dtype_of(taps)), dtype, library_of(chunk).gpu(chunk) is not None
        )


def _filtered(history: Array | None, chunk: Array, fir: _Filter, wanted: Overlap) -> Array:
    """The part of the convolution that begins with the chunk."""
    axis, _, outputs, tap_count, dtype = wanted
    taps, before = fir.taps, 0 if history is None else history.shape[axis]
    by_fft = outputs > 0 and _prefers_fft(chunk.shape, before, wanted, fir.dtypes, fir.on_gpu)
    # A GPU's sums read the history where it lies, which is quicker than a second call.
    in_place = (by_fft or not fir.on_gpu) and is_read_in_place(chunk, axis, tap_count, history, taps)
    if not (by_fft or in_place):
        earlier, x, begins = for_upfirdn(history, chunk, axis)
        return upfirdn(x, taps, Polyphase(1, 1, begins, outputs, tap_count, axis, dtype), history=earlier)

    line = taps if chunk.ndim == 1 else taps.reshape(resized((1,) * chunk.ndim, axis, tap_count))
    if not in_place:
        return overlap_save(joined(history, chunk, axis), line, wanted._replace(start=before))
    if by_fft:
        out = overlap_save(chunk, line, wanted)
    else:
        window = Window((0,) * chunk.ndim, resized(chunk.shape, axis, outputs))
        out = convolve_directly(Pair(chunk, line, chunk, dtype), window, correlates=False)
    if history is not None:
        first = wanted._replace(outputs=tap_count - 1)
        head = _filtered(history, cut(chunk, axis, 0, first.outputs), fir, first)
        cut(out, axis, 0, first.outputs)[...] = head
    return out


@functools.lru_cache(maxsize=512)
def _prefers_fft(
    shape: Shape, before: int, wanted: Overlap, dtypes: tuple[DType, DType], on_gpu: bool
) -> bool:
    axis, rank = wanted.axis, len(shape)
    window = Window(resized((0,) * rank, axis, before), resized(shape, axis, wanted.outputs))
    shapes = resized(shape, axis, before + shape[axis]), resized((1,) * rank, axis, wanted.tap_count)
    summed = operand_dtype(dtypes[0], wanted.dtype), dtypes[1]
    return 0 not in window.outputs and gain_by_fft(shapes, summed, window, on_gpu) > 1
