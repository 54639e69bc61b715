"""A waveform at given times, in one pass."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._backends import prepared, run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive, Result
from .._core.tiling import Chunks, Tiling, whole_lines
from .._core.waveforms import MOST_CONSTANTS, Waveform, evaluate
from .._interop import library_of


def waveform(t: Array, setting: Any, params: Waveform) -> Array:
    """An array, or a tuple of several. `setting` is a float, or like t in shape and `params` in dtype."""
    if _has_kernel(params):
        return run(_WAVEFORM, (t, setting), params)
    with library_of(t).working_on(t):
        return _WAVEFORM.unfused((t, setting), params)


def prepared_waveform(t: Array, setting: float, params: Waveform) -> Callable[[Array], Array] | None:
    """A quicker way to the waveform at any times of t's kind, shape and dtype, if there is one."""
    return prepared(_WAVEFORM, (t, setting), params) if _has_kernel(params) else None


def _has_kernel(params: Waveform) -> bool:
    return params.dtype.char in "fd" and len(params.constants) <= MOST_CONSTANTS


class _Waveform(Primitive[Waveform]):
    name = "waveform"

    def result(self, shape: Shape, params: Waveform) -> Result | list[Result]:
        dtype: DType = np.promote_types(params.dtype, np.complex64) if params.is_complex else params.dtype
        if params.points is not None:
            return (params.points,), dtype
        if params.with_quadrature or params.with_envelope:
            return [(shape, dtype)] * (1 + params.with_quadrature + params.with_envelope)
        return shape, dtype

    def unfused(self, operands: Operands, params: Waveform) -> Array:
        t, setting = operands
        library = library_of(t)
        setting = setting if np.isscalar(setting) else library.adopt(setting, t)
        results = evaluate(library.xp, library.astype(t, params.dtype), setting, params)
        return tuple(results) if len(results) > 1 else results[0]

    def reach(self, operands: Operands, chunks: Chunks, params: Waveform) -> Tiling | None:
        if params.points is not None:
            return None
        follows = {1: tuple(range(len(chunks)))} if hasattr(operands[1], "shape") and operands[1].ndim else {}
        return whole_lines(chunks, (), (), params, follows=follows)


_WAVEFORM = _Waveform()
