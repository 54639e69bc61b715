"""Streaming frequency demodulation."""

import numpy as np

from .._core.arrays import Array
from .._interop import library_of
from .._ops.phase_steps import phase_steps
from ..signal._radio.demodulation import angle_dtype
from ._block import Block, Step
from ._history import latest, recalled


class FMDemod(Block[Array]):
    """The instantaneous frequency of a complex signal that arrives in chunks, in radians a sample.

    The outputs of all calls join up to `signal.fm_demod(x, axis)` of the whole signal.
    """

    def __init__(self, axis: int = -1) -> None:
        self._axis = axis

    @property
    def delay(self) -> float:
        """Minus one half, since output n is the frequency between samples n and n + 1."""
        return -0.5

    def _advance(self, state: Array | None, chunk: Array, step: Step) -> tuple[Array, Array]:
        library = library_of(chunk)
        if chunk.shape[step.axis] == 0:  # the dtype of an empty chunk, such as [], says nothing
            chunk = library.astype(chunk, np.result_type(library.dtype(chunk), np.complex64))
        dtype, previous = angle_dtype(library.dtype(chunk), "chunk"), recalled(state, chunk)
        return phase_steps(chunk, step.axis, dtype, previous), latest(previous, chunk, 1, step.axis)
