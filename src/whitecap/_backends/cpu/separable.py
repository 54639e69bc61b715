"""Plans and runs `separable` on the CPU, stage by stage."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType, Shape
from ..._core.boundary import Boundary
from ..._core.integers import ceil_div, even_share, round_up
from ..._core.precision import DOUBLE, type_code
from ..._core.separable import Form, LineFilter, Separable, Stage, stages_of
from . import pool
from . import separable_tuning as tuning
from .lines import address_of
from .row_sums import STRIP_BYTES, TOTAL
from .separable_kernels import JOB, SUM, in_tiles, running_means
from .tuning import MULTIPLIES_PER_MOVE, RUNS_PER_THREAD, VECTOR_BYTES

_NO_FILTER = LineFilter(0, 1, 0, Boundary.EDGE)


class _Step(NamedTuple):
    stage: Stage
    like: Any
    job: NDArray[Any]
    sums: NDArray[Any]
    tiles: int
    threads: int
    buffer_bytes: int
    running_from: float
    steps: Shape
    tables: list[NDArray[Any]]  # whose addresses the job and the sums hold


def separable(out: NDArray[Any], x: NDArray[Any], p: Separable) -> None:
    plan = _plan(x.shape, x.strides, x.dtype, p)
    if plan is None:
        x, plan = np.ascontiguousarray(x), _plan(x.shape, None, x.dtype, p)
    arrays = [x, out]
    for step in plan or ():
        while step.stage.target >= len(arrays):
            arrays.append(np.empty_like(out))
        source, target, limit = arrays[step.stage.source], arrays[step.stage.target], step.running_from
        if limit == math.inf or (limit > 0 and -limit < source.min() and source.max() < limit):
            pool.over_range(functools.partial(_run_tiles, step, source, target), step.tiles, step.threads)
        else:
            planes, _, _, channels = step.stage.extents
            pool.over_range(
                functools.partial(_run_lines, step, source, target), planes * channels, step.threads
            )


def _run_tiles(step: _Step, x: NDArray[Any], y: NDArray[Any], first: int, stop: int) -> None:
    buffers = np.zeros(step.buffer_bytes + VECTOR_BYTES, np.uint8)
    aligned = round_up(address_of(buffers), VECTOR_BYTES)
    in_tiles(step.job, step.sums, address_of(x), address_of(y), step.like, aligned, first, stop)


def _run_lines(step: _Step, x: NDArray[Any], y: NDArray[Any], first: int, stop: int) -> None:
    (_, rows, _, channels), (box,), steps = step.stage.extents, step.stage.filters, step.steps
    job, line = step.job.copy(), np.empty(rows + box.size)
    _set(
        job,
        rows=rows,
        columns=channels,
        plane_step=steps[0],
        row_step=steps[1],
        step=steps[3],
        **_window("down", box),
    )
    running_means(job, address_of(x), address_of(y), address_of(line), first, stop)


def _set(job: NDArray[Any], **fields: Any) -> None:
    for name, value in fields.items():
        job[name] = value


def _window(name: str, line: LineFilter) -> dict[str, int]:
    return {f"{name}_size": line.size, f"{name}_centre": line.centre, f"{name}_boundary": line.boundary}


@functools.lru_cache(maxsize=512)
def _plan(shape: Shape, strides: Shape | None, dtype: DType, p: Separable) -> list[_Step] | None:
    """None if the input must be made compact first."""
    plan = []
    for stage in stages_of(shape, dtype, p, _can_fuse):
        steps = stage.steps(shape, strides, dtype)
        step = steps and _step(stage, steps)
        if not step:
            return None
        plan.append(step)
    return plan


def _can_fuse(stage: Stage) -> bool:
    (_, _, columns, channels), (down, along) = stage.extents, stage.filters
    pixel = channels * stage.real.itemsize
    narrowest = min(columns, tuning.HALOS_PER_TILE * along.size) + along.size
    return pixel < tuning.LEAST_BYTES_DOWN and down.size * narrowest * pixel <= 2 * tuning.RING_BYTES


def _step(stage: Stage, steps: Shape) -> _Step | None:
    (planes, rows, columns, channels), (plane_step, row_step, column_step, step) = stage.extents, steps
    if len(stage.filters) == 2:
        down, along = stage.filters
    elif channels * stage.real.itemsize >= tuning.LEAST_BYTES_DOWN:
        down, along, columns, channels, column_step = stage.filters[0], _NO_FILTER, channels, 1, step
    else:
        down, along, planes, rows, columns = _NO_FILTER, stage.filters[0], 1, planes, rows
        row_step, column_step = plane_step, row_step
    if channels > 1 and columns > 1 and column_step != channels * step:
        return None
    in_groups = not down.packed_weights and down.size > tuning.MOST_DIRECT_BOX
    real = DOUBLE if in_groups and down.size > tuning.MOST_SINGLE_BOX else stage.real
    pixel = channels * real.itemsize
    batch = 1 if in_groups or down is _NO_FILTER else min(tuning.BATCH, rows)
    slots = 0 if down is _NO_FILTER else down.size + batch - 1

    products = sum(line.size if line.packed_weights else tuning.MOST_DIRECT_BOX for line in stage.filters)
    threads = pool.threads_for(
        math.prod(stage.extents) * (products + MULTIPLIES_PER_MOVE) * real.itemsize // 4
    )
    most = (
        min(max(tuning.RING_BYTES // (slots + batch), tuning.NARROWEST_BYTES), tuning.WIDEST_BYTES) // pixel
    )
    width = round_up(even_share(columns, max(most, tuning.HALOS_PER_TILE * along.size)), 16)
    across = ceil_div(columns, width)
    bands = ceil_div(threads * RUNS_PER_THREAD, planes * across) if threads > 1 else 1
    height = even_share(rows, max(ceil_div(rows, bands), tuning.HALOS_PER_TILE * (down.size - 1)))
    pitch = round_up((width + along.size) * pixel + VECTOR_BYTES, 128) + 64  # an odd number of cache lines

    sums, tables = _sums_along(stage, along, pixel, batch * pitch) if along is not _NO_FILTER else ([], [])
    lines = (slots + 1) * pitch  # a box keeps the start of a group in the row before them
    spare = lines + (len(sums) + 1) * batch * pitch
    margins = spare + 2 * pitch
    ring_table = np.tile(np.arange(slots) * pitch, 2)
    down_weights, along_weights = down.factors(real), along.factors(real)
    job = np.zeros(1, JOB)
    _set(
        job, rows=rows, columns=columns, channels=channels, plane_step=plane_step, row_step=row_step,
        step=step if channels > 1 else column_step, stored=type_code(stage.stored), out=type_code(stage.out),
        out_size=stage.out.itemsize, rounds=len(stage.filters) == 2 and stage.out.kind != "f",
        merge=stage.merge, is_direct=stage.out == real and not stage.merge, **_window("down", down),
        down_form=stage.form(down), in_groups=in_groups, **_window("along", along),
        down=ceil_div(rows, height), across=across, height=height, width=width, batch=batch, slots=slots,
        chunk=round_up(ceil_div(tuning.WINDOW_BYTES, slots + batch), STRIP_BYTES), pitch=pitch, lines=lines,
        spare=spare, margins=margins, pair=margins + 8 * along.size, ring_table=address_of(ring_table),
        down_weights=address_of(down_weights), along_weights=address_of(along_weights),
        fills=(stage.fill.real, stage.fill.imag),
    )  # fmt: skip
    tables += ring_table, down_weights, along_weights
    return _Step(
        stage, real.type(0), job, np.array(sums, SUM), planes * ceil_div(rows, height) * across, threads,
        margins + 8 * along.size + 16, stage.running_from, steps, tables,
    )  # fmt: skip


def _sums_along(
    stage: Stage, line: LineFilter, pixel: int, pitch: int
) -> tuple[list[Shape], list[NDArray[Any]]]:
    """A long box is built from sums of 4, 16, 64... neighbours, each in a buffer `pitch` after the last."""
    sums: list[Shape] = []
    tables: list[NDArray[Any]] = []

    def add(form: int, offsets: Any, beyond: int) -> None:
        tables.append(np.array(offsets, np.int64))
        sums.append((form, len(tables) * pitch, address_of(tables[-1]), len(offsets), beyond * pixel))

    if line.packed_weights:
        add(stage.form(line), np.arange(line.size) * pixel, 0)
        return sums, tables
    length = 1
    while line.size // length > tuning.MOST_DIRECT_BOX:
        offsets = [len(sums) * pitch + k * length * pixel for k in range(tuning.BOX_RADIX)]
        length *= tuning.BOX_RADIX
        add(TOTAL, offsets, line.size - length)
    offsets, covered = [], 0
    for level in reversed(range(len(sums) + 1)):
        while covered + tuning.BOX_RADIX**level <= line.size:
            offsets.append(level * pitch + covered * pixel)
            covered += tuning.BOX_RADIX**level
    add(Form.BOX, offsets, 0)
    return sums, tables
