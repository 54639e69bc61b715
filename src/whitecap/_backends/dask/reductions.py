"""For each statistic: a chunk's columns, how the rows of one label combine, and the result that they give."""

from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.primitive import Primitive
from ..._core.tallies import GREATEST, Choice, Rule, Statistic, Tally
from ..._interop import library_of
from .. import run
from .chunk_tables import Chunk, Column, Table, spread

Columns = tuple[Column, ...]
_INTEGER, _REAL = np.dtype(np.int64), np.dtype(np.float64)
_LOW_HALF = 2**32 - 1


class Reduction:
    """As it stands, for results that add up."""

    def __init__(self, primitive: Primitive[Tally], params: Tally) -> None:
        self._primitive, self._params = primitive, params

    def table_of(self, chunk: Chunk, edges: Column | None) -> Table:
        return Table(chunk.keys, self._columns(chunk, edges))

    def _columns(self, chunk: Chunk, edges: Column | None) -> Columns:
        return (self._measure(chunk, self._params.statistic, self._params.dtype, edges),)

    def combined(self, starts: Column, *columns: Column) -> Columns:
        return tuple(np.add.reduceat(column, starts) for column in columns)

    def finished(self, *columns: Column) -> Columns:
        return columns

    def _measure(self, chunk: Chunk, statistic: Statistic, dtype: DType, edges: Column | None = None) -> Any:
        params = self._params._replace(
            statistic=statistic, dtype=dtype, choice=Choice(chunk.rule, len(chunk.keys))
        )
        index, to_numpy = chunk.keys if chunk.rule is Rule.LISTED else None, library_of(chunk.x).to_numpy
        found = run(self._primitive, (chunk.x, chunk.labels, index, edges), params)
        return tuple(map(to_numpy, found)) if isinstance(found, tuple) else to_numpy(found)


class _Sums(Reduction):
    """Counts if they are needed, and sums. Those of integers stay exact, as their low and high halves."""

    def _columns(self, chunk: Chunk, edges: Column | None) -> Columns:
        x, is_mean = chunk.x, self._params.statistic is Statistic.MEAN
        counts = (
            self._measure(chunk, Statistic.COUNT, _INTEGER) if is_mean else np.zeros(len(chunk.keys), int)
        )

        def sums(values: Array, dtype: DType = _INTEGER) -> Column:
            return self._measure(chunk._replace(x=values), Statistic.SUM, dtype)

        if x.dtype.kind == "f":
            return counts, sums(x, _REAL)
        if x.size << 8 * x.itemsize < 2**63:
            return counts, *_carried(sums(x), 0)
        wide = x.astype(np.uint64 if x.dtype.kind == "u" else np.int64, copy=False)
        return counts, *_carried(sums((wide & _LOW_HALF)[...]), sums((wide >> 32)[...]))

    def finished(self, *columns: Column) -> Columns:
        counts, totals, *high = columns
        if high:
            low, upper = _carried(totals, high[0])
            is_exact = self._params.dtype.kind != "f"
            totals = (low + (upper << 32)).view(self._params.dtype) if is_exact else upper * 2.0**32 + low
        return (totals / counts if self._params.statistic is Statistic.MEAN else totals,)


def _carried(low: Column, high: Any) -> Columns:
    return low & _LOW_HALF, high + (low >> 32)


class _Variances(Reduction):
    """Counts, means, and sums of squares about those, combined by the update of Chan, Golub and LeVeque."""

    def _columns(self, chunk: Chunk, edges: Column | None) -> Columns:
        counts = self._measure(chunk, Statistic.COUNT, _INTEGER)
        means, variances = (
            self._measure(chunk, each, _REAL) for each in (Statistic.MEAN, Statistic.VARIANCE)
        )
        return counts, means, variances * counts

    def combined(self, starts: Column, *columns: Column) -> Columns:
        counts, means, squares = columns
        totals, offsets = np.add.reduceat(counts, starts), means - spread(means[starts], starts, len(means))
        shifts = np.add.reduceat(counts * offsets, starts) / totals
        between = counts * (offsets - spread(shifts, starts, len(means))) ** 2
        return totals, means[starts] + shifts, np.add.reduceat(squares + between, starts)

    def finished(self, *columns: Column) -> Columns:
        return (columns[2] / columns[0],)


