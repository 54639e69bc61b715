"""Cuts, weights, shifts, mirrors and zero-pads lines in one pass: the step between two transforms."""

from collections.abc import Sequence

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.rebinning import Rebinning, transpose_of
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

    def gradients(
        self, wanted: Sequence[bool], grad: Array, operands: Operands, result: Array, params: Rebinning
    ) -> Sequence[Array | None]:
        (x, weights), library = operands, library_of(grad)
        xp, back = library.xp, transpose_of(params, x.shape[-1])
        assert back is not None
        pulled = rebin(grad, back)
        if weights is None:
            return pulled, None
        return (
            pulled * xp.conj(library.adopt(weights, grad)) if wanted[0] else None,
            xp.sum(xp.reshape(pulled * xp.conj(x), (-1, x.shape[-1])), axis=0) if wanted[1] else None,
        )

    def unfused(self, operands: Operands, params: Rebinning) -> Array | None:
        x, weights = operands
        has_a_weight_each = weights is None or weights.shape[0] == x.shape[-1]
        if has_a_weight_each and transpose_of(params, x.shape[-1]) is not None:
            return None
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
