"""The tiles that the `upfirdn` kernels can work in, and the grid and shared memory that each one needs."""

from typing import NamedTuple

from ..._core.integers import ceil_div, round_up
from ..._core.lines import Lines
from ..._core.polyphase import Phases

_LANE_BYTES = 48  # sizeof(Lane) in upfirdn_bands.cu


class Work(NamedTuple):
    lines: Lines
    phases: Phases
    nonzero: range | None  # the samples that matter, if all others are zero
    sample_bytes: int
    tap_bytes: int
    sum_bytes: int

    @property
    def outputs(self) -> int:
        return self.lines.total * self.phases.outputs

    @property
    def terms(self) -> int:
        """The most products that one output needs."""
        return self.phases.depth if self.nonzero is None else min(self.phases.depth, len(self.nonzero))

    def band_width(self, band: int) -> int:
        """The most samples under this many consecutive outputs."""
        return self.phases.depth + self.phases.spread(band)

    @property
    def period_width(self) -> int:
        """Samples under the `up` outputs of one period."""
        phases = self.phases
        return phases.depth + (phases.start + (phases.up - 1) * phases.down) // phases.up

    @property
    def branches(self) -> int:
        return min(self.phases.down, self.period_width)

    @property
    def branch_depth(self) -> int:
        return ceil_div(self.period_width, self.phases.down)


class DirectTile(NamedTuple):
    threads: int
    team: int  # threads that share an output
    abreast: int  # neighbouring threads that take neighbouring outputs


class BranchTile(NamedTuple):
    """The template arguments of upfirdn_branches.cu, in order."""

    up: int
    run: int  # periods a thread; an odd number of 16-byte packs, so that loads meet no bank twice
    span: int  # threads along a line
    lines: int  # more than one only if their samples interleave in memory
    splits: int  # threads that share out the branches
    branches: int  # in one pass
    steps: int  # taps a phase and branch in one unrolled round; a multiple of 4 if there are several rounds
    rounds: int  # in one pass
    along: int  # threads that copy one row in
    pitch: int  # of rows in shared memory; whole packs
    out_abreast: int  # `lines` if their outputs interleave too, or else 1
    out_along: int
    out_pitch: int
    blocks: int  # that one processor should have registers for
    one_pass: bool  # sums then need no registers while samples are copied in

    @property
    def threads(self) -> int:
        return self.span * self.lines * self.splits

    def grid(self, work: Work) -> tuple[int, int]:
        return ceil_div(work.phases.outputs, self.up * self.run * self.span), ceil_div(
            work.lines.total, self.lines
        )

    def shared_bytes(self, work: Work) -> int:
        samples = self.lines * self.branches * self.pitch * work.sample_bytes
        taps = self.branches * round_up(self.steps * self.rounds * self.up, 4) * work.tap_bytes
        return max(samples + taps, self.splits * self.lines * self.up * self.out_pitch * work.sum_bytes)


class BandTile(NamedTuple):
    """The ten template arguments of upfirdn_bands.cu, in order, and then what may vary between calls."""

    band: int  # outputs a warp; whole 16-byte packs of taps
    run: int  # lanes a thread
    warps: int
    abreast: int  # lanes whose samples interleave in memory
    along: int  # threads that copy one lane in
    out_abreast: int  # the same two for outputs
    out_along: int
    chunk: int  # samples a lane in shared memory at once
    blocks: int  # that one processor should have registers for
    one_pass: bool  # sums then need no registers while samples are copied in
    segment_outputs: int  # a multiple of `up`, unless a segment is the whole line
    block_lanes: int  # up to 32 * run

    @property
    def pitch(self) -> int:
        return self.chunk | 1  # odd, so that a warp's lanes lie in different banks

    def table_size(self, work: Work) -> int:
        return round_up(self.segment_outputs, self.band) * work.band_width(self.band)

    def segments(self, work: Work) -> int:
        return ceil_div(work.phases.outputs, self.segment_outputs)

    def grid(self, work: Work) -> tuple[int, int]:
        lanes = work.lines.total * self.segments(work)
        return ceil_div(self.segment_outputs, self.band * self.warps), ceil_div(lanes, self.block_lanes)

    def shared_bytes(self, work: Work) -> int:
        lanes, outputs = 32 * self.run, self.band * self.warps
        taps = outputs * min(self.chunk, work.band_width(self.band)) * work.tap_bytes
        samples = lanes * self.pitch * work.sample_bytes
        return lanes * _LANE_BYTES + max(taps + samples, lanes * (outputs | 1) * work.sum_bytes)


Tile = DirectTile | BranchTile | BandTile