class _Centres(Reduction):
    """Masses and moments. Weights of both signs are taken apart, since a mass of zero hides its moment."""

    def _columns(self, chunk: Chunk, edges: Column | None) -> Columns:
        x, xp = chunk.x, library_of(chunk.x).xp
        is_mixed = x.dtype.kind in "if" and bool((x < 0).any())
        masses, moments = np.zeros((len(chunk.keys), 1)), np.zeros((len(chunk.keys), x.ndim))
        for side in (xp.maximum, xp.minimum) if is_mixed else (None,):
            part = chunk._replace(x=side(x, 0)[...]) if side else chunk
            mass = self._measure(part, Statistic.SUM, _REAL)[:, None]
            moment = np.where(mass == 0, 0, self._measure(part, Statistic.CENTRE, _REAL) * mass)
            moments += (moment if x.dtype.kind == "f" else moment.round()) + mass * chunk.block.corner
            masses += mass
        return masses, moments

    def finished(self, *columns: Column) -> Columns:
        return (columns[1] / columns[0],)


class _Boxes(Reduction):
    def _columns(self, chunk: Chunk, edges: Column | None) -> Columns:
        boxes = self._measure(chunk, Statistic.BOX, _INTEGER)
        return boxes[..., 0] + chunk.block.corner, boxes[..., 1] + chunk.block.corner

    def combined(self, starts: Column, *columns: Column) -> Columns:
        return np.minimum.reduceat(columns[0], starts), np.maximum.reduceat(columns[1], starts)

    def finished(self, *columns: Column) -> Columns:
        return (np.stack(columns, axis=-1),)


class _Extremes(Reduction):
    """Values, and if they are wanted their places, each with a column for each end."""

    def _columns(self, chunk: Chunk, edges: Column | None) -> Columns:
        values, _, *places = self._measure(chunk, Statistic.EXTREMES, self._params.dtype)
        return values.T, *(each.swapaxes(0, 1) + np.array(chunk.block.corner, int) for each in places)

    def combined(self, starts: Column, *columns: Column) -> Columns:
        values, *places = columns
        lesser = np.minimum if self._params.spreads_nan else np.fmin
        rules = [np.maximum if end == GREATEST else lesser for end in self._params.ends]
        best = np.stack(
            [rule.reduceat(own, starts) for rule, own in zip(rules, values.T, strict=True)], axis=1
        )
        if not places:
            return (best,)
        sought = spread(best, starts, len(values))
        is_tied = (values == sought) | ((values != values) & (sought != sought))
        first = np.empty((*best.shape, places[0].shape[-1]), np.int64)
        for axis in range(first.shape[-1]):  # the first in C order
            along = np.where(is_tied, places[0][..., axis], np.iinfo(np.int64).max)
            first[..., axis] = np.minimum.reduceat(along, starts)
            is_tied &= along == spread(first[..., axis], starts, len(values))
        return best, first

    def finished(self, *columns: Column) -> Columns:
        return columns[0], np.ones(len(columns[0]), bool), *columns[1:]


REDUCTIONS: dict[Statistic, type[Reduction]] = {
    Statistic.COUNT: Reduction,
    Statistic.HISTOGRAM: Reduction,
    Statistic.SUM: _Sums,
    Statistic.MEAN: _Sums,
    Statistic.VARIANCE: _Variances,
    Statistic.CENTRE: _Centres,
    Statistic.BOX: _Boxes,
    Statistic.EXTREMES: _Extremes,
}
