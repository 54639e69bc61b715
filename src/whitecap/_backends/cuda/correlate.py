"""Launches `correlate` on the GPU, with the kernel and the tile that `correlate_tuning` picks."""

import functools
import math
import struct
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array, DType, Shape, operand_dtype, real_dtype
from ..._core.integers import ceil_div
from ..._core.stencil import Stencil, arranged_axes, dense_steps
from . import correlate_tuning as tuning
from . import runtime
from .compiler import Instance
from .correlate_tuning import PlaneTile, Teams, Work
from .runtime import Launch, Limits
from .signal import cpp_type, words

_pack_addresses = struct.Struct("=3Q").pack


class _Plan(NamedTuple):
    launch: Launch
    fields: bytes  # of the job, after the addresses
    shares: int = 1


def correlate(out: Array, x: Array, taps: Array, p: Stencil) -> None:
    x = x if runtime.is_aligned(x) else runtime.compact(x)
    taps = runtime.compact(taps)
    plan = _plan(x.shape, x.strides, x.dtype, taps.shape, taps.dtype, p, runtime.limits())
    target = out if plan.shares == 1 else runtime.empty((plan.shares, *out.shape), out.dtype)
    first_tap = runtime.address(taps) + (taps.nbytes - taps.itemsize if p.flipped else 0)
    addresses = _pack_addresses(runtime.address(x), first_tap, runtime.address(target))
    runtime.launch(plan.launch, addresses + plan.fields)
    if plan.shares > 1:
        target.sum(axis=0, dtype=out.dtype, out=out)


@functools.lru_cache(maxsize=512)
def _plan(
    shape: Shape, strides: Shape, stored: DType, tap_shape: Shape, tap: DType, p: Stencil, limits: Limits
) -> _Plan:
    steps = tuple(stride // stored.itemsize for stride in strides)
    axes = arranged_axes(shape, steps, dense_steps(p.outputs), tap_shape, p)
    if tap.kind not in "fc" and p.dtype.kind in "iu":
        # Signs matter only to operands that must be widened, so the others share one compiled kernel.
        out = tap = np.dtype(f"u{p.dtype.itemsize}")
        stored = out if stored.itemsize == out.itemsize else stored
        total = np.promote_types(out, np.uint32)
        fill = struct.pack("=Q2d", int(p.fill.real) % 2**64, 0, 0)
    else:
        out, total = p.dtype, tap if p.dtype.kind in "iu" else p.dtype
        fill = struct.pack("=Q2d", 0, p.fill.real, p.fill.imag)
    sample_bytes, tap_bytes = (operand_dtype(each, total).itemsize for each in (stored, tap))
    work = Work(axes, sample_bytes, tap_bytes, total.itemsize, 1 + (total.kind == "c"), p.ordered)
    types = ", ".join(map(cpp_type, (stored, tap, out, real_dtype(total))))
    problem = f"Stencil<{types}, {len(axes)}, {int(p.skips_zeros)}, {int(p.ordered)}>"
    tile = tuning.correlate_tile(work, limits)
    plan = _in_tiles(problem, work, tile) if isinstance(tile, PlaneTile) else _directly(problem, work, tile)
    head = words(p.boundary) + fill + b"".join(words(*axis) for axis in axes)
    return plan._replace(fields=head + plan.fields)


def _directly(problem: str, work: Work, teams: Teams) -> _Plan:
    threads = tuning.DIRECT_THREADS
    instance = Instance("correlate_direct.cu", f"correlate_direct<{problem}, {threads}>")
    blocks = ceil_div(work.outputs * teams.team, threads) * teams.shares
    fields = words(work.outputs, work.taps // work.axes[-1].taps, *teams)
    return _Plan(Launch(instance, blocks, threads, threads * work.sum_bytes), fields, teams.shares)


def _in_tiles(problem: str, work: Work, tile: PlaneTile) -> _Plan:
    *outer, _, columns = work.axes
    cuts = [f"Cut<{cut.step}, {cut.tail}, {cut.span}>" for cut in (tile.vertical, tile.horizontal)]
    arguments = ", ".join([*cuts, *(str(each).lower() for each in tile[2:])])
    instance = Instance("correlate_tiles.cu", f"correlate_tiles<{problem}, PlaneTile<{arguments}>>")
    planes, down, across = tile.grid(work)
    abreast = math.prod(axis.outputs for axis in outer if axis.out_step < columns.out_step)
    launch = Launch(instance, planes * down * across, tile.across * tile.down, tile.shared_bytes(work))
    return _Plan(launch, words(down, across, math.prod(axis.taps for axis in outer), abreast))
