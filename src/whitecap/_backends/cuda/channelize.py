"""Launches `channelize` on the GPU: one fused kernel where a tile holds enough rows, or else cuFFT too."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

from ..._core.arrays import Array, DType, real_dtype
from ..._core.channels import Channels
from ..._core.integers import ceil_div, round_up
from ..._core.lines import Lines
from ..._interop import library_of
from . import channelize_tuning as tuning
from . import runtime
from .block_fft import PROCESSOR_REGISTERS, BlockFft, block_fft
from .compiler import Instance
from .runtime import Launch, Limits
from .segment_steps import addresses
from .signal import cpp_type, readable, signal_head, signal_tail, words
from .tuning import PLAIN_THREADS

_FILE = "channelize.cu"
_BANK_BYTES = 128  # all of shared memory's banks, side by side


class _Tile(NamedTuple):
    fft: BlockFft
    run: int
    runs: int
    pitch: int

    @property
    def rows(self) -> int:
        return self.run * self.runs

    @property
    def transformed_rows(self) -> int:
        return round_up(self.rows, self.fft.threads // self.fft.team)

    @property
    def shared_bytes(self) -> int:
        return self.transformed_rows * self.pitch * 2 * self.fft.real.itemsize

    def cost(self, stage: int) -> float:
        """Instructions for each row, counting those of idle threads."""
        loads = self.run + 2 * stage - 1
        each_run = tuning.RUN_COST + tuning.LOAD_COST * loads + 2 * self.run * stage
        sums = round_up(self.runs * self.fft.size, self.fft.threads) * each_run
        passes = len(self.fft.radices) * (2 if self.fft.chirped else 1)
        transforms = self.transformed_rows * self.fft.points * passes * tuning.PASS_COST
        return (sums + transforms) / self.rows


def channelize(out: Array, x: Array, taps: Array, history: Array | None, p: Channels) -> None:
    axis = x.ndim - 1
    x, lines = readable(x, axis)
    if lines.step != x.itemsize:  # the kernels reach a run's samples at constant offsets
        x, lines = readable(runtime.compact(x), axis)
    taps, history = runtime.compact(taps), None if history is None else runtime.compact(history)
    fft, launch, fields = _plan(lines, x.dtype, taps.dtype, p, runtime.limits())
    twiddles = fft and fft.twiddles()
    runtime.launch(launch, signal_head(x, axis, history=history) + fields + addresses(taps, twiddles, out))
    if fft is None and p.width > 1:
        sums = out.reshape(-1, p.width)
        spectra = library_of(sums).fft("fft", sums, spare=True)
        if runtime.address(spectra) != runtime.address(sums):
            sums[...] = spectra


@functools.lru_cache(maxsize=512)
def _plan(
    lines: Lines, stored: DType, tap: DType, p: Channels, limits: Limits
) -> tuple[BlockFft | None, Launch, bytes]:
    fields = signal_tail(lines, stored.itemsize) + words(p.width, p.start, p.rows, p.tap_count, p.depth)
    types, stage = f"{cpp_type(stored)}, {cpp_type(tap)}", tuning.STAGE_BYTES // tap.itemsize
    stages = f"{stage if p.depth > stage else 0}, {(p.depth - 1) % stage + 1}"
    tile = _tile(p.width, min(p.depth, stage), p.dtype, limits)
    if tile is None:
        run = tuning.RUN_BYTES // p.dtype.itemsize
        runs, instance = (
            ceil_div(p.rows, run),
            Instance(_FILE, f"branch_sums<{types}, Branch<{run}, {stages}>>"),
        )
        blocks = ceil_div(lines.total * runs * p.width, PLAIN_THREADS)
        return None, Launch(instance, blocks, PLAIN_THREADS), fields + words(runs)
    fft, tiles = tile.fft, ceil_div(p.rows, tile.rows)
    in_order = fft.team * p.dtype.itemsize < tuning.LEAST_STORED_BYTES
    arguments = types, f"Branch<{tile.run}, {stages}>", tile.runs, tile.pitch, in_order
    launch = fft.launch(_FILE, "channelize", *arguments, teams=1)
    return (
        fft,
        launch._replace(blocks=lines.total * tiles, shared_bytes=tile.shared_bytes),
        fields + words(tiles),
    )


@functools.lru_cache(maxsize=256)
def _tile(width: int, stage: int, dtype: DType, limits: Limits) -> _Tile | None:
    fft = block_fft(width, real_dtype(dtype), None, dtype.itemsize, limits) if width > 1 else None
    if fft is None:
        return None
    best = None
    for tile in _fitting_tiles(fft, stage, dtype.itemsize, limits):
        if best is None or tuning.WORTHWHILE * tile.cost(stage) < best.cost(stage):
            best = tile
    if best is None:
        return None
    resident = min(
        PROCESSOR_REGISTERS // (max(tuning.REGISTERS, fft.registers()) * best.fft.threads),
        limits.shared_bytes // best.shared_bytes,
    )
    return best._replace(fft=best.fft._replace(resident=max(resident, 1)))


def _fitting_tiles(fft: BlockFft, stage: int, point_bytes: int, limits: Limits) -> Iterator[_Tile]:
    """Small blocks, long runs and small tiles come first."""
    # Teams that share a warp, and likewise runs, fall in different banks if they lie an odd way apart.
    banks = _BANK_BYTES // point_bytes
    pitch = round_up(fft.pitch, fft.team) | fft.team if fft.team < banks else fft.pitch
    lengths = range(tuning.RUN_BYTES // point_bytes, 0, -1)
    for threads in tuning.THREADS:
        block = fft._replace(least_threads=threads)
        one_row_each = block.threads // fft.team * pitch * point_bytes
        room = min(max(block.threads * tuning.TILE_BYTES_PER_THREAD, one_row_each), limits.shared_bytes)
        for run in lengths:
            if (fft.size >= banks or run % 2) and run + stage - 1 <= tuning.MOST_LOADS_PER_SAMPLE * run:
                tile = _Tile(block, run, 1, pitch)
                while tile.shared_bytes <= room:
                    yield tile
                    tile = tile._replace(runs=tile.runs + 1)
