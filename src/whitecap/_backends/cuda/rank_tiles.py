"""Plans `rank` for the kernels that work on the tiles of kernels/rank_tile.cuh."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Shape, resized
from ..._core.integers import ceil_div, even_share, round_up
from ..._core.memo import frozen
from ..._core.ranking import (
    Ranking,
    element_strides,
    flat_places,
    runs_along,
    tile_outputs,
    with_margins,
)
from ..._core.window import reordered
from . import rank_tuning as tuning
from .rank_plan import Plan, blocks_with_scratch, instance_of, key_bytes, threads_for
from .runtime import Launch, Limits
from .signal import words

MOST_AXES = 32  # as in rank_tile.cuh
_PLACE_BITS = 30
_MOST_COUNT = 2**16 - 1  # in rank_histogram.cu


class _Tiling(NamedTuple):
    shape: Shape  # the array's; all else is in the order of `axes`
    axes: Shape
    params: Ranking
    outputs: Shape

    @property
    def sides(self) -> Shape:
        return with_margins(self.outputs, self.params.window.extents)

    @property
    def counts(self) -> Shape:
        """Of tiles, along the array's axes."""
        return tuple(
            ceil_div(size, self.outputs[self.axes.index(axis)]) for axis, size in enumerate(self.shape)
        )

    @property
    def offset_bytes(self) -> int:
        return 8 * (self.sides[0] + math.prod(self.sides[1:]))

    @property
    def window_words(self) -> int:
        """That a window spans, as a set of places that may start at any bit."""
        return ceil_div(self.place_of([extent - 1 for extent in self.params.window.extents]) + 32, 32)

    def place_of(self, coordinates: Any) -> int:
        return int(np.dot(coordinates, element_strides(self.sides)))

    def window_set(self, set_words: int) -> NDArray[Any]:
        """The places of the first window, as bits."""
        members = np.zeros(32 * set_words, bool)
        members[flat_places(self.params.window.footprint(), self.sides)] = True
        return np.packbits(members, bitorder="little").view(np.uint32)

    def member_runs(self) -> NDArray[Any]:
        return runs_along(self.params.window.footprint(), 0, self.sides)

    def corners(self) -> NDArray[Any]:
        """The places of the windows of the first section."""
        return flat_places(np.ones((1, *self.outputs[1:]), bool), self.sides)

    def wider(self) -> list["_Tiling"]:
        """Those with twice the outputs along one axis of the section, from the last axis on."""
        counts = [
            min(2 * count, self.shape[axis]) for count, axis in zip(self.outputs, self.axes, strict=True)
        ]
        grown = (axis for axis in reversed(range(1, len(counts))) if counts[axis] > self.outputs[axis])
        return [self._replace(outputs=resized(self.outputs, axis, counts[axis])) for axis in grown]

    def lengthened(self, most_outputs: int, most_bytes: int) -> "_Tiling":
        """With lines as long as fit. The bytes are those of the samples and their offsets."""
        section, extent = math.prod(self.sides[1:]), self.params.window.extents[0]
        fitting = (most_bytes - 8 * section) // (section * self.params.dtype.itemsize + 8) - extent + 1
        most = max(1, min(fitting, most_outputs // math.prod(self.outputs[1:])))
        return self._replace(outputs=resized(self.outputs, 0, even_share(self.shape[self.axes[0]], most)))

    def fields(self) -> bytes:
        sides, counts = self.sides, self.counts
        strides = tuple(stride * self.params.dtype.itemsize for stride in element_strides(self.shape))
        columns = [
            reordered(each, self.axes) for each in (self.shape, strides, counts, element_strides(counts))
        ]
        columns[2:2] = self.params.window.centres, self.outputs, sides
        along = words(*(number for axis in zip(*columns, strict=True) for number in axis))
        head = _divisor(math.prod(sides[1:])) + _divisor(math.prod(self.outputs[1:]))
        head += words(len(sides), self.place_of(self.params.window.centres))
        return head + along.ljust(8 * len(columns) * MOST_AXES, b"\0")


def _divisor(value: int) -> bytes:
    shift = _PLACE_BITS + (value - 1).bit_length()
    return words(value, ceil_div(1 << shift, value), shift)


def _tiling(shape: Shape, params: Ranking, along: int, *last: int) -> _Tiling:
    """Of single outputs, with lines along one axis."""
    axes = (along, *(axis for axis in range(len(shape)) if axis not in (along, *last)), *last)
    return _Tiling(shape, axes, params.transposed(axes), (1,) * len(shape))


def _along_longest(shape: Shape, params: Ranking) -> _Tiling:
    return _tiling(shape, params, params.window.extents.index(max(params.window.extents)))


def _table(*parts: NDArray[Any]) -> NDArray[Any]:
    return frozen(np.concatenate([part.reshape(-1).astype(np.uint32) for part in parts]))


def by_network(shape: Shape, params: Ranking, limits: Limits) -> Plan | None:
    """None if the array is too narrow for the tiles, or the footprint too wide."""
    has_channels = shape[-1] < tuning.least_row(params.window.extents[-1])
    across = len(shape) - 1 - has_channels
    if across < 1:
        return None
    down = max(reversed(range(across)), key=params.window.extents.__getitem__)
    tiling, size = _tiling(shape, params, across, down), key_bytes(params)
    width, *others, height = tiling.params.window.extents
    planes = math.prod(others)
    window = (planes, height, width) if params.window.members is None else (params.window.population, 1, 1)
    rows, columns = tuning.box_group(*window[1:], size)
    pitch, abreast = 32 * columns + round_up(width - 1, columns), tuning.THREADS // 32 * rows
    tile_columns = 32 * columns * (2 if params.dtype.itemsize <= 2 else 1)
    tile_rows = max(tuning.network_rows(math.prod(shape) // tile_columns, limits.processors), abreast)
    while (
        tile_rows > abreast and planes * (tile_rows + height - 1) * pitch * size > tuning.NETWORK_TILE_BYTES
    ):
        tile_rows //= 2
    tiling = tiling._replace(outputs=(tile_columns, *[1] * len(others), tile_rows))
    lines, tiles = math.prod(tiling.sides[1:]), math.prod(tiling.counts)
    shared_bytes = round_up(lines * pitch + tuning.THREADS * rows * columns, 2) * size + tiling.offset_bytes
    fill = math.prod(shape) / (tiles * tile_rows * tile_columns)
    if (
        shared_bytes > min(limits.shared_bytes, 2 * tuning.NETWORK_TILE_BYTES)
        or fill < tuning.LEAST_NETWORK_FILL
    ):
        return None
    layers = np.moveaxis(tiling.params.window.footprint(), 0, -1)
    starts = flat_places(layers if params.window.members else layers[..., :1, :1], (*tiling.sides[1:], pitch))
    sizes = *window, params.rank, rows, columns, lines, width - 1, tuning.THREADS
    launch = Launch(instance_of("rank_network", params, *sizes), tiles, tuning.THREADS, shared_bytes)
    return Plan(launch, tiling.fields() + words(*starts // columns))


def by_planes(shape: Shape, params: Ranking, limits: Limits) -> Plan | None:
    """None if a window has too many words, or sorting is faster."""
    size = params.dtype.itemsize

    def cost(tiling: _Tiling) -> float:
        outputs, set_words = math.prod(tiling.outputs), round_up(tiling.window_words, 3)
        making = tuning.PLANE_SAMPLE_COST[size] * math.prod(tiling.sides)
        searching = (set_words + 3) * round_up(outputs, tuning.THREADS)
        return (making + searching) / outputs if set_words <= tuning.MOST_PLANE_WORDS else math.inf

    bounds = tuning.PLANE_OUTPUTS, tuning.PLANE_TILE_BYTES
    tried = [_along_longest(shape, params).lengthened(*bounds)]
    while math.prod(tried[-1].outputs[1:]) < tuning.THREADS and (wider := tried[-1].wider()):
        tried.append(min((each.lengthened(*bounds) for each in wider), key=cost))
    tiling = min(tried, key=cost)
    set_words = round_up(tiling.window_words, 3)
    pitch = (ceil_div(math.prod(tiling.sides), 32) + 8) | 1  # odd, so that planes start on different banks
    shared_bytes = 8 + 32 * size * pitch + tiling.offset_bytes
    spanned = sum(extent > 1 for extent in params.window.extents)
    if cost(tiling) > tuning.most_plane_cost(spanned) or shared_bytes > limits.shared_bytes:
        return None
    instance = instance_of("rank_planes", params, set_words, tuning.THREADS)
    launch = Launch(instance, math.prod(tiling.counts), tuning.THREADS, shared_bytes)
    tail = tiling.fields() + words(params.window.population, params.rank, pitch)
    return Plan(launch, tail, _table(tiling.window_set(set_words), tiling.corners()))


def by_histogram(shape: Shape, params: Ranking, limits: Limits) -> Plan | None:
    """None unless the data is 8-bit, and the window is large but fits in the counters and in a tile."""
    tiling, members = _along_longest(shape, params), params.window.population
    if params.dtype.itemsize > 1 or members > _MOST_COUNT:
        return None
    if not tuning.histogram_pays(members, len(tiling.member_runs()), limits.shared_bytes):
        return None
    threads = min(tuning.THREADS, limits.shared_bytes // 1024 // 32 * 32)  # counters take up to half
    while 2 * math.prod(tiling.outputs[1:]) <= threads and (wider := tiling.wider()):
        tiling = min(wider, key=lambda each: math.prod(each.sides))
    counter_bytes, extent = 2 * 256 * threads, tiling.params.window.extents[0]
    if math.prod(tiling.outputs[1:]) < tuning.LEAST_HISTOGRAM_THREADS:
        return None
    most = threads * max(tuning.LEAST_HISTOGRAM_STEPS, tuning.HISTOGRAM_WINDOWS * extent)
    for sharing in (3, 2, 1):  # blocks on a processor
        room = limits.shared_bytes // sharing - counter_bytes - 1024
        tiling = tiling.lengthened(most, room)
        if sharing == 1 or tiling.outputs[0] >= min(
            shape[tiling.axes[0]], tuning.LEAST_HISTOGRAM_WINDOWS * extent
        ):
            break
    shared_bytes = counter_bytes + round_up(math.prod(tiling.sides), 8) + tiling.offset_bytes
    if shared_bytes > limits.shared_bytes:
        return None
    runs = tiling.member_runs()
    launch = Launch(
        instance_of("rank_histogram", params, threads), math.prod(tiling.counts), threads, shared_bytes
    )
    return Plan(launch, tiling.fields() + words(len(runs), params.rank), _table(runs, tiling.corners()))


def by_sorting(shape: Shape, params: Ranking, limits: Limits) -> Plan:
    tiling, sample_bytes = _along_longest(shape, params), key_bytes(params) + 4
    most = max(tuning.SORTED_WINDOWS * math.prod(params.window.extents), tuning.LEAST_SORTED_SAMPLES)
    most = min(most, limits.shared_bytes * 15 // 16 // sample_bytes)  # the rest is for the offsets
    outputs = tile_outputs(shape, params.window.extents, most, tuning.LEAST_SORTED_SIDE)
    tiling = tiling._replace(outputs=reordered(outputs, tiling.axes))
    samples, tiles = math.prod(tiling.sides), math.prod(tiling.counts)
    if samples > 2**_PLACE_BITS:
        raise ValueError(f"a footprint of the shape {params.window.extents} is too large for a GPU")
    workspace = round_up(tiling.offset_bytes + samples * sample_bytes, 16)
    in_shared = workspace <= limits.shared_bytes
    blocks = tiles if in_shared else blocks_with_scratch(tiles, workspace, shape, params, limits)
    threads = threads_for(samples, tuning.SORTED_SAMPLES_PER_THREAD)
    steps = ceil_div(tiling.outputs[0], max(1, threads // math.prod(tiling.outputs[1:])))
    runs, set_words = tiling.member_runs(), tiling.window_words + 1
    launch = Launch(instance_of("rank_sorted", params, in_shared), blocks, threads, in_shared * workspace)
    tail = words(workspace, tiles, len(runs), set_words, params.window.population, params.rank, steps)
    table = _table(runs, tiling.window_set(set_words), tiling.corners())
    return Plan(launch, tiling.fields() + tail, table, 0 if in_shared else blocks * workspace)
