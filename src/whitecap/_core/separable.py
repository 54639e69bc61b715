"""Filters along one axis after another, and how they are grouped into passes over memory."""

import enum
import math
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import DType, Shape, real_dtype
from .boundary import Boundary
from .precision import DOUBLE, EXACT_UP_TO, SINGLE, float_precision, largest, sum_span
from .stencil import dense_steps

INPUT, RESULT = 0, 1  # among the arrays that stages read and write; scratch follows


class LineFilter(NamedTuple):
    """`y[i] = sum(x[i - centre + k] * weights[k] for k in range(size))` along an axis."""

    axis: int
    size: int
    centre: int
    boundary: Boundary  # CONSTANT up to REFLECT
    packed_weights: bytes = b""  # doubles; none for a box, which takes the mean

    @property
    def weights(self) -> NDArray[np.float64]:
        return np.frombuffer(self.packed_weights)

    def reversed(self) -> "LineFilter":
        return self._replace(centre=self.size - 1 - self.centre, packed_weights=self.weights[::-1].tobytes())

    @property
    def transposes_by_reversal(self) -> bool:
        """Whether its reverse in the same mode is its transpose. Otherwise margins must be folded back."""
        if self.size == 1 or self.boundary in (Boundary.CONSTANT, Boundary.WRAP):
            return True
        return self.boundary is Boundary.SYMMETRIC and self.reversed() == self

    def factors(self, real: DType) -> NDArray[Any]:
        """The weights, or for a box 1 / size as the sum of two numbers, which rounds as a division would."""
        if self.packed_weights:
            return self.weights.astype(real)
        high = np.nextafter(real.type(1 / self.size), real.type(0))  # the rest is positive: inf - inf is NaN
        return np.array([high, float(Fraction(1, self.size) - Fraction(float(high)))], real)


class Separable(NamedTuple):
    """A sum of terms, each a chain of filters. An integer result has one term, and is cut after each axis."""

    terms: tuple[tuple[LineFilter, ...], ...]
    dtype: DType  # not boolean or of half precision; complex if and only if the data is
    fill: complex = 0
    is_norm: bool = False  # the root of the sum of the terms' squares instead, for real data

    def may_run_sums(self, stored: DType) -> bool:
        """Whether a box's result may depend on the roundings of a sum that runs along the whole line."""
        is_exact = stored.kind in "biu" and max(stored.itemsize, self.dtype.itemsize) < 8
        return self.dtype.kind in "iu" and not (
            is_exact and float(self.fill.real).is_integer() and abs(self.fill) < 2**32
        )


class Form(enum.IntEnum):
    """The order of a filter's sum: SciPy's, but for a box. kernels/line_filter.cuh has the twin."""

    FREE = 0  # the last product, then the others from the first on
    EVEN = 1  # the middle product, then mirror pairs of samples added up, from the outside in
    ODD = 2  # likewise, subtracted
    BOX = 3  # any order that subtracts nothing, so that no sample affects a window that lacks it


class Merge(enum.IntFlag):
    """What a stage does with its values as it stores them, in this order."""

    SQUARES = 1
    ADDS = 2
    ROOTS = 4


