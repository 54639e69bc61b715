"""The few walks that leave their peak's chunk.

Each chunk's extremes tell which chunks a walk passes, and in which it must stop. That chunk and the peak's
own are asked at once, so one pass over the signal finds all bases, and another all widths.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...._core.arrays import Array
from ...._interop import NUMPY, library_of
from ...._ops import walks
from ..arguments import REAL
from ..peak_table import PROMINENCE_DATA, WIDTH_DATA
from .near_walks import STEPS, bases_or_beyond, crossing, crossings
from .tile import Place, to_device, to_host, working_on

Columns = dict[str, NDArray[Any]]  # on the host, with places in the whole signal
_Rows = NDArray[np.int64]
_GLANCE, _GROWTH = 16, 8  # most walks end soon, so they are given so many samples, then so many times more


class Extremes(NamedTuple):
    """Of a chunk's own samples, or as arrays of all chunks'. Both values are NaN if any sample is."""

    first: Any
    stop: Any
    least: Any
    greatest: Any
    last_least: Any  # its place, which a walk to the left meets first
    first_least: Any


class _Entering(NamedTuple):
    """Walks that come into a chunk from one side."""

    heights: NDArray[np.float64]
    limits: _Rows


class Question(NamedTuple):
    own: Columns
    entering: list[_Entering]  # for each step


class Routes(NamedTuple):
    columns: Columns
    counts: list[int]  # of the rows that each chunk sent
    rows: list[_Rows]  # for the own chunks and then each step: the rows, in the order of the answers
    passed: list[tuple[NDArray[np.float64], _Rows]]  # for each step: the least in whole chunks, and its place
    questions: list[Question]


def extremes_of(tile: Array, place: Place) -> Extremes:
    own, _ = place.part(tile)
    with working_on(tile):
        lowest = place.stop - 1 - int(own[::-1].argmin()), place.first + int(own.argmin())
        return Extremes(place.first, place.stop, float(own.min()), float(own.max()), *lowest)


def questions(routes: Routes) -> list[Question]:
    return routes.questions


def routes_to_bases(sent: list[Columns], extremes: list[Extremes], reach: int) -> Routes:
    columns, chunks = _joined(sent, extremes)
    limits = [(columns["peaks"] + step * reach).clip(0, chunks.stop[-1] - 1) for step in STEPS]
    return _routes(sent, columns, chunks, columns["peak_heights"], limits, to_bases=True)


def routes_to_crossings(sent: list[Columns], extremes: list[Extremes], rel_height: float) -> Routes:
    columns, chunks = _joined(sent, extremes)
    with np.errstate(all="ignore"):
        heights = columns["width_heights"] = columns["peak_heights"] - columns["prominences"] * rel_height
    limits = [columns[name] for name in PROMINENCE_DATA[1:]]
    return _routes(sent, columns, chunks, heights, limits, to_bases=False)


def _joined(sent: list[Columns], extremes: list[Extremes]) -> tuple[Columns, Extremes]:
    columns = {name: np.concatenate([each[name] for each in sent]) for name in sent[0]}
    return columns, Extremes(*map(np.array, zip(*extremes, strict=True)))


def _routes(
    sent: list[Columns], columns: Columns, chunks: Extremes, heights: Any, limits: list[_Rows], to_bases: bool
) -> Routes:
    count = len(chunks.stop)
    own = _grouped(chunks.stop.searchsorted(columns["peaks"], "right"), count)
    groups, passed = [own], []
    for step, limit, places in zip(STEPS, limits, (chunks.last_least, chunks.first_least), strict=True):
        stopping, least, place = np.full(len(heights), -1), np.full(len(heights), np.inf), limit.copy()
        farthest = chunks.stop.searchsorted(limit, "right")
        for number, rows in enumerate(own):
            if len(rows := rows[farthest[rows] != number]):
                ahead, rooms = (
                    np.arange(number + step, -1 if step < 0 else count, step),
                    abs(farthest[rows] - number) - 1,
                )
                if to_bases:
                    whole = np.minimum(_count_up_to(chunks.greatest[ahead], heights[rows]), rooms)
                    least[rows], lowest = _least_among(chunks.least[ahead], whole)
                    place[rows] = places[ahead[lowest]]
                else:
                    whole = np.minimum(_count_above(chunks.least[ahead], heights[rows]), rooms)
                stopping[rows] = ahead[whole]
        groups.append(_grouped(stopping, count))
        passed.append((least, place))
    asked = [
        Question(
            {name: column[rows] for name, column in columns.items()},
            [_Entering(heights[each], limit[each]) for each, limit in zip(entering, limits, strict=True)],
        )
        for rows, *entering in zip(*groups, strict=True)
    ]
    counts = [len(each["peaks"]) for each in sent]
    return Routes(columns, counts, list(map(np.concatenate, groups)), passed, asked)


def _grouped(numbers: _Rows, count: int) -> list[_Rows]:
    """The rows that have each number. Those with a negative one are left out."""
    order = numbers.argsort(kind="stable")
    return np.split(order, numbers[order].searchsorted(np.arange(count)))[1:]


def _running_maximum(values: Array) -> Array:
    """It is NaN from the first NaN on, which sorts last."""
    library = library_of(values)
    if library is NUMPY:
        return np.maximum.accumulate(values, dtype=REAL)
    values, shift = values.astype(REAL), 1  # CuPy accumulates only sums and products
    while shift < len(values):
        values[shift:] = library.xp.maximum(values[shift:], values[:-shift])
        shift *= 2
    return values


def _count_up_to(values: Array, heights: Array, sign: int = 1, side: str = "right") -> Array:
    """For each height, how many values in a row are at most that."""
    search, length = library_of(values).xp.searchsorted, _GLANCE
    while True:
        counts = search(_running_maximum(sign * values[:length]), sign * heights, side=side)
        if length >= len(values) or counts.max() < length:
            return counts
        length *= _GROWTH


def _count_above(values: Array, heights: Array) -> Array:
    return _count_up_to(values, heights, -1, "left")


def _least_among(values: Array, counts: Array) -> tuple[Array, Array]:
    """The least of the first so many values, or infinity for none, and where it first occurs."""
    xp, depths = library_of(values).xp, _running_maximum(-values[: max(int(counts.max()), 1)])
    deepest = depths[xp.maximum(counts - 1, 0)]
    return xp.where(counts > 0, -deepest, np.inf), xp.searchsorted(depths, deepest, side="left")


def _entered(tile: Array, place: Place, step: int, asked: _Entering) -> tuple[Array, int, Array, Array]:
    """The own samples in walking order, the first one's place, the heights, and the steps to the limits."""
    entry = place.first if step > 0 else place.stop - 1
    rooms = abs(asked.limits - entry)
    return place.part(tile)[0][::step], entry, to_device(asked.heights, tile), to_device(rooms, tile)


