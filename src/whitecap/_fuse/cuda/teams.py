"""Shares rows among teams of threads and among blocks, for kernels/fused_rows.cuh."""

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

from ..._backends.cuda.runtime import WARP
from ..._core.integers import ceil_div, power_of_two
from ..axes import Axis
from . import tuning
from .form import Form
from .tiles import Tiling, digit, item_tiling, plain_tiling

_LINE_BYTES = 128


class Teams(NamedTuple):
    rows: Tiling  # a lane is a team, and a tile a block
    row: Tiling  # a lane is a member
    threads: int
    members: int
    in_columns: bool  # then neighbouring threads are of different teams
    parts: int = 1

    @property
    def teams(self) -> int:
        return self.threads // self.members

    def packed(self) -> bytes:
        """The last fields of the job."""
        apart, team_place = (self.teams, 1) if self.in_columns else (1, self.members)
        blocks = self.rows.tile_count
        digits = digit(apart, self.members), digit(team_place, self.teams), digit(1, blocks)
        return b"".join(digits) + digit(blocks, self.parts) + struct.pack("=2I", apart, self.row.tile_count)


def teams_for(
    outer: Sequence[Axis], row: Sequence[Axis], form: Form, processors: int, revisits: bool
) -> Teams:
    """`revisits` says that a row is swept more than once, so that splitting it would forgo the cache."""
    count, length = (math.prod(axis.length for axis in axes) for axes in (outer, row))
    in_columns = bool(outer) and (not row or _lie_closer(outer[0], row[0]))
    filling = processors * tuning.FILLING_THREADS
    # As many members as it takes to fill the GPU, while each has a tile's worth of items.
    members = min(ceil_div(filling // 4, count), length // form.items)
    if in_columns:
        members = max(members, length // (form.items * tuning.TILES_PER_ROW))
        abreast = _doubled_up_to(min(count, tuning.COLUMN_LANES))
    else:
        coalescing = min(tuning.COALESCING_MEMBERS, ceil_div(length, form.items))
        members, abreast = max(members, coalescing, length // (form.items * tuning.TILES_PER_ROW)), 1

    def arranged(most_threads: int) -> Teams:
        size = min(_doubled_up_to(members), most_threads // abreast)
        threads = max(size * abreast, min(tuning.THREADS, size * _doubled_up_to(count)), WARP)
        return Teams(
            plain_tiling(outer, threads // size), item_tiling(row, size, form), threads, size, in_columns
        )

    whole, split = arranged(form.threads), arranged(min(form.threads, tuning.SPLIT_THREADS))
    is_enough = revisits and 2 * whole.rows.tile_count >= processors
    if is_enough or whole.row.tile_count < tuning.SPLIT_FROM_TILES:
        return whole
    tiles = split.row.tile_count
    # Every part may have to merge all the parts' results, which must stay small beside its own work.
    parts = min(filling // (split.rows.tile_count * split.threads), tiles, math.isqrt(tiles * split.members))
    return split._replace(parts=parts) if parts > 1 else whole


def _doubled_up_to(least: int) -> int:
    return power_of_two(2 * least - 1)


def _lie_closer(outer: Axis, reduced: Axis) -> bool:
    """Whether neighbouring rows touch fewer lines of cache than neighbours in a row do."""
    strides = [pair for pair in zip(outer.strides[:-1], reduced.strides[:-1], strict=True) if pair[1]]
    return sum(min(abs(a), _LINE_BYTES) - min(abs(b), _LINE_BYTES) for a, b in strides) < 0 or all(
        0 < abs(a) < abs(b) for a, b in strides
    )