class Stage(NamedTuple):
    """One pass over memory: a filter along the rows' axis, and perhaps more along the one or two after it."""

    filters: tuple[LineFilter, ...]
    extents: Shape  # planes, rows, columns and channels. The parts of complex numbers are channels
    stored: DType  # real
    out: DType
    fill: complex
    source: int = INPUT
    target: int = RESULT
    merge: int = 0

    def form(self, line: LineFilter) -> Form:
        weights, half = line.weights, line.size // 2
        if not len(weights):
            return Form.BOX
        slack = 0 if self.out.kind == "f" else np.finfo(DOUBLE).eps  # SciPy's, which only integers can tell
        for form, sign in ((Form.EVEN, 1), (Form.ODD, -1)):
            with np.errstate(all="ignore"):
                if line.size % 2 and (abs(weights[:half] - sign * weights[:half:-1]) <= slack).all():
                    return form
        return Form.FREE

    @property
    def real(self) -> DType:
        """The precision of the sums."""
        if self.out.kind == "f":
            return float_precision(self.stored, self.out)
        magnitude = largest(self.stored)
        for line in self.filters:
            span = self._span(line, magnitude)
            if span > EXACT_UP_TO[SINGLE]:
                return DOUBLE
            magnitude = min(span, largest(self.out)) if self.out.kind == "i" else largest(self.out)
        return SINGLE

    @property
    def running_from(self) -> float:
        """The magnitude of a sample from which the result depends on the roundings of SciPy's running sum."""
        magnitude = largest(self.stored)
        for line in self.filters:
            is_box = self.out.kind != "f" and not line.packed_weights
            if is_box and self._span(line, magnitude) > EXACT_UP_TO[DOUBLE]:
                limit = EXACT_UP_TO[DOUBLE] / self._span(line._replace(boundary=Boundary.EDGE), 1)
                is_whole = self.stored.kind != "f" and self._span(line, limit) <= EXACT_UP_TO[DOUBLE]
                return limit if is_whole else 0
            magnitude = largest(self.out)
        return math.inf

    def _span(self, line: LineFilter, magnitude: float) -> float:
        fill = self.fill.real if line.boundary is Boundary.CONSTANT else 0.0
        return sum_span(magnitude, fill, line.weights.tolist() or [float(line.size)])

    def steps(self, shape: Shape, strides: Shape | None, dtype: DType) -> Shape | None:
        """The bytes between the input's planes, rows, columns and channels, or None if they are uneven."""
        if self.source != INPUT or strides is None:
            return tuple(step * self.stored.itemsize for step in dense_steps(self.extents))
        axes = [
            *zip(shape, strides, strict=True),
            (dtype.itemsize // self.stored.itemsize, self.stored.itemsize),
        ]
        axes, steps = [axis for axis in axes if axis[0] > 1], [self.stored.itemsize]
        for extent in reversed(self.extents):
            covered, step = 1, axes[-1][1] if extent > 1 else steps[-1]
            while covered < extent:
                length, stride = axes.pop()
                if stride != step * covered:
                    return None
                covered *= length
            steps.append(step)
        return tuple(steps[:0:-1])


def stages_of(shape: Shape, dtype: DType, p: Separable, can_fuse: Callable[[Stage], bool]) -> list[Stage]:
    """Every term's stages, which take turns between the result and as little scratch as they can."""
    out, stages = real_dtype(p.dtype), list[Stage]()
    shape = (*shape, 2) if dtype.kind == "c" else shape

    def stage(filters: tuple[LineFilter, ...], stored: DType) -> Stage:
        first, last = filters[0].axis, filters[:2][-1].axis
        columns = shape[last] if last > first else 1
        extents = math.prod(shape[:first]), shape[first], columns, math.prod(shape[last + 1 :])
        fill = complex(p.fill) if dtype.kind == "c" else complex(p.fill, p.fill)  # for even and odd channels
        return Stage(filters, extents, stored, out, fill)

    def widest(filters: tuple[LineFilter, ...], stored: DType) -> Stage:
        """The stage with as many of the first filters as can share it."""
        for count in range(min(len(filters), 3), 1, -1):
            fused = stage(filters[:count], stored)
            # Their axes must follow one another, and a third must be the last.
            bounds = [*(line.axis for line in fused.filters), *[len(shape)] * (count == 3)]
            are_neighbours = all(a < b and math.prod(shape[a + 1 : b]) == 1 for a, b in pairwise(bounds))
            if are_neighbours and fused.running_from == math.inf and can_fuse(fused):
                return fused
        return stage(filters[:1], stored)

    for number, term in enumerate(p.terms):
        stored = np.dtype(np.uint8) if dtype.kind == "b" else real_dtype(dtype)
        waiting, chain = _in_order(term, stored, p), list[Stage]()
        while waiting:
            chain.append(widest(waiting, stored))
            waiting, stored = waiting[len(chain[-1].filters) :], out
        turns, source = (RESULT + 2 if number else RESULT, RESULT + 1), INPUT
        for left, each in zip(range(len(chain) - 1, 0, -1), chain, strict=False):
            stages.append(each._replace(source=source, target=turns[left % 2]))
            source = turns[left % 2]
        is_last = number == len(p.terms) - 1
        merge = Merge.ADDS * (number > 0) | p.is_norm * (Merge.SQUARES | Merge.ROOTS * is_last)
        stages.append(chain[-1]._replace(source=source, merge=merge))
    return stages


def _in_order(term: tuple[LineFilter, ...], stored: DType, p: Separable) -> tuple[LineFilter, ...]:
    """Sorted by axis, so that neighbours can fuse, unless the order shows in the result."""
    if p.fill != 0 and any(line.boundary is Boundary.CONSTANT for line in term):
        return term
    if p.dtype.kind in "iu":  # whole weights commute, also modulo a power of two, if no sum overflows
        magnitude = max(largest(stored), largest(p.dtype))
        for line in term:
            weights: Any = line.weights
            if (
                not len(weights)
                or (weights != weights.round()).any()
                or magnitude * abs(weights).sum() >= 2**31
            ):
                return term
    return tuple(sorted(term))
