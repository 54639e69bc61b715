"""Walks outward from each peak of a float32 or float64 signal. Indices are int64."""

from collections.abc import Sequence

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.peaks import Walk
from .._core.primitive import Primitive, Result
from .._interop import library_of

_INDEX, _REAL = np.dtype(np.int64), np.dtype(np.float64)
_TROUBLE: Result = ((1,), np.dtype(np.int32))


def prominences(x: Array, peaks: Array, reach: int) -> tuple[Array, Array, Array, Array]:
    """Each peak's prominence, left base and right base within `reach` samples; then the `Trouble` met."""
    return run(_PROMINENCES, (x, peaks), Walk(peaks.shape[0], reach))


def widths(
    x: Array, peaks: Array, prominence_data: Sequence[Array], rel_height: float, reach: int
) -> tuple[Array, ...]:
    """Each peak's width, the height of that width and its two crossings; then the `Trouble` met.

    Walks end at the bases in `prominence_data`. Here `reach` only sizes the hierarchy.
    """
    prominences, *bases = prominence_data
    with library_of(x).working_on(x):
        drops = prominences * rel_height  # a kernel would fuse this with a subtraction, and round otherwise
    return run(_WIDTHS, (x, peaks, drops, *bases), Walk(peaks.shape[0], reach))


def spaced(peaks: Array, heights: Array, distance: int) -> Array:
    """Which peaks remain if each, from the highest down, removes those nearer than `distance`.

    Of two equal peaks, the later counts as higher.
    """
    return run(_SPACED, (peaks, heights), distance)


class _Prominences(Primitive[Walk]):
    name = "prominences"

    def result(self, shape: Shape, params: Walk) -> list[Result]:
        return [*(((params.peaks,), dtype) for dtype in (_REAL, _INDEX, _INDEX)), _TROUBLE]


class _Widths(Primitive[Walk]):
    name = "widths"

    def result(self, shape: Shape, params: Walk) -> list[Result]:
        return [*[((params.peaks,), _REAL)] * 4, _TROUBLE]


class _Spaced(Primitive[int]):
    name = "spaced"

    def result(self, shape: Shape, params: int) -> Result:
        return shape, np.dtype(bool)


_PROMINENCES, _WIDTHS, _SPACED = _Prominences(), _Widths(), _Spaced()
