"""Launches the sliding minimum or maximum on the GPU."""

import functools
import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, Shape
from ..._core.extremes import Axis, Extremum, Frame, Patch, axes_of, box_passes, frame_of, patches_of
from ..._core.integers import ceil_div, even_share, power_of_two, round_up
from ..._core.memo import frozen
from . import extremum_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch, Limits
from .signal import cpp_type, words

_DOUBLING_BATCH = 8  # rows, in extremum_patches.cu
_WORD_BATCH = 12  # rows, in extremum_words.cu
_SECTOR = 8  # samples; tiles start on multiples of it


class _Tiled(NamedTuple):
    launch: Launch
    fields: bytes  # of its job, after the pointers
    program: NDArray[Any] | None = None

    def run(self, x: Array, out: Array) -> None:
        program = [] if self.program is None else [runtime.compact(self.program)]
        runtime.launch(self.launch, words(*map(runtime.address, (x, out, *program))) + self.fields)


class _Long(NamedTuple):
    coarse_shape: Shape
    coarsen: _Tiled
    middle: "_Tiled | _Long | None"
    finish: _Tiled

    def run(self, x: Array, out: Array) -> None:
        coarse = runtime.empty(self.coarse_shape, out.dtype)
        source = runtime.address(x)
        runtime.launch(self.coarsen.launch, words(source, 0, runtime.address(coarse)) + self.coarsen.fields)
        if self.middle is not None:
            groups, coarse = coarse, runtime.empty(self.coarse_shape, out.dtype)
            self.middle.run(groups, coarse)
        pointers = words(source, runtime.address(coarse), runtime.address(out))
        runtime.launch(self.finish.launch, pointers + self.finish.fields)


def extremum(out: Array, x: Array, params: Extremum) -> None:
    passes = _plan(x.shape, params, runtime.limits())
    targets = out, runtime.empty(out.shape, out.dtype) if len(passes) > 1 else None
    x = runtime.compact(x)
    for number, each in enumerate(passes, 1):
        target = targets[(len(passes) - number) % 2]
        each.run(x, target)
        x = target


@functools.lru_cache(maxsize=256)
def _plan(shape: Shape, params: Extremum, limits: Limits) -> list[_Tiled | _Long]:
    axes = axes_of(shape, params)
    is_small = (
        math.prod(shape) <= tuning.MOST_SMALL_SIZE
        and params.window.population <= tuning.MOST_SMALL_POPULATION
    )
    if is_small or not params.is_box:
        return [_in_patches(frame_of(axes), params, limits)]
    frames = box_passes(axes, lambda frame: _box(frame, params, limits) is not None)
    return [_pass(frame, params, limits) for frame in frames]


def _pass(frame: Frame, params: Extremum, limits: Limits) -> _Tiled | _Long:
    found = _box(frame, params, limits)
    if found is not None:
        return found
    if frame.along.extent == 1:
        return _long(frame.planes, frame.down, frame.width, params, limits)
    if frame.along.extent > 2 * tuning.LONG_GROUP:
        return _long(frame.planes * frame.down.length, frame.along, frame.channels, params, limits)
    # Too many channels for a tile's width: they become the rows.
    return _pass(Frame((*frame.outer, frame.down), frame.along, Axis(frame.channels), 1), params, limits)


def _cell_bytes(params: Extremum) -> int:
    return max(params.dtype.itemsize, 4)


def _resident(threads: int, registers: int) -> int:
    return 65536 // (registers * threads)


def _runs(frame: Frame, rows: int) -> list[int]:
    """The most neighbouring windows that can share a middle, down and along."""
    return [
        min(power_of_two(each.extent + 1), rows) if each.extent > 1 else 1
        for each in (frame.down, frame.along)
    ]


def _box(frame: Frame, params: Extremum, limits: Limits) -> _Tiled | None:
    return _box_in_words(frame, params, limits) or _box_in_cells(frame, params, limits)


