"""Cuts, weights, shifts, mirrors and zero-pads lines in one pass: the step between two transforms."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.rebinning import Rebinning
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of
from .frame import stretch


def rebin(x: Array, params: Rebinning, weights: Array | None = None) -> Array:
    """A new C-ordered array. `weights`, in the result's precision, first multiply x along its last axis."""
    return run(_REBIN, (x, weights), params)


class _Rebin(Primitive[Rebinning]):
    name = "rebin"

    def result(self, shape: Shape, params: Rebinning) -> tuple[Shape, DType]:
        return (*shape[:-1], params.length), params.dtype

    def unfused(self, operands: Operands, params: Rebinning) -> Array:
        x, weights = operands
        library, last = library_of(x), x.ndim - 1
        xp, x = library.xp, library.astype(x, params.dtype)
        total: Array = None if params.runs else stretch(x[..., :0], last, 0, params.length)
        for each in params.runs:
            part = x[..., each.sources] * each.gain
            if weights is not None:
                part = part * library.adopt(weights[each.sources], x)
            part = xp.flip(part, axis=last) if each.step < 0 else part
            part = xp.broadcast_to(part, (*x.shape[:-1], each.size))
            part = stretch(part, last, -each.target, params.length - each.target)
            total = part if total is None else total + part
        if params.real_bins:
            is_real = library.adopt(np.isin(np.arange(params.length), params.real_bins), x)
            total = xp.where(is_real, library.astype(xp.real(total), params.dtype), total)
        return total

    def reach(self, operands: Operands, chunks: Chunks, params: Rebinning) -> Tiling | None:
        return whole_lines(chunks, [len(chunks) - 1], self.result(operands[0].shape, params)[0], params)


_REBIN = _Rebin()
