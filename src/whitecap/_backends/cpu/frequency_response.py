"""`frequency_response` on the CPU. The array is a matrix, and a gain joins a row's term and a column's."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.frequency_response import Law, Response, row_axes
from . import pool
from .compiler import kernel, ordered_kernel
from .elementary import exponential, sine_and_cosine
from .tuning import MULTIPLIES_PER_MOVE

_LEAST_COLUMNS = 64
_MULTIPLIES_PER_TERM = 100
_BALL_SERIES = tuple(1 / (2 * k * (2 * k + 3)) for k in range(8, 0, -1))


def frequency_response(out: NDArray[Any], x: NDArray[Any], p: Response) -> None:
    is_radial = p.law in (Law.DISC, Law.BALL)
    leading = row_axes(x.shape, _LEAST_COLUMNS)
    axes = zip(x.shape, p.places(x.shape), p.ascents, p.scales, strict=True)
    terms = [_terms(p.law, extent, *place, ascent, scale) for extent, place, ascent, scale in axes]
    x = np.require(x, requirements=["C", "A"]).reshape(math.prod(x.shape[:leading]), -1).view()
    x.flags.writeable = False  # one signature for all
    out = out.reshape(x.shape)
    threads = pool.threads_for(2 * x.size * MULTIPLIES_PER_MOVE)
    if not is_radial:
        one = np.ones(1, terms[0].dtype)
        rows, columns = (_joined(np.multiply, each or [one]) for each in (terms[:leading], terms[leading:]))
        pool.over_range(lambda a, b: _scale(out[a:b], x[a:b], rows[a:b], columns), len(x), threads)
        return
    (rows, row_places), (columns, column_places) = _folded(terms[:leading]), _folded(terms[leading:])
    gains, profile = np.add.outer(rows, columns), _disc if p.law is Law.DISC else _ball
    flat = gains.reshape(-1)
    pool.over_range(
        lambda a, b: profile(flat[a:b]), len(flat), pool.threads_for(len(flat) * _MULTIPLIES_PER_TERM)
    )
    pool.over_range(
        lambda a, b: _look_up(out[a:b], x[a:b], gains, row_places[a:b], column_places), len(x), threads
    )


def _joined(join: np.ufunc, terms: list[NDArray[Any]]) -> NDArray[Any]:
    return functools.reduce(join.outer, terms).ravel()


def _folded(squares: list[NDArray[Any]]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The sums of one square from each axis, and each bin's place among them.

    Opposite frequencies have the same radius and share a place, which saves most of the costly gains.
    """
    sums, places = np.zeros(1), np.zeros(1, np.intp)
    for each in squares:
        own = np.arange(len(each))
        if np.array_equal(each[1:], each[:0:-1]):
            each, own = each[: len(each) // 2 + 1], np.minimum(own, len(each) - own)
        sums, places = _outer_sums(sums, each), _outer_sums(places * len(each), own)
    return sums, places


def _outer_sums(first: NDArray[Any], second: NDArray[Any]) -> NDArray[Any]:
    """NumPy's inner loop would be slow along a very short `second`."""
    sums = np.empty((len(first), len(second)), first.dtype)
    np.add(first[:, None], second, out=sums, order="F" if len(second) < min(len(first), 8) else "C")
    return sums.reshape(-1)


def _terms(law: Law, extent: int, first: int, length: int, ascent: int, scale: float) -> NDArray[Any]:
    """For `extent` of an axis's `length` bins. Each negative frequency's term follows from its opposite's."""
    terms = np.empty(extent + 1, np.complex128 if law is Law.SHIFT else np.float64)
    rising = min(max(ascent - first, 0), extent)
    if extent == length:
        _fill(law, terms[: max(ascent, extent - ascent + 1)], 0, scale)
        opposites = terms[1 : extent - ascent + 1]
    else:
        opposites = np.empty(extent - rising, terms.dtype)
        _fill(law, terms[:rising], first, scale)
        _fill(law, opposites, length - first - extent + 1, scale)
    np.conjugate(opposites[::-1], out=terms[rising:extent])
    return terms[:extent]


def _fill(law: Law, terms: NDArray[Any], start: int, scale: float) -> None:
    fill = {Law.GAUSSIAN: _bells, Law.BOX: _sincs, Law.SHIFT: _turns}.get(law, _squares)
    pool.over_range(
        lambda first, stop: fill(terms[first:stop], start + first, scale),
        len(terms),
        pool.threads_for(len(terms) * _MULTIPLIES_PER_TERM),
    )
    if start == 0:
        terms[:1] = fill is not _squares


@ordered_kernel
def _bells(out: Any, first: int, scale: float) -> None:
    for i in range(len(out)):
        power = ((first + i) * scale) ** 2
        out[i] = 0.0 if power > 50 else exponential(-power)  # far below rounding; subnormals are slow


@ordered_kernel
def _sincs(out: Any, first: int, scale: float) -> None:
    for i in range(len(out)):
        a = (first + i) * scale
        out[i] = 0.0 if abs(a) == np.inf else sine_and_cosine(a)[0] / a if a else 1.0


@ordered_kernel
def _turns(out: Any, first: int, scale: float) -> None:
    for i in range(len(out)):
        sine, cosine = sine_and_cosine((first + i) * scale)
        out[i] = complex(cosine, sine)


def _squares(out: NDArray[Any], first: int, scale: float) -> None:
    out[...] = (np.arange(first, first + len(out)) * scale) ** 2


def _disc(squares: NDArray[Any]) -> None:
    import scipy.special

    radii = np.sqrt(squares)
    squares[...] = 1
    np.divide(2 * scipy.special.j1(radii), radii, out=squares, where=radii != 0)


@ordered_kernel
def _ball(squares: Any) -> None:
    for i in range(len(squares)):
        square, series = squares[i], 1.0
        for ratio in _BALL_SERIES:  # near zero the closed form cancels
            series = 1 - series * square * ratio
        radius = np.sqrt(square)
        sine, cosine = sine_and_cosine(radius)
        squares[i] = series if square < 1 else 3 * (sine - radius * cosine) / (radius * square)


@kernel
def _scale(out: Any, x: Any, rows: Any, columns: Any) -> None:
    for row in range(len(rows)):
        term = rows[row]
        for column in range(len(columns)):
            out[row, column] = x[row, column] * (term * columns[column])


@kernel
def _look_up(out: Any, x: Any, gains: Any, rows: Any, columns: Any) -> None:
    for row in range(len(rows)):
        for column in range(len(columns)):
            out[row, column] = x[row, column] * gains[rows[row], np.uint64(columns[column])]
