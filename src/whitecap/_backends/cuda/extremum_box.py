"""Plans the kernels that take a box over a plane in one pass."""

import numpy as np

from ..._core.extremes import Extremum, Frame
from ..._core.integers import power_of_two, round_up
from . import extremum_tuning as tuning
from .extremum_tiles import SECTOR, Tiled, cell_bytes, grid_of, instance_of, resident
from .runtime import Launch, Limits

_WORD_BATCH = 12  # rows, in extremum_words.cu


def box(frame: Frame, params: Extremum, limits: Limits) -> Tiled | None:
    """None if the box is too large for a tile."""
    return _box_in_words(frame, params, limits) or _box_in_cells(frame, params, limits)


def _box_in_words(frame: Frame, params: Extremum, limits: Limits) -> Tiled | None:
    size, rows, channels = params.dtype.itemsize, tuning.BOX_ROWS, frame.channels
    if size > 2 or frame.down.length < rows or frame.width < tuning.LEAST_WORD_WIDTH:
        return None
    if frame.down.extent > tuning.MOST_BOX_EXTENT[size] or frame.halo > tuning.MOST_WORD_HALO:
        return None
    side, staged = 4 // size, round_up(rows + frame.down.extent - 1, _WORD_BATCH)

    def shared_bytes(threads: int) -> int:
        return 8 * staged + 4 * max(staged * threads, rows * (threads + 1 + channels) + frame.halo)

    choices = {
        threads: min(side * threads - frame.halo, side * threads // (rows * channels) * (rows - 1) * channels)
        for threads in tuning.WORD_WIDTHS
        if shared_bytes(threads) <= limits.shared_bytes
    }
    if max(choices.values(), default=0) < max(frame.halo // 2, SECTOR):
        return None
    grid = grid_of(frame, params, rows, choices)
    arguments = rows, *_runs(frame, rows), grid.threads, resident(grid.threads, tuning.WORD_REGISTERS[size])
    instance = instance_of("extremum_words.cu", "box_in_words", [np.dtype(f"u{size}")], *arguments)
    flip = (params.number.kind == "i") << 8 * size - 1 ^ (0 if params.greatest else 256**size - 1)
    fields = grid.fields + flip.to_bytes(size, "little") * (8 // size)
    return Tiled(Launch(instance, grid.blocks, grid.threads, shared_bytes(grid.threads)), fields)


def _box_in_cells(frame: Frame, params: Extremum, limits: Limits) -> Tiled | None:
    cell, channels, rows = cell_bytes(params), frame.channels, tuning.BOX_ROWS
    if frame.down.extent > tuning.MOST_BOX_EXTENT[cell] or frame.halo > tuning.MOST_BOX_HALO:
        return None
    if frame.down.extent > 1:  # a thin volume, or colours
        rows = min(rows, max(power_of_two(2 * frame.down.length - 1), tuning.LEAST_BOX_ROWS))
    widest = max(tuning.USUAL_BOX_WIDTH[cell], tuning.HALOS_IN_WIDTH * frame.halo)

    def shared_bytes(threads: int) -> int:
        return ((rows + frame.down.extent - 1) * (threads + 1) + frame.halo) * cell

    choices = {
        threads: min(threads - frame.halo, threads // (rows * channels) * rows * channels)
        for threads in tuning.WIDTHS
        if threads <= widest and shared_bytes(threads) <= limits.shared_bytes
    }
    if max(choices.values(), default=0) < max(frame.halo // 2, SECTOR):
        return None
    grid = grid_of(frame, params, rows, choices)
    arguments = (
        rows,
        *_runs(frame, rows),
        grid.threads,
        resident(grid.threads, tuning.BOX_REGISTERS[params.dtype.itemsize]),
    )
    instance = instance_of("extremum_box.cu", "box", [params.number], params.greatest, *arguments)
    return Tiled(Launch(instance, grid.blocks, grid.threads, shared_bytes(grid.threads)), grid.fields)


def _runs(frame: Frame, rows: int) -> list[int]:
    """The most neighbouring windows that can share a middle, down and along."""
    return [
        min(power_of_two(each.extent + 1), rows) if each.extent > 1 else 1
        for each in (frame.down, frame.along)
    ]
