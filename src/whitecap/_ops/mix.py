"""Frequency shifts, alone or fused with the conversion of raw IQ and a decimating filter."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from .._backends import run
from .._core.arrays import Array, DType, Shape, real_dtype
from .._core.mixing import TURN, Mixing
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Span, Tiling, along, bounds
from .._interop import library_of
from .chunkwise import in_tiles
from .frame import places
from .lazy import is_lazy
from .upfirdn import upfirdn
from .widen import Widening, widen


def mix(x: Array, params: Mixing, increments: NDArray[np.int64] | None = None) -> Array:
    """The product that `Mixing` describes, without a filter.

    `increments`, in x's shape without time, gives each line its own phase step, from a phase of zero.
    """
    if increments is None or not is_lazy(x):
        return run(_MIX, (x, increments), params)
    last = x.ndim - 1

    def reach(chunks: Chunks) -> Tiling:
        spans = [Span(a, b, b - a, 0, functools.partial(_mix_from, a, params)) for a, b in bounds(chunks[-1])]
        return along(chunks, last, spans, follows={1: tuple(range(last))})

    return in_tiles("mix", (x, increments), (x.shape, params.dtype), reach)


def _mix_from(first: int, params: Mixing, x: Array, increments: Array) -> Array:
    """The product with `first` wraps round in 64 bits, as a phase does, so it is exact."""
    library = library_of(x)
    phases = library.adopt(increments, x)[..., None] * first * (2 * math.pi / TURN)
    return mix(x, params, increments) * library.xp.exp(1j * phases)


def mix_decimate(x: Array, taps: Array, params: Mixing, history: Array | None = None) -> Array:
    """`upfirdn` of the product, with `up` of 1 and zeros outside, for taps in the result's precision.

    `history`, of x's dtype, holds the samples just before x, not yet mixed.
    """
    return run(_MIX_DECIMATE, (x, taps, history), params)


def mix_by_array_code(x: Array, turns: Array) -> Array:
    """`x[n] * exp(-2j * pi * n * turns)` in double precision, for `turns` that broadcast against x."""
    library = library_of(x)
    xp = library.xp
    with library.working_on(x):
        phase = places(x, x.ndim - 1) * library.adopt(turns, x)
        return x * xp.exp(-2j * math.pi * (phase - xp.round(phase)))


class _Mix(Primitive[Mixing]):
    name = "mix"

    def result(self, shape: Shape, params: Mixing) -> tuple[Shape, DType]:
        return shape[: params.time_axis(len(shape)) + 1], params.dtype

    def unfused(self, operands: Operands, params: Mixing) -> Array | None:
        x, increments = operands
        library = library_of(x)
        if increments is not None:
            return library.astype(mix_by_array_code(x, increments[..., None] / -float(TURN)), params.dtype)
        if not params.raw:
            return None
        zero, scale = params.levels(library.dtype(x))
        parts = widen(x, Widening(float(zero), 1 / scale, real_dtype(params.dtype)))
        return mix(parts[..., 0] + 1j * parts[..., 1], params._replace(raw=False))

    def gradient(self, index: int, grad: Array, operands: Operands, params: Mixing) -> Array:
        return mix(grad, params._replace(turns=-params.turns))

    def reach(self, operands: Operands, chunks: Chunks, params: Mixing) -> Tiling | None:
        if operands[1] is not None or params.raw:
            return None
        spans = [Span(a, b, b - a, 0, params._replace(first=params.first + a)) for a, b in bounds(chunks[-1])]
        return along(chunks, len(chunks) - 1, spans)


class _MixDecimate(Primitive[Mixing]):
    name = "mix_decimate"

    def result(self, shape: Shape, params: Mixing) -> tuple[Shape, DType]:
        assert params.filter is not None
        return (*shape[: params.filter.axis], params.filter.outputs), params.dtype

    def unfused(self, operands: Operands, params: Mixing) -> Array:
        assert params.filter is not None
        (x, taps, history), plain = operands, params._replace(filter=None)
        if history is not None:
            history = mix(history, plain._replace(first=params.first - history.shape[params.filter.axis]))
        return upfirdn(mix(x, plain), taps, params.filter, history=history)


_MIX = _Mix()
_MIX_DECIMATE = _MixDecimate()
