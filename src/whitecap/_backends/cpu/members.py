"""Lists the pixels of each label: a counting sort of runs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.tallies import Choice, Rule
from . import tally_kernels
from .compiler import kernel
from .label_runs import Runs, enter_line


def members(runs: Runs, shape: Shape) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Where each slot's pixels start and the last ones stop, and their coordinates, a row for each axis.

    A slot's pixels are in C order. No run may leave its line of `shape`.
    """
    counts = np.hstack(runs.tables(tally_kernels.counts, 1, np.int64))
    stops = counts.cumsum().reshape(counts.shape)
    starts, cursors = np.append(0, stops[:, -1]), (stops - counts).T.copy()
    coordinates = np.empty((len(shape), starts[-1]), np.int64)

    def scatter(part: int, blocks: Iterator[Any]) -> None:
        for block in blocks:
            _scatter(coordinates, cursors[part], block, np.array(shape), np.array(shape))

    runs.over_parts(scatter, 1)
    return starts, coordinates


def members_of_entries(labels: NDArray[Any], entries: NDArray[Any]) -> tuple[NDArray[np.int64], ...]:
    """Where the pixels of each entry of an index start and stop, and the pixels' flat indices."""
    runs = Runs(labels.shape, labels, entries, Choice(Rule.LISTED, len(entries)))
    starts, (pixels,) = members(runs, (labels.size,))
    return starts[:-1][runs.slot_of_entry], starts[1:][runs.slot_of_entry], pixels


def members_by_value(x: NDArray[Any], ignored: int | None) -> tuple[NDArray[Any], list[int], NDArray[Any]]:
    """The integers in x but for `ignored`, where each but the first starts, and the coordinates."""
    low, high = int(x.min()), int(x.max())
    is_dense = high - low < Runs.table_limit(x.size) // 4
    values = np.arange(high - low + 1).astype(x.dtype) + x.dtype.type(low) if is_dense else np.unique(x)
    values = values if ignored is None else values[values != ignored]
    runs = Runs(x.shape, x, values, Choice(Rule.LISTED, len(values)), by_line=True)
    starts, coordinates = members(runs, x.shape)
    occurring = np.flatnonzero(np.diff(starts))
    return values[occurring], starts[occurring[1:]].tolist(), coordinates


@kernel
def _scatter(coordinates: Any, cursors: Any, runs: Any, shape: Any, at: Any) -> None:
    last, line = len(shape) - 1, -shape[-1]
    for run in range(len(runs)):
        start, stop, slot = runs[run, 0], runs[run, 1], runs[run, 2]
        if start - line >= shape[last]:
            line = enter_line(at, shape, start)
        place = np.uint64(cursors[slot])
        cursors[slot] += stop - start
        while start < stop:
            for axis in range(last):
                coordinates[axis, place] = at[axis]
            coordinates[last, place] = start - line
            start, place = start + 1, place + np.uint64(1)
