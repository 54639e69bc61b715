"""Plans the kernel for windows of any shape, and writes its program."""

import itertools

import numpy as np
from numpy.typing import NDArray

from ..._core.extremes import Extremum, Frame, Patch, patches_of
from ..._core.integers import round_up
from ..._core.memo import frozen
from . import extremum_tuning as tuning
from .extremum_tiles import Tiled, cell_bytes, grid_of, instance_of, resident
from .runtime import Launch, Limits
from .signal import words

_DOUBLING_BATCH = 8  # rows, in extremum_patches.cu


def in_patches(frame: Frame, params: Extremum, limits: Limits) -> Tiled:
    cell, channels = cell_bytes(params), frame.channels
    rows = tuning.PATCH_COLUMN_BYTES // cell
    fitting = limits.shared_bytes // (tuning.WIDTHS[-1] * cell) - rows - _DOUBLING_BATCH
    most = min(tuning.MOST_PATCH_ROWS, fitting), tuning.MOST_PATCH_HALO // channels + 1
    patches = patches_of(frame, params, most, tuning.LEVEL_COST)
    margin, reach = np.max([np.ptp(_corners(patch), axis=0) for patch in patches], axis=0).tolist()
    grid = grid_of(frame, params, rows, {each: each - reach * channels for each in tuning.WIDTHS})

    program = list(itertools.chain(*reversed(grid.outer)))
    for patch in patches:
        (top, left), (bottom, _) = _corners(patch).tolist()
        level, row, column = patch.lookups.T
        plane = patch.plane + (0,) * (len(grid.outer) - len(frame.outer))
        program += [*reversed(plane), top - frame.down.centre, (left - frame.along.centre) * channels]
        program += [bottom - top + 1, int(level[-1]) + 1]
        lookups = np.stack([(row - top) * grid.threads + (column - left) * channels, patch.heights], axis=1)
        for each in range(level[-1] + 1):
            program += [int((level == each).sum()), *lookups[level == each].ravel().tolist()]

    types = [params.number, np.dtype(np.float64) if params.in_doubles else params.number]
    arguments = (
        params.greatest,
        params.heights is None,
        rows,
        grid.threads,
        resident(grid.threads, tuning.PATCH_REGISTERS),
    )
    instance = instance_of("extremum_patches.cu", "patches", types, *arguments)
    shared_bytes = (round_up(rows + margin, _DOUBLING_BATCH) + 1) * grid.threads * cell
    first_height = bytes(8) if params.heights is None else params.heights[:8]
    fields = words(len(grid.outer), len(patches)) + first_height + grid.fields
    return Tiled(
        Launch(instance, grid.blocks, grid.threads, shared_bytes), fields, frozen(np.array(program, np.int64))
    )


def _corners(patch: Patch) -> NDArray[np.int64]:
    """The first and the last row and column that it covers."""
    level, row, column = patch.lookups.T
    return np.array([[row.min(), column.min()], [row.max(), (column + (1 << level)).max() - 1]])
