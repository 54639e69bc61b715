"""Plans and runs `separable` on the CPU, stage by stage."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType, Shape
from ..._core.boundary import Boundary
from ..._core.integers import ceil_div, even_share, round_up
from ..._core.precision import DOUBLE, EXACT_UP_TO, SINGLE, largest
from ..._core.separable import RESULT, LineFilter, Merge, Separable, Stage, stages_of
from ..._core.stencil import dense_steps
from . import pool
from . import separable_tuning as tuning
from .lines import address_of
from .row_casts import row_loader, row_storer
from .row_sums import STRIP_BYTES, TOTAL, guarded_error, guarded_row_sums, guarded_weights, row_sums
from .running_means import running_means
from .separable_kernels import JOB, SUM, box_in_groups, in_tiles, merger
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
        if step.stage.source == step.stage.target:
            pool.over_range(functools.partial(_run_in_place, step, out), step.stage.extents[0], step.threads)
        elif limit == math.inf or (limit > 0 and -limit < source.min() and source.max() < limit):
            pool.over_range(functools.partial(_run_tiles, step, source, target), step.tiles, step.threads)
        else:
            planes, _, _, channels = step.stage.extents
            pool.over_range(
                functools.partial(_run_lines, step, source, target), planes * channels, step.threads
            )


def _run_tiles(step: _Step, x: NDArray[Any], y: NDArray[Any], first: int, stop: int) -> None:
    _launch(step, address_of(x), address_of(y), first, stop)


def _launch(step: _Step, x: int, y: int, first: int, stop: int) -> None:
    buffers = np.empty(step.buffer_bytes + VECTOR_BYTES, np.uint8)
    aligned = round_up(address_of(buffers), VECTOR_BYTES)
    in_tiles(step.job, step.sums, x, y, step.like, aligned, first, stop)


def _run_in_place(step: _Step, y: NDArray[Any], first: int, stop: int) -> None:
    """Filters a few planes at a time, from a copy that stays in the cache."""
    planes = y.reshape(step.stage.extents[0], -1)
    tiles, plane_bytes = step.tiles // len(planes), planes[0].nbytes
    copy = np.empty_like(planes[: max(1, tuning.COPIED_BYTES // plane_bytes)])
    for begin in range(first, stop, len(copy)):
        end = min(begin + len(copy), stop)
        copy[: end - begin] = planes[begin:end]
        _launch(step, address_of(copy) - begin * plane_bytes, address_of(y), begin * tiles, end * tiles)


def _run_lines(step: _Step, x: NDArray[Any], y: NDArray[Any], first: int, stop: int) -> None:
    stage, (box,) = step.stage, step.stage.filters
    line = np.empty(stage.extents[1] + box.size)
    movers = row_loader(stage.stored, DOUBLE), row_storer(stage.out, DOUBLE)
    window = box.size, box.centre, int(box.boundary), stage.fill.real
    steps = *step.steps, stage.out.itemsize
    running_means(stage.extents, steps, movers, window, *map(address_of, (x, y, line)), first, stop)


def _job(**fields: Any) -> NDArray[Any]:
    return np.array([tuple(fields[name] for name in JOB.names or ())], JOB)


def _window(name: str, line: LineFilter) -> dict[str, int]:
    return {f"{name}_size": line.size, f"{name}_centre": line.centre, f"{name}_boundary": line.boundary}


def _errors(stage: Stage) -> dict[LineFilter, float]:
    """For each filter, if few sums in single precision would be in doubt; otherwise for none."""
    fills = [stage.fill.real for line in stage.filters if line.boundary is Boundary.CONSTANT]
    if stage.real == SINGLE or stage.out.kind == "f" or not all(fill.is_integer() for fill in fills):
        return {}
    magnitude = max(
        largest(stage.stored), largest(stage.out) if len(stage.filters) == 2 else 0, *map(abs, fills)
    )
    if magnitude > EXACT_UP_TO[SINGLE] or not all(line.packed_weights for line in stage.filters):
        return {}
    errors = {line: guarded_error(line.weights, stage.form(line), magnitude) for line in stage.filters}
    return errors if all(error < tuning.MOST_GUARDED_ERROR for error in errors.values()) else {}


def _summing(stage: Stage, line: LineFilter, real: DType) -> tuple[int, NDArray[Any]]:
    """The routine for a filter's sums, and its weights."""
    if line is _NO_FILTER:
        return 0, np.empty(0)
    if real == stage.real:
        return row_sums(int(stage.form(line)), real), line.factors(real)
    return guarded_row_sums(int(stage.form(line))), guarded_weights(line.weights, _errors(stage)[line])


