"""Launches `separable` on the GPU, stage by stage, with the tiles that `separable_tuning` picks."""

import functools
import math
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.boundary import Boundary
from ..._core.integers import ceil_div, round_up
from ..._core.memo import frozen
from ..._core.precision import DOUBLE
from ..._core.separable import LineFilter, Separable, Stage, stages_of
from . import runtime
from . import separable_tuning as tuning
from .compiler import Instance
from .runtime import Launch, Limits
from .separable_tuning import Tile
from .separable_volume_tuning import volume_tile
from .signal import cpp_type, words

_pack_addresses = struct.Struct("=3Q").pack
_LONGEST_STEP = 2**32  # in bytes, between the rows of a tile


class _Step(NamedTuple):
    stage: Stage
    launch: Launch
    fields: bytes  # of the job, after the addresses
    weights: NDArray[Any] | None = None  # for the job's table
    blocks: "tuple[int, _Step] | None" = None  # or the size of a table of sums, and what fills it
    needs_extremes: bool = False


def separable(out: Array, x: Array, p: Separable) -> None:
    limits = runtime.limits()
    steps = _plan(x.shape, x.strides, x.dtype, p, limits) if runtime.is_aligned(x) else None
    if steps is None:
        x, steps = runtime.compact(x), _plan(x.shape, None, x.dtype, p, limits)
    arrays = [x, out]
    for step in steps or ():
        while step.stage.target >= len(arrays):
            arrays.append(runtime.empty(out.shape, out.dtype))
        source, table, fields = arrays[step.stage.source], None, step.fields
        if step.weights is not None:
            table = runtime.compact(step.weights)
        elif step.blocks:
            table = runtime.empty((step.blocks[0],), DOUBLE)
        addresses = _pack_addresses(
            runtime.address(source),
            runtime.address(arrays[step.stage.target]),
            0 if table is None else runtime.address(table),
        )
        if step.blocks:
            runtime.launch(step.blocks[1].launch, addresses + step.blocks[1].fields)
        if step.needs_extremes:
            extremes = source.min(keepdims=True), source.max(keepdims=True)
            fields = fields[:-16] + words(*map(runtime.address, extremes))
        runtime.launch(step.launch, addresses + fields)


@functools.lru_cache(maxsize=512)
def _plan(
    shape: Shape, strides: Shape | None, dtype: DType, p: Separable, limits: Limits
) -> list[_Step] | None:
    """None if the input must be made compact first."""

    def can_fuse(stage: Stage) -> bool:
        tile_for = tuning.plane_tile if len(stage.filters) == 2 else volume_tile
        return _has_short_rows(stage) and tile_for(stage, limits) is not None

    plan = []
    for stage in stages_of(shape, dtype, p, can_fuse):
        steps = stage.steps(shape, strides, dtype)
        if steps is None or (strides and not _can_step(stage, steps)):
            return None
        layout = words(*stage.extents, *steps) + struct.pack("=2d", stage.fill.real, stage.fill.imag)
        limit = stage.running_from
        if len(stage.filters) == 3:
            plan.append(_in_volumes(stage, layout, limits))
        elif limit > 0:
            plan.append(_in_tiles(stage, layout, limits) or _directly(stage, layout))
        if limit < math.inf:
            lines = stage.extents[0] * stage.extents[3]
            running = _general("running", lines, tuning.RUNNING_THREADS, stage, layout, limit=limit)
            plan.append(running._replace(needs_extremes=limit > 0))
    return plan


def _has_short_rows(stage: Stage) -> bool:
    return math.prod(stage.extents[2:]) * max(stage.stored.itemsize, stage.out.itemsize) < _LONGEST_STEP


def _can_step(stage: Stage, steps: Shape) -> bool:
    """Whether the kernels' offsets of 32 bits reach as far as they must."""
    if len(stage.filters) == 3:
        return (
            sum(abs(step) * n for step, n in zip(steps[2:], stage.extents[2:], strict=True)) < _LONGEST_STEP
        )
    return 0 <= steps[1] < _LONGEST_STEP or not _has_short_rows(stage)


def _in_volumes(stage: Stage, layout: bytes, limits: Limits) -> _Step:
    tile = volume_tile(stage, limits)
    assert tile is not None
    fills = any(line.boundary is Boundary.CONSTANT for line in stage.filters)
    arguments = stage.merge, *_filter_types(stage), *tile.shape, int(fills), tile.blocks
    instance = Instance("separable_volume.cu", f"separable_volume<{', '.join(map(str, arguments))}>")
    launch = Launch(instance, tile.grid, tile.threads, tile.shared_bytes)
    return _Step(stage, launch, layout + _filter_fields(stage) + words(*tile.fields))