def bases(tile: Array, place: Place, question: Question, reach: int) -> list[list[NDArray[Any]]]:
    """For each step: the own peaks' least values, their places and who leaves; then others' first two."""
    answers = []
    with working_on(tile) as xp:
        peaks = to_device(question.own["peaks"] - place.start, tile)
        inside, beyond = walks.prominences(tile, peaks, reach)[1:3], bases_or_beyond(tile, peaks, reach)[1:]
        for step, base, farther, asked in zip(STEPS, inside, beyond, question.entering, strict=True):
            least, found = asked.heights, asked.limits
            if len(least):
                ahead, entry, heights, rooms = _entered(tile, place, step, asked)
                least, found = _least_among(ahead, xp.minimum(_count_up_to(ahead, heights), rooms + 1))
                found = entry + step * found
            own = tile[base].astype(REAL), base + place.start, base != farther
            answers.append(list(map(to_host, (*own, least, found))))
    return answers


def ends(tile: Array, place: Place, question: Question, rel_height: float) -> list[list[NDArray[Any]]]:
    """For each step: the ends of the own peaks' widths and who leaves; then the ends for others."""
    answers, last = [], len(tile) - 1
    with working_on(tile) as xp:
        peaks, *limits = (
            to_device(question.own[n] - place.start, tile) for n in ("peaks", *PROMINENCE_DATA[1:])
        )
        data = [to_device(question.own["prominences"], tile), *(each.clip(0, last) for each in limits)]
        heights, *found = crossings(tile, place.start, peaks, data, rel_height, len(tile))
        for step, own, limit, asked in zip(STEPS, found, limits, question.entering, strict=True):
            edge, others = last if step > 0 else 0, asked.heights
            leaves = (
                (step * (limit - edge) > 0) & (own == place.start + edge) & (heights < tile[edge : edge + 1])
            )
            if len(others):
                ahead, entry, levels, rooms = _entered(tile, place, step, asked)
                stops = entry - place.start + step * xp.minimum(_count_above(ahead, levels), rooms)
                others = crossing(tile, place.start, stops, step, levels)
            answers.append(list(map(to_host, (own, leaves, others))))
    return answers


def with_prominences(routes: Routes, answers: list[Any]) -> list[Columns]:
    """The rows that each chunk sent, with their prominence data. Of equal samples the nearest is the base."""
    lows, places = [], []
    for side, passed in enumerate(routes.passed):
        least, base, leaves, *stopping = _in_rows(routes, side, answers, 3, (np.inf, 0))
        for values, where in (passed, stopping):
            is_lower = leaves & (values < least)
            least, base = np.where(is_lower, values, least), np.where(is_lower, where, base)
        lows.append(least)
        places.append(base)
    with np.errstate(all="ignore"):
        return _returned(
            routes, PROMINENCE_DATA, [routes.columns["peak_heights"] - np.maximum(*lows), *places]
        )


def with_widths(routes: Routes, answers: list[Any]) -> list[Columns]:
    sides = (_in_rows(routes, side, answers, 2, (np.nan,)) for side in range(len(STEPS)))
    left, right = (np.where(leaves, other, own) for own, leaves, other in sides)
    with np.errstate(all="ignore"):
        return _returned(routes, WIDTH_DATA, [right - left, routes.columns["width_heights"], left, right])


def _in_rows(routes: Routes, side: int, answers: list[Any], own: int, unasked: Sequence[Any]) -> list[Any]:
    """The chunks' answers as columns. The first `own` of them are from the peaks' own chunks."""
    columns = []
    for number, parts in enumerate(zip(*(each[side] for each in answers), strict=True)):
        values, is_own = np.concatenate(parts), number < own
        column = np.full(sum(routes.counts), 0 if is_own else unasked[number - own], values.dtype)
        column[routes.rows[0 if is_own else side + 1]] = values
        columns.append(column)
    return columns


def _returned(routes: Routes, names: Sequence[str], found: list[Any]) -> list[Columns]:
    columns, cuts = routes.columns | dict(zip(names, found, strict=True)), np.cumsum(routes.counts)[:-1]
    parts = zip(*(np.split(each, cuts) for each in columns.values()), strict=True)
    return [dict(zip(columns, each, strict=True)) for each in parts]