def _routines(stage: Stage, real: DType, in_groups: bool) -> dict[str, int]:
    """Only those that the stage calls are compiled."""
    adds = bool(stage.merge & Merge.ADDS)
    rounds = len(stage.filters) == 2 and stage.out.kind != "f"
    return {
        "adds": adds,
        "rounds": rounds,
        "load": row_loader(stage.stored, real),
        "store": row_storer(stage.out, real),
        "reload": (rounds or adds) and row_loader(stage.out, real),
        "total": in_groups and row_sums(TOTAL, real),
        "add_to_groups": in_groups and box_in_groups(),
        "merge": stage.merge and merger(int(stage.merge), real),
    }


@functools.lru_cache(maxsize=512)
def _plan(shape: Shape, strides: Shape | None, dtype: DType, p: Separable) -> list[_Step] | None:
    """None if the input must be made compact first."""
    plan, stages = [], stages_of(shape, dtype, p, _can_fuse)
    is_volume = len(p.terms) == 1 and [len(stage.filters) for stage in stages][1:] == [2]
    if is_volume and stages[1].extents[0] >= tuning.LEAST_PLANES_IN_PLACE:  # fresh scratch is slow to touch
        stages = [stages[0]._replace(target=RESULT), stages[1]._replace(source=RESULT)]
    for stage in stages:
        steps = stage.steps(shape, strides, dtype)
        step = steps and _step(stage, steps)
        if not step:
            return None
        plan.append(step)
    return plan


def _can_fuse(stage: Stage) -> bool:
    if len(stage.filters) > 2:
        return False
    (_, _, columns, channels), (down, along) = stage.extents, stage.filters
    pixel = channels * stage.real.itemsize
    narrowest = min(columns, tuning.HALOS_PER_TILE * along.size) + along.size
    is_plane = pixel < tuning.LEAST_BYTES_DOWN and columns * channels >= tuning.SHORTEST_ROW
    return is_plane and down.size * narrowest * pixel <= tuning.MOST_RING_BYTES


def _arranged(stage: Stage) -> tuple[LineFilter, LineFilter, Shape]:
    """The filters down and along, and which of the stage's axes become planes, rows, columns and channels."""
    (planes, rows, _, channels), line = stage.extents, stage.filters[0]
    if len(stage.filters) == 2:
        return line, stage.filters[1], (0, 1, 2, 3)
    if channels * stage.real.itemsize >= tuning.LEAST_BYTES_DOWN:
        return line, _NO_FILTER, (0, 1, 3, 2)
    has_two_fills = (
        line.boundary is Boundary.CONSTANT and channels % 2 == 0 and stage.fill.real != stage.fill.imag
    )
    if rows * channels < tuning.SHORTEST_ROW <= planes and not has_two_fills:
        return line, _NO_FILTER, (3, 1, 0, 2)
    return _NO_FILTER, line, (2, 0, 1, 3)