def _in_tiles(stage: Stage, layout: bytes, limits: Limits) -> _Step | None:
    (_, rows, _, channels), line = stage.extents, stage.filters[0]
    if tuning.is_small(stage) or not _has_short_rows(stage):
        return None
    is_long = not tuning.held_size(line)
    has_blocks = False
    tile: Tile | None
    if len(stage.filters) == 2:
        tile = tuning.plane_tile(stage, limits)
        file, kernel, extra = "plane", "plane", [channels]
    elif channels >= tuning.LEAST_LINES_DOWN or rows < tuning.LEAST_ROWS_ALONG:
        tile, has_blocks = (
            tuning.down_tile(stage, limits),
            not line.packed_weights and line.size >= tuning.LEAST_BOX_IN_BLOCKS,
        )
        file, kernel, extra = "lines", "down", [int(has_blocks)]
    else:
        tile = tuning.along_tile(stage, limits)
        file, kernel, extra = "lines", "along", []
    if tile is None or (kernel != "along" and rows >= 2**31):
        return None
    out, filters = cpp_type(stage.out), _filter_types(stage)
    threads = tuning.along_threads(stage) if kernel == "along" else tile.threads
    arguments = cpp_type(stage.stored), out, stage.merge, *filters, *tile.shape, *extra, threads, tile.blocks
    instance = Instance(f"separable_{file}.cu", f"separable_{kernel}<{', '.join(map(str, arguments))}>")
    fields = layout + _filter_fields(stage) + words(*tile.fields)
    weights = frozen(line.factors(stage.real)) if is_long and line.packed_weights else None
    launch = Launch(instance, tile.grid, tile.threads, tile.shared_bytes)
    return _Step(
        stage, launch, fields, weights, _block_sums(stage, layout, *tile.shape) if has_blocks else None
    )


def _filter_types(stage: Stage) -> list[str]:
    types = f"{cpp_type(stage.real)}, {cpp_type(stage.out)}"
    return [
        f"LineFilter<{types}, {stage.form(each).name}, {tuning.held_size(each)}>" for each in stage.filters
    ]


def _filter_fields(stage: Stage) -> bytes:
    return b"".join(_window(each) + _held(each, stage) for each in stage.filters)


def _window(line: LineFilter) -> bytes:
    return words(line.size, line.centre, line.boundary)


def _held(line: LineFilter, stage: Stage) -> bytes:
    """The numbers that a `LineFilter` holds."""
    count = tuning.held_size(line) if line.packed_weights else 2
    held = line.factors(stage.real)[:count]
    return np.pad(held, (0, round_up(max(count, 2), 2) - count)).tobytes()


def _directly(stage: Stage, layout: bytes) -> _Step:
    (line,) = stage.filters
    block = (
        math.isqrt(line.size) if not line.packed_weights and line.size >= tuning.LEAST_BOX_IN_BLOCKS else 0
    )
    step = _general("direct", math.prod(stage.extents), tuning.DIRECT_THREADS, stage, layout, block)
    if line.packed_weights:
        return step._replace(weights=line.weights)
    return step._replace(blocks=_block_sums(stage, layout, block) if block else None)


def _block_sums(stage: Stage, layout: bytes, block: int) -> tuple[int, _Step]:
    planes, rows, _, channels = stage.extents
    count = planes * channels * ceil_div(rows + stage.filters[0].size, block)
    return count, _general("blocks", count, tuning.DIRECT_THREADS, stage, layout, block)


def _general(
    kernel: str, count: int, threads: int, stage: Stage, layout: bytes, block: int = 0, limit: float = 0
) -> _Step:
    """`count` threads of a kernel in separable_direct.cu."""
    (line,) = stage.filters
    codes = (each.itemsize * {"u": 1, "i": -1, "f": 16}[each.kind] for each in (stage.stored, stage.out))
    fields = layout + _window(line) + words(stage.form(line), *codes, stage.merge, block)
    launch = Launch(Instance("separable_direct.cu", f"separable_{kernel}"), ceil_div(count, threads), threads)
    return _Step(stage, launch, fields + struct.pack("=d2Q", limit, 0, 0))
