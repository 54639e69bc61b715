"""One in-place pass of an FFT over a tile, in which each lane holds a transform of its own.

Point n is the registers 2n and 2n + 1. The butterflies are written out as LLVM instructions, since Numba
would take seconds to type as many operations.
"""

import cmath
import functools
import operator
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..._core.arrays import DType
from .compiler import LOOSE_MATH, keep_compact
from .memory import pointer
from .registers import in_every_lane, place_of, register_type
from .stages import Stage, stage

RADICES = (8, 4, 2, 13, 11, 7, 5, 3)
_INDEX = ir.IntType(64)


class _Point:
    def __init__(self, builder: Any, re: Any, im: Any) -> None:
        self.builder, self.re, self.im = builder, re, im

    def __add__(self, other: "_Point") -> "_Point":
        add = functools.partial(self.builder.fadd, flags=LOOSE_MATH)
        return _Point(self.builder, add(self.re, other.re), add(self.im, other.im))

    def __sub__(self, other: "_Point") -> "_Point":
        subtract = functools.partial(self.builder.fsub, flags=LOOSE_MATH)
        return _Point(self.builder, subtract(self.re, other.re), subtract(self.im, other.im))

    def __mul__(self, other: "_Point") -> "_Point":
        return self._times(other.re) - self._times(other.im).times_minus_i()

    def _times(self, factor: Any) -> "_Point":
        multiply = functools.partial(self.builder.fmul, flags=LOOSE_MATH)
        return _Point(self.builder, multiply(self.re, factor), multiply(self.im, factor))

    def scaled(self, factor: float) -> "_Point":
        return self._times(ir.Constant(self.re.type, [factor] * self.re.type.count))

    def times_minus_i(self) -> "_Point":
        return _Point(self.builder, self.im, self.builder.fneg(self.re, flags=LOOSE_MATH))

    def turned(self, eighths: int) -> "_Point":
        """Clockwise, by less than half a turn."""
        point = self.times_minus_i() if eighths >= 2 else self
        return (point + point.times_minus_i()).scaled(0.5**0.5) if eighths % 2 else point


def _dft(points: list[_Point]) -> list[_Point]:
    size = len(points)
    if size % 2 == 0:
        even = _dft(points[::2])
        odd = [point.turned(8 * k // size) for k, point in enumerate(_dft(points[1::2]))]
        return [*map(operator.add, even, odd), *map(operator.sub, even, odd)]
    # Outputs k and size - k share their cosine and sine sums.
    pairs = range(1, size // 2 + 1)
    sums = [points[n] + points[-n] for n in pairs]
    differences = [(points[n] - points[-n]).times_minus_i() for n in pairs]
    spectrum = [functools.reduce(operator.add, sums, points[0])] * size
    for k in pairs:
        roots = [cmath.exp(2j * cmath.pi * (n * k % size) / size) for n in pairs]
        cosines = functools.reduce(operator.add, map(_Point.scaled, sums, (w.real for w in roots)), points[0])
        sines = functools.reduce(operator.add, map(_Point.scaled, differences, (w.imag for w in roots)))
        spectrum[k], spectrum[-k] = cosines + sines, cosines - sines
    return spectrum


def _emit_pass(builder: Any, kind: Any, radix: int, twiddled: bool, backward: bool, args: Any) -> None:
    tile, points, span, twiddles = args
    block = builder.mul(span, _INDEX(radix))
    # Swapping the parts turns the transform into its inverse.
    order = (1, 0) if backward else (0, 1)
    with (
        cgutils.for_range_slice(builder, _INDEX(0), points, block) as (start, _),
        cgutils.for_range(builder, span if twiddled else _INDEX(1)) as loop,
    ):
        corner = place_of(builder, tile, builder.mul(builder.add(start, loop.index), _INDEX(2)), kind)
        places = [
            [
                builder.gep(corner, [builder.add(builder.mul(span, _INDEX(2 * n)), _INDEX(part))])
                for part in order
            ]
            for n in range(radix)
        ]
        row = builder.gep(
            pointer(builder, twiddles, kind.element), [builder.mul(loop.index, _INDEX(2 * radix))]
        )

        def rotated(point: _Point, n: int) -> _Point:
            if n == 0 or not twiddled:
                return point
            parts = (builder.load(builder.gep(row, [_INDEX(2 * n + part)])) for part in (0, 1))
            return point * _Point(builder, *(in_every_lane(builder, part, kind) for part in parts))

        values = [_Point(builder, builder.load(re), builder.load(im)) for re, im in places]
        values = _dft(list(map(rotated, values, range(radix))) if backward else values)
        for n, (re, im) in enumerate(places):
            value = values[n] if backward else rotated(values[n], n)
            builder.store(value.re, re)
            builder.store(value.im, im)


@stage()
def butterfly_pass(radix: int, twiddled: bool, backward: bool, real: DType) -> Stage:
    """A butterfly joins points that lie `span` apart, and the twiddles are [span][radix].

    A span of 1 needs none. The backward pass undoes the forward one, but for a factor of `radix`.
    """

    @intrinsic
    def butterflies(typing: Any, tile: Any, points: Any, span: Any, twiddles: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            _emit_pass(builder, register_type(numba.from_dtype(real)), radix, twiddled, backward, args)

        return types.void(*[types.int64] * 4), emit

    def run(tile: int, points: int, span: int, twiddles: int) -> None:
        keep_compact()
        butterflies(tile, points, span, twiddles)

    return run