def _step(stage: Stage, steps: Shape) -> _Step | None:
    down, along, axes = _arranged(stage)
    planes, rows, columns, channels = (stage.extents[axis] for axis in axes)
    plane_step, row_step, column_step, step = (steps[axis] for axis in axes)
    out_steps = [dense_steps(stage.extents)[axis] * stage.out.itemsize for axis in axes]
    out_step = out_steps[2] // channels
    if channels > 1 and columns > 1 and column_step != channels * step:
        return None
    in_groups = not down.packed_weights and down.size > tuning.MOST_DIRECT_BOX
    real = SINGLE if _errors(stage) else stage.real
    pixel = channels * real.itemsize
    batch = 1 if in_groups or down is _NO_FILTER else min(tuning.BATCH, rows)
    slots = 0 if down is _NO_FILTER else down.size + batch - 1

    products = sum(line.size if line.packed_weights else tuning.MOST_DIRECT_BOX for line in stage.filters)
    threads = pool.threads_for(
        math.prod(stage.extents) * (products + MULTIPLIES_PER_MOVE) * real.itemsize // 4
    )
    narrowest = min(tuning.NARROWEST_BYTES, tuning.MOST_RING_BYTES // (slots + batch))
    most = min(max(tuning.RING_BYTES // (slots + batch), narrowest), tuning.WIDEST_BYTES) // pixel
    width = round_up(even_share(columns, max(most, tuning.HALOS_PER_TILE * along.size)), 16)
    across = ceil_div(columns, width)
    bands = ceil_div(threads * RUNS_PER_THREAD, planes * across) if threads > 1 else 1
    height = even_share(rows, max(ceil_div(rows, bands), tuning.HALOS_PER_TILE * (down.size - 1)))
    pitch = round_up((width + along.size) * pixel + VECTOR_BYTES, 128) + 64  # an odd number of cache lines

    (sum_down, down_weights), (sum_along, along_weights) = (
        _summing(stage, line, real) for line in (down, along)
    )
    sums, tables = _sums_along(along, sum_along, real, pixel, batch * pitch) if sum_along else ([], [])
    lines = (slots + 2) * pitch  # a box keeps two sums in the rows before them
    spare = lines + (len(sums) + 1) * batch * pitch
    margins = spare + 2 * pitch
    ring_table = np.tile(np.arange(slots) * pitch, 2)
    job = _job(
        rows=rows, columns=columns, channels=channels, plane_step=plane_step, row_step=row_step,
        step=step if channels > 1 else column_step, out_plane_step=out_steps[0], out_row_step=out_steps[1],
        out_step=out_step, is_direct=stage.out == real and out_step == real.itemsize and not stage.merge,
        **_window("down", down), **_window("along", along), **_routines(stage, real, in_groups),
        down=ceil_div(rows, height), across=across, height=height, width=width, batch=batch, slots=slots,
        chunk=round_up(ceil_div(tuning.WINDOW_BYTES, slots + batch), STRIP_BYTES), pitch=pitch, lines=lines,
        spare=spare, margins=margins, picks=margins + 8 * along.size, ring_table=address_of(ring_table),
        down_weights=address_of(down_weights), along_weights=address_of(along_weights),
        sum_down=sum_down, fills=(stage.fill.real, stage.fill.imag),
    )  # fmt: skip
    tables += ring_table, down_weights, along_weights
    return _Step(
        stage, real.type(0), job, np.array(sums, SUM), planes * ceil_div(rows, height) * across, threads,
        margins + 8 * along.size + 24, stage.running_from, steps, tables,
    )  # fmt: skip


def _sums_along(
    line: LineFilter, last: int, real: DType, pixel: int, pitch: int
) -> tuple[list[Shape], list[NDArray[Any]]]:
    """A long box is built from sums of 4, 16, 64... neighbours, each in a buffer `pitch` further on."""
    sums: list[Shape] = []
    tables: list[NDArray[Any]] = []

    def add(routine: int, offsets: Any, beyond: int) -> None:
        tables.append(np.array(offsets, np.int64))
        sums.append(
            (
                routine,
                len(tables) * pitch,
                address_of(tables[-1]),
                len(offsets),
                beyond * pixel,
            )
        )

    if line.packed_weights:
        add(last, np.arange(line.size) * pixel, 0)
        return sums, tables
    length = 1
    while line.size // length > tuning.MOST_DIRECT_BOX:
        offsets = [len(sums) * pitch + k * length * pixel for k in range(tuning.BOX_RADIX)]
        length *= tuning.BOX_RADIX
        add(row_sums(TOTAL, real), offsets, line.size - length)
    offsets, covered = [], 0
    for level in reversed(range(len(sums) + 1)):
        while covered + tuning.BOX_RADIX**level <= line.size:
            offsets.append(level * pitch + covered * pixel)
            covered += tuning.BOX_RADIX**level
    add(last, offsets, 0)
    return sums, tables
