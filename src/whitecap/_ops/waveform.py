"""A waveform at given times, in one pass."""

from typing import Any

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive, Result
from .._core.waveforms import MOST_CONSTANTS, Waveform, evaluate
from .._interop import library_of


def waveform(t: Array, setting: Any, params: Waveform) -> tuple[Array, ...]:
    """`setting` is a number, or an array of the shape of t and the dtype of `params`."""
    if params.dtype.char in "fd" and len(params.constants) <= MOST_CONSTANTS:
        return run(_WAVEFORM, (t, setting), params)
    with library_of(t).working_on(t):
        return _WAVEFORM.unfused((t, setting), params)


class _Waveform(Primitive[Waveform]):
    name = "waveform"

    def result(self, shape: Shape, params: Waveform) -> list[Result]:
        dtype: DType = np.promote_types(params.dtype, np.complex64) if params.is_complex else params.dtype
        return [(shape, dtype)] * params.results

    def unfused(self, operands: Operands, params: Waveform) -> tuple[Array, ...]:
        t, setting = operands
        library = library_of(t)
        setting = setting if np.isscalar(setting) else library.adopt(setting, t)
        return tuple(evaluate(library.xp, library.astype(t, params.dtype), setting, params))


_WAVEFORM = _Waveform()
