"""`tally` on the CPU. Each thread gathers its part of the image into a table of its own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.tallies import LEAST, Rule, Statistic, Tally
from . import pool
from . import tally_kernels as kernels
from . import tally_tuning as tuning
from .label_runs import Runs, flattened
from .members import members


def tally(out: Any, x: NDArray[Any], labels: Any, index: Any, edges: Any, p: Tally) -> None:
    runs = Runs(x.shape, labels, index, p.choice, by_line=p.statistic in (Statistic.CENTRE, Statistic.BOX))
    if p.statistic is Statistic.COUNT:
        found = runs.gathered(kernels.counts, 1, np.int64)[:, 0]
    elif p.statistic is Statistic.BOX:
        found = np.max(runs.tables(kernels.boxes, 2 * x.ndim, np.int64, shape=x.shape), axis=0)
        found = found.reshape(-1, x.ndim, 2)
        found[..., 0] = x.shape - found[..., 0]
    elif p.statistic is Statistic.EXTREMES:
        return _fill_extremes(out, x, runs, p)
    elif p.statistic is Statistic.MEDIAN:
        found = _medians(_readable(x), runs, p)
    else:
        with np.errstate(all="ignore"):
            found = _accumulated(x, runs, edges, p)
    out[...] = found[runs.slot_of_entry]


def _readable(x: NDArray[Any]) -> NDArray[Any]:
    flat = flattened(x)
    if x.size >= tuning.LEAST_TYPED_PIXELS or x.itemsize == 8:
        return flat
    return flat.astype(np.float64 if x.dtype.kind == "f" else np.int64)


def _accumulated(x: NDArray[Any], runs: Runs, edges: Any, p: Tally) -> NDArray[Any]:
    values = _readable(x)
    source = values.ctypes.data, values.dtype.type(0)
    if p.statistic is Statistic.HISTOGRAM:
        return runs.gathered(kernels.bins, p.bins + 1, np.int64, *source, np.array(edges))
    if p.statistic is Statistic.CENTRE:
        moments = runs.gathered(kernels.moments, x.ndim + 1, np.float64, *source, shape=x.shape)
        return moments[:, :-1] / moments[:, -1:]
    if values.dtype.kind == "f":
        count, total = runs.gathered(kernels.sums, 2, np.float64, *source).T
    else:
        count, low, high = runs.gathered(kernels.integer_sums, 3, np.int64, *source).T
        if p.dtype.kind != "f":
            return (low + (high << 32)).view(p.dtype)
        total = high * 2.0**32 + low
    if p.statistic is Statistic.VARIANCE:
        total = runs.gathered(kernels.deviations, 1, np.float64, *source, total / count)[:, 0]
    return total if p.statistic is Statistic.SUM else total / count


def _fill_extremes(out: tuple[NDArray[Any], ...], x: NDArray[Any], runs: Runs, p: Tally) -> None:
    values = _readable(x)
    if p.choice.rule is Rule.EVERYTHING and p.spreads_nan and x.size:  # NumPy's search is vectorised
        if not p.with_places:
            out[0][:, 0], out[1][0] = [values.min() if end == LEAST else values.max() for end in p.ends], True
            return
        pixels = np.array([[values.argmin() if end == LEAST else values.argmax()] for end in p.ends])
    else:
        arguments = values.ctypes.data, values.dtype.type(0), p.spreads_nan
        table, *later = runs.tables(kernels.extremes, 2, np.int64, *arguments)
        for each in later:  # their winners compete as runs of one pixel
            slots, ends = each.nonzero()
            kernels.extremes(
                table, np.stack([each[slots, ends] - 1, each[slots, ends], slots], 1), *arguments
            )
        pixels = table[runs.slot_of_entry].T[list(p.ends)] - 1
    found = out[1][...] = pixels[0] >= 0
    out[0][...] = 0
    out[0][:, found] = values[pixels[:, found]]
    if p.with_places and x.ndim:
        shape = np.maximum(x.shape, 1)
        out[2][...] = np.stack(np.unravel_index(np.maximum(pixels, 0), shape), axis=-1)


def _medians(values: NDArray[Any], runs: Runs, p: Tally) -> NDArray[np.float64]:
    is_whole = p.choice.rule is Rule.EVERYTHING
    starts, pixels = (np.array([0, values.size]), None) if is_whole else members(runs, values.shape)
    medians = np.empty(runs.slots)

    def select(first: int, stop: int) -> None:
        grouped = values.copy() if pixels is None else values.take(pixels[0, starts[first] : starts[stop]])
        own = starts[first : stop + 1] - starts[first]
        for group in np.flatnonzero(np.diff(own) >= tuning.LEAST_PARTITIONED):
            large = grouped[own[group] : own[group + 1]]
            large.partition((len(large) - 1) // 2)
        kernels.medians(medians[first:stop], grouped, own, tuning.LEAST_PARTITIONED, p.spreads_nan)

    pool.over_range(select, runs.slots, pool.threads_for(int(starts[-1]) * tuning.MULTIPLIES_PER_SELECTED))
    return medians
