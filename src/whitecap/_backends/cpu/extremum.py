"""Plans the sliding minimum or maximum on the CPU as programs for `extremum_kernels`."""

import functools
import itertools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, Shape
from ..._core.extremes import Extremum, Frame, Patch, axes_of, box_passes, frame_of, patches_of
from ..._core.integers import ceil_div, even_share, round_up
from . import extremum_tuning as tuning
from . import pool
from .extremum_kernels import AXIS, JOB, STEP, filter_rows, settle
from .extremum_vectors import BLOCK_BYTES, LINE_BYTES, kind_and_flip, repeated
from .lines import address_of


class _Rows(NamedTuple):
    """A program in terms of rows. They count from 0 in a slot of the ring; -1 and -2 are outside it."""

    feeds: list[tuple[int, Shape]]  # the row that each plane of the window is brought to
    steps: list[
        tuple[int, int, list[int], int]
    ]  # source, target, taps, and the pixels that a result then covers
    lookups: list[tuple[int, int, int, int]]  # the row in a slot, the window's row and column, and a height
    depth: int  # rows in a slot


class _Program(NamedTuple):
    tables: tuple[NDArray[Any], ...]
    scratch_bytes: int
    rows: int
    cost: int

    def run(self, x: Array, out: Array) -> None:
        threads = pool.threads_for(self.cost)
        runs = min(self.rows, threads * tuning.RUNS_PER_THREAD if threads > 1 else 1)

        def work(first: int, stop: int) -> None:
            scratch = np.empty(self.scratch_bytes + LINE_BYTES, np.uint8)
            addresses = address_of(x), address_of(out), round_up(address_of(scratch), LINE_BYTES)
            filter_rows(*self.tables, *addresses, self.rows * first // runs, self.rows * stop // runs)

        pool.over_range(work, runs, threads)


def extremum(out: Array, x: Array, params: Extremum) -> None:
    programs, x = _plan(x.shape, params), np.ascontiguousarray(x)
    if params.has_exact_first:
        _with_exact_first(out, x, params, programs)
        return
    targets = out, np.empty_like(out) if len(programs) > 1 else None
    for number, program in enumerate(programs, 1):
        target = targets[(len(programs) - number) % 2]
        program.run(x, target)
        x = target


def _with_exact_first(out: Array, x: Array, params: Extremum, programs: list[_Program]) -> None:
    firsts = others = np.empty_like(x)
    programs[-1].run(x, firsts)
    if len(programs) > 1:
        others = np.empty_like(x) if params.in_doubles else out
        programs[0].run(x, others)
    height = float(np.frombuffer(params.heights or b"")[0])
    sign = (len(programs) - 1) * (1.0 if params.greatest else -1.0)
    addresses = map(address_of, (out, firsts, others))
    work = functools.partial(settle, *addresses, height, sign, params.number.type(0), out.dtype.type(0))
    pool.over_range(work, x.size, pool.threads_for(x.size * tuning.SETTLING_COST))


@functools.lru_cache(maxsize=256)
def _plan(shape: Shape, params: Extremum) -> list[_Program]:
    """The passes of a box; or else the window, and then its first member if that is apart."""
    axes = axes_of(shape, params)
    if params.is_box:
        return [_program(frame, _box_rows(frame), params) for frame in box_passes(axes, lambda plane: True)]
    frame = frame_of(axes)
    patches = patches_of(frame, params, (frame.down.extent, frame.along.extent), tuning.LEVEL_COST)
    groups = [patches[:-1], patches[-1:]] if params.has_exact_first else [patches]
    return [_program(frame, _chord_rows(group), params) for group in groups if group]


def _box_rows(frame: Frame) -> _Rows:
    """Each step along the row multiplies what a result covers by its number of taps."""
    extent, height = frame.along.extent, frame.down.extent
    count = next(each for each in itertools.count() if tuning.MOST_TAPS**each >= extent)
    steps, covered = [], 1
    for left in range(count, 0, -1):
        radix = next(each for each in itertools.count(1) if covered * each**left >= extent)
        taps = [min(each * covered, extent - covered) for each in range(radix)]
        covered += taps[-1]
        steps.append((-1 - left % 2, -2 + left % 2, taps, covered))
    columns = steps.pop()[2] if height == 1 and steps else [0]
    if steps:
        steps[-1] = (steps[-1][0], 0, *steps[-1][2:])
    rows = range(height if height <= tuning.MOST_DIRECT_ROWS else 0)
    feed = steps[0][0] if steps else 0, (0,) * len(frame.outer)
    return _Rows([feed], steps, [(0, row, column, 0) for row in rows for column in columns], 1)


def _chord_rows(patches: list[Patch]) -> _Rows:
    feeds, steps, lookups, depth = [], [], [], 0
    for patch in patches:
        levels = int(patch.lookups[-1, 0]) + 1
        feeds.append((depth, patch.plane))
        steps += [
            (depth + level, depth + level + 1, [0, 1 << level], 2 << level) for level in range(levels - 1)
        ]
        found = zip(patch.lookups.tolist(), patch.heights.tolist(), strict=True)
        lookups += [(depth + level, row, column, height) for (level, row, column), height in found]
        depth += levels
    return _Rows(feeds, steps, lookups, depth)


def _program(frame: Frame, rows: _Rows, params: Extremum) -> _Program:
    number = params.number
    pixel, width, halo = (each * number.itemsize for each in (frame.channels, frame.width, frame.halo))
    fitting = min(tuning.RING_BYTES // (frame.down.extent * rows.depth), tuning.MOST_STRIP_BYTES)
    strip = round_up(even_share(width, max(fitting, tuning.LEAST_STRIP_BYTES, 4 * halo)), LINE_BYTES)
    # An odd number of cache lines keeps rows from competing for the same sets.
    pitch = round_up(strip + halo + BLOCK_BYTES, 2 * LINE_BYTES) + LINE_BYTES
    slot = rows.depth * pitch

    sizes = {
        "pair": 32, "margins": 8 * frame.halo, "planes": 8 * len(rows.feeds), "table": 16 * len(rows.lookups),
        "prefix": pitch, "short": 3 * pitch, "ring": frame.down.extent * slot,
    }  # fmt: skip
    *places, total = itertools.accumulate((round_up(size, LINE_BYTES) for size in sizes.values()), initial=0)
    ring, strips = places[-1], ceil_div(width, strip)
    kind, flip = kind_and_flip(number, params.greatest, params.heights is None)
    job = kind, flip, repeated(params.fill), number.itemsize, frame.channels, strip, strips, slot, *places

    starts = itertools.accumulate((len(taps) for _, _, taps, _ in rows.steps), initial=0)
    steps = [
        (ring + source * pitch, ring + target * pitch, start, len(taps), (covered - 1) * pixel)
        for (source, target, taps, covered), start in zip(rows.steps, starts, strict=False)
    ]
    taps = [(tap * pixel, 0) for step in rows.steps for tap in step[2]]
    lookups = np.array(
        [(at * pitch + row * slot + column * pixel, height) for at, row, column, height in rows.lookups],
        np.int64,
    ).reshape(-1, 2)
    if not params.greatest:  # flipped samples take the opposite heights
        lookups[:, 1] = lookups[:, 1] ^ flip if number.kind == "f" else -lookups[:, 1]
    tables = (
        np.array([job], JOB),
        np.array([tuple(axis) for axis in (*frame.outer, frame.down, frame.along)], AXIS),
        np.array([(ring + row * pitch, *plane) for row, plane in rows.feeds], np.int64),
        np.array(steps, STEP),
        np.array(taps, np.int64).reshape(-1, 2),
        lookups,
    )
    lines = frame.planes * frame.down.length
    cost = lines * width * (tuning.BYTE_COST + (len(taps) + len(lookups)) // tuning.LOOKUPS_PER_MULTIPLY)
    return _Program(tables, total, lines * strips, cost)