def _box_in_words(frame: Frame, params: Extremum, limits: Limits) -> _Tiled | None:
    size, rows, channels = params.dtype.itemsize, tuning.WORD_ROWS, frame.channels
    if size > 2 or frame.down.length < rows or frame.width < tuning.LEAST_WORD_WIDTH:
        return None
    if frame.down.extent > tuning.MOST_WORD_EXTENT or frame.halo > tuning.MOST_WORD_HALO:
        return None
    side, staged = 4 // size, round_up(rows + frame.down.extent - 1, _WORD_BATCH)

    def shared_bytes(threads: int) -> int:
        return 8 * staged + 4 * max(staged * threads, rows * (threads + 1 + channels) + frame.halo)

    choices = {
        threads: min(side * threads - frame.halo, side * threads // (rows * channels) * (rows - 1) * channels)
        for threads in tuning.WORD_WIDTHS
        if shared_bytes(threads) <= limits.shared_bytes
    }
    if max(choices.values(), default=0) < max(frame.halo // 2, _SECTOR):
        return None
    grid = _grid(frame, params, rows, choices, 1, limits)
    arguments = rows, *_runs(frame, rows), grid.threads, _resident(grid.threads, tuning.WORD_REGISTERS[size])
    instance = Instance("extremum_words.cu", _expression("box_in_words", [np.dtype(f"u{size}")], *arguments))
    flip = (params.number.kind == "i") << 8 * size - 1 ^ (0 if params.greatest else 256**size - 1)
    fields = grid.fields + flip.to_bytes(size, "little") * (8 // size)
    return _Tiled(Launch(instance, grid.blocks, grid.threads, shared_bytes(grid.threads)), fields)


def _box_in_cells(frame: Frame, params: Extremum, limits: Limits) -> _Tiled | None:
    if frame.down.extent > tuning.MOST_BOX_EXTENT or frame.halo > tuning.MOST_BOX_HALO:
        return None
    cell, channels = _cell_bytes(params), frame.channels
    rows = tuning.BOX_COLUMN_BYTES // cell

    def shared_bytes(threads: int) -> int:
        return ((rows + frame.down.extent - 1) * (threads + 1) + frame.halo) * cell

    choices = {
        threads: min(threads - frame.halo, threads // (rows * channels) * rows * channels)
        for threads in tuning.WIDTHS
        if shared_bytes(threads) <= limits.shared_bytes
    }
    if max(choices.values(), default=0) < max(frame.halo // 2, _SECTOR):
        return None
    grid = _grid(frame, params, rows, choices, tuning.MOST_TURNS, limits)
    arguments = rows, *_runs(frame, rows), grid.threads, _resident(grid.threads, tuning.BOX_REGISTERS)
    instance = Instance("extremum_box.cu", _expression("box", [params.number], params.greatest, *arguments))
    return _Tiled(Launch(instance, grid.blocks, grid.threads, shared_bytes(grid.threads)), grid.fields)


def _expression(name: str, types: list[Any], *arguments: int) -> str:
    return f"{name}<{', '.join([*map(cpp_type, types), *(str(each).lower() for each in arguments)])}>"


class _Grid(NamedTuple):
    threads: int
    blocks: int
    fields: bytes  # the struct `Tiles`
    outer: tuple[Axis, ...]


def _grid(
    frame: Frame, params: Extremum, rows: int, choices: dict[int, int], most_turns: int, limits: Limits
) -> _Grid:
    """The cheapest of the `choices`, which say how many columns a tile of each width can keep."""
    folds = frame.down.extent == 1 and frame.down.length < rows
    if folds:
        frame = frame._replace(outer=(*frame.outer, frame.down), down=Axis(1))
    kept = {
        threads: most if most >= frame.width else most // _SECTOR * _SECTOR
        for threads, most in choices.items()
    }

    def cost(threads: int) -> float:
        return ceil_div(frame.width, kept[threads] * (rows if folds else 1)) * (threads + tuning.TILE_COST)

    threads = min((each for each in kept if kept[each] > 0), key=cost)
    useful = kept[threads]
    strips = ceil_div(frame.width, useful)
    height, across = (strips, 1) if folds else (frame.down.length, strips)
    tiles_down = ceil_div(height, rows)
    spare = frame.planes * across * tiles_down // (tuning.LEAST_BLOCKS * limits.processors)
    turns = even_share(tiles_down, max(1, min(spare, most_turns)))
    bands = ceil_div(tiles_down, turns)
    sizes = frame.channels, frame.width, height, useful * folds, useful, across, bands, turns * rows
    fields = words(*frame.down, *frame.along, *sizes) + params.fill.ljust(8, b"\0")
    return _Grid(threads, frame.planes * bands * across, fields, frame.outer)


def _long(outer: int, axis: Axis, inner: int, params: Extremum, limits: Limits) -> _Long:
    group, threads = tuning.LONG_GROUP, tuning.LONG_THREADS
    # Coarse groups overlap by the remainder, so that a whole number of them makes up the middle.
    middle, remainder = divmod(axis.extent - group - 1, group)
    own_groups, abreast = ceil_div(axis.length, group), even_share(inner, threads)
    groups, across = own_groups + middle, ceil_div(inner, abreast)
    by_itself = middle <= tuning.MOST_MIDDLE

    def stage(coarse: bool, count: int, far: int) -> _Tiled:
        tiles = ceil_div(count, threads // abreast)
        expression = _expression("long_window", [params.number], params.greatest, coarse, group, threads)
        shared_bytes = 2 * (group + 1) * threads * _cell_bytes(params)
        launch = Launch(
            Instance("extremum_long.cu", expression), outer * tiles * across, threads, shared_bytes
        )
        fields = words(*axis, inner, abreast, across, tiles, groups, far, middle if by_itself else 1)
        return _Tiled(launch, fields + params.fill.ljust(8, b"\0"))

    shorter = (
        None
        if by_itself
        else _pass(frame_of([Axis(outer), Axis(groups, middle), Axis(inner)]), params, limits)
    )
    return _Long(
        (outer, groups, inner),
        stage(True, groups, remainder),
        shorter,
        stage(False, own_groups, axis.extent - 1),
    )


def _in_patches(frame: Frame, params: Extremum, limits: Limits) -> _Tiled:
    cell, channels = _cell_bytes(params), frame.channels
    rows = tuning.PATCH_COLUMN_BYTES // cell
    fitting = limits.shared_bytes // (tuning.WIDTHS[-1] * cell) - rows - _DOUBLING_BATCH
    most = min(tuning.MOST_PATCH_ROWS, fitting), tuning.MOST_PATCH_HALO // channels + 1
    patches = patches_of(frame, params, most, tuning.LEVEL_COST)
    margin, reach = np.max([np.ptp(_corners(patch), axis=0) for patch in patches], axis=0).tolist()
    grid = _grid(frame, params, rows, {each: each - reach * channels for each in tuning.WIDTHS}, 1, limits)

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
        _resident(grid.threads, tuning.PATCH_REGISTERS),
    )
    instance = Instance("extremum_patches.cu", _expression("patches", types, *arguments))
    shared_bytes = (round_up(rows + margin, _DOUBLING_BATCH) + 1) * grid.threads * cell
    first_height = bytes(8) if params.heights is None else params.heights[:8]
    fields = words(len(grid.outer), len(patches)) + first_height + grid.fields
    return _Tiled(
        Launch(instance, grid.blocks, grid.threads, shared_bytes), fields, frozen(np.array(program, np.int64))
    )


def _corners(patch: Patch) -> NDArray[np.int64]:
    """The first and the last row and column that it covers."""
    level, row, column = patch.lookups.T
    return np.array([[row.min(), column.min()], [row.max(), (column + (1 << level)).max() - 1]])
