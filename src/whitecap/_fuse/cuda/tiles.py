"""Cuts axes into tiles, and packs the structs of kernels/fused_tiles.cuh.

Axes are listed innermost first here, and their strides are in bytes, with the position in a row last.
"""

import itertools
import math
import operator
import struct
from collections.abc import Sequence
from typing import NamedTuple

from ..._backends.cuda.runtime import WARP
from ..._backends.cuda.signal import words
from ..._core.integers import ceil_div, even_share, round_up
from ..axes import Axis
from . import tuning
from .form import Form

_MOST_TILES = 2**31 - 1


def digit(place: int, radix: int) -> bytes:
    return struct.pack("=5I", *_division(place), *_division(place * radix), radix)


def _division(divisor: int) -> tuple[int, int]:
    """A factor and a shift that divide any number below 2^31."""
    shift = 31 + (divisor - 1).bit_length()
    return ceil_div(1 << shift, divisor), shift


class Tiling(NamedTuple):
    axes: Sequence[Axis]
    lanes: Sequence[int]
    along: int | None = None  # the axis of the items
    items: int = 1

    @property
    def tiles(self) -> list[int]:
        return [
            ceil_div(axis.length, lanes * (self.items if index == self.along else 1))
            for index, (axis, lanes) in enumerate(zip(self.axes, self.lanes, strict=True))
        ]

    @property
    def tile_count(self) -> int:
        count = math.prod(self.tiles)
        if count > _MOST_TILES:
            raise ValueError("the arrays broadcast to more elements than one kernel can visit")
        return count

    @property
    def lane_count(self) -> int:
        return math.prod(self.lanes)

    def packed(self, form: Form) -> bytes:
        """The struct `Tiling`, which leaves out the axis of the items."""
        axes = [axis for index, axis in enumerate(self._packed_axes()) if index != self.along]
        unused = bytes(len(words(0, 0, *[0] * form.arrays) + 2 * digit(1, 1))) * (form.axes - len(axes))
        return struct.pack("=2I", len(axes), self.lane_count) + b"".join(axes) + unused

    def packed_with_items(self, form: Form, *, adjacent: bool) -> bytes:
        """The struct `ItemTiling`, with a group's items either adjacent or interleaved with other lanes'."""
        assert self.along is not None
        lanes, strides = self.lanes[self.along], self.axes[self.along].strides
        lane_step, item_step = (form.group, 1) if adjacent else (1, lanes)
        return (
            self.packed(form)
            + self._packed_axes()[self.along]
            + struct.pack("=4I", lanes * form.items, lane_step, lanes * form.group, item_step)
            + words(*(step * stride for step in (lanes * form.group, item_step) for stride in strides))
        )

    def _packed_axes(self) -> list[bytes]:
        return [
            words(axis.length) + tile + lane + words(*axis.strides)
            for axis, tile, lane in zip(self.axes, _digits(self.tiles), _digits(self.lanes), strict=True)
        ]


def _digits(radices: Sequence[int]) -> list[bytes]:
    return list(map(digit, itertools.accumulate(radices, operator.mul, initial=1), radices))


def plain_tiling(axes: Sequence[Axis], room: int) -> Tiling:
    """One element a lane, in at most `room` lanes."""
    return Tiling(axes, _lanes([axis.length for axis in axes], room, room))


def item_tiling(axes: Sequence[Axis], room: int, form: Form) -> Tiling:
    """Axes too short for items are taken whole by the lanes, which keeps (N, 3) as coalesced as (3 N,)."""
    axes = list(axes) or [Axis(1, (0,) * (form.arrays + 1))]
    crossing = _crossing_axis(axes)
    if crossing:
        axes.insert(1, axes.pop(crossing))
    lengths = [axis.length for axis in axes]
    along = 1 if crossing else _axis_for_items(lengths, room, form.items)
    lengths[along] = ceil_div(lengths[along], form.items)
    widest = tuning.TRANSPOSED_LANES if crossing else tuning.ROW_LANES if along == 0 else room
    return Tiling(axes, _lanes(lengths, room, max(widest, room // math.prod(lengths[1:]))), along, form.items)


def _crossing_axis(axes: Sequence[Axis]) -> int:
    """The innermost axis of an array that has another than the loop, or 0."""
    if axes[0].length > tuning.TRANSPOSED_LANES:
        for strides in list(zip(*(axis.strides for axis in axes), strict=True))[:-1]:
            if strides[0]:
                _, innermost = min((abs(stride), index) for index, stride in enumerate(strides) if stride)
                if innermost:
                    return innermost
    return 0


def _axis_for_items(lengths: Sequence[int], room: int, items: int) -> int:
    for index, length in enumerate(lengths):
        if length > room and length >= 2 * items:
            return index
        room //= even_share(length, room)
    return lengths.index(max(lengths))


def _lanes(lengths: Sequence[int], room: int, widest: int) -> list[int]:
    lanes: list[int] = []
    for length in lengths:
        most = room if lanes else min(room, widest)
        share = even_share(length, most)
        # Tiles side by side then start on whole lines of cache.
        lanes.append(min(round_up(share, WARP), most) if WARP < share < length else share)
        room //= lanes[-1]
    return lanes


def alignments(tiling: Tiling, sizes: Sequence[int], form: Form) -> list[tuple[int, int]] | None:
    """Adjacent items pay if each of these arrays starts on its multiple of bytes. None if they never do."""
    assert tiling.along is not None
    if _crossing_axis(tiling.axes):
        return []
    strides = tiling.axes[tiling.along].strides
    contiguous = [(array, size * form.group) for array, size in enumerate(sizes) if strides[array] == size]
    across = [axis for index, axis in enumerate(tiling.axes) if index != tiling.along]
    shifts = any(axis.strides[array] % multiple for axis in across for array, multiple in contiguous)
    return None if shifts or not contiguous else contiguous
