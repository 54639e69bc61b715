"""Launches `sample` on the GPU."""

import functools
import itertools
import math
import struct
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.integers import ceil_div, round_up
from ..._core.memo import frozen
from ..._core.splines import Part, Sampling, repetition
from . import runtime
from . import spline_tuning as tuning
from .compiler import Instance
from .runtime import Launch, Limits
from .signal import cpp_type, words

_SAMPLING = struct.Struct("=10q2Q3d")
_AXIS = struct.Struct("=4q4d")
_TILE_AXIS = struct.Struct("=6qd")
_PART = struct.Struct("=2q2d")
_ANY_THREADS, _ANY_AXES, _BANKS = 128, 4, 32
_LARGEST_TERM = 2**20  # of a map whose rounding errors stay far below a sample


class Plan(NamedTuple):
    launch: Launch
    fixed: bytes
    offset: int  # in bytes, of a part's input
    parts: bytes  # the end of the job
    slopes: NDArray[Any] | None = None  # if the kernel takes their address, after `fixed`


class _Tiling(NamedTuple):
    channel_bits: int
    thread_bits: list[int]  # for each axis
    steps: int
    repeats: int

    @property
    def tile(self) -> list[int]:
        return [(1 if axis else self.steps) << bits for axis, bits in enumerate(self.thread_bits)]


def sample(out: Array, x: Array, points: Array | None, p: Sampling) -> None:
    if x.ndim > len(p.coordinates) or not runtime.is_aligned(x):
        x = runtime.compact(x)
    if x.dtype.kind != "f" and max(x.size, out.size) < tuning.LEAST_UNCONVERTED:
        x = x.astype(np.float64)
    points = None if points is None else runtime.compact(points)
    plan = plan_for(
        x.shape, x.strides, x.dtype, 0 if points is None else points.itemsize, p, runtime.limits()
    )
    head = words(
        runtime.address(x) - plan.offset,
        0 if points is None else runtime.address(points),
        runtime.address(out),
    )
    if plan.slopes is None:
        runtime.launch(plan.launch, head + plan.fixed + plan.parts)
    else:
        slopes = runtime.compact(plan.slopes)
        runtime.launch(plan.launch, head + plan.fixed + words(runtime.address(slopes)) + plan.parts)


@functools.lru_cache(maxsize=256)
def plan_for(
    shape: Shape, strides: Shape, stored: DType, point_bytes: int, p: Sampling, limits: Limits
) -> Plan:
    (outer, inner), positions, rank = p.batch(shape), math.prod(p.shape), len(p.coordinates)
    steps = tuple(stride // stored.itemsize for stride in strides)
    (sampling, axes), part = sampling_fields(shape, steps, point_bytes, p), p.placed(shape)
    offset = part.offset(strides[p.axes])
    window, outputs = (p.order + 1) ** rank, outer * positions * inner
    is_unrolled = window <= tuning.MOST_WINDOW and rank <= tuning.MOST_TILED_RANK
    if (
        is_unrolled
        and outputs * window >= tuning.LEAST_UNROLLED_TAPS
        and (point_bytes or len(p.shape) <= rank)
    ):
        launch, head, tiles = _in_tiles(shape, strides, stored, bool(point_bytes), p, limits)
        origin = _widened(part.origin[max(len(p.shape) - rank, 0) :], rank, 0)
        return Plan(launch, sampling + head + axes + tiles, offset, _parts(part, shape[p.axes], origin, rank))
    mapped = () if point_bytes else p.shape
    most = round_up(max(rank, len(mapped)), _ANY_AXES)
    instance = Instance("sample_any.cu", f"sample_any<{cpp_type(stored)}, {most}{_part_argument(p)}>")
    fixed = words(rank, len(mapped), p.order, *mapped).ljust(8 * (3 + most), b"\0")
    fixed += axes.ljust(_AXIS.size * most, b"\0")
    slopes = frozen(np.array([slope for each in p.coordinates for slope in each.slopes] or [0.0]))
    launch = Launch(instance, ceil_div(outputs, _ANY_THREADS), _ANY_THREADS)
    parts = _parts(part, shape[p.axes], part.origin[: len(mapped)], most)
    return Plan(launch, sampling + fixed, offset, parts, slopes)


def sampling_fields(shape: Shape, steps: Shape, point_bytes: int, p: Sampling) -> tuple[bytes, bytes]:
    """spline.cuh's `Sampling` after its addresses, and an `Axis` for each coordinate."""
    half, *bounds = p.rounding()
    sampling = _SAMPLING.pack(
        point_bytes, math.prod(p.shape), *p.batch(shape), math.prod(shape[p.first_axis :]), p.mode, p.exact,
        p.sums_far_taps, p.dtype.itemsize, ord(p.dtype.kind), *bounds, half, p.cval, p.margin,
    )  # fmt: skip
    axes = b"".join(
        _AXIS.pack(length, step, *repetition(p.mode.boundary, length), length - 1, *each[1:])
        for length, step, each in zip(p.placed(shape).lengths, steps[p.axes], p.coordinates, strict=True)
    )
    return sampling, axes


def _parts(part: Part, held: Shape, origin: Shape, count: int) -> bytes:
    highs = [
        min(first + n, length) - 1 for first, n, length in zip(part.firsts, held, part.lengths, strict=True)
    ]
    rows = itertools.zip_longest(origin, part.firsts, part.firsts, highs, fillvalue=0)
    return b"".join(_PART.pack(*row) for row in rows).ljust(_PART.size * count, b"\0")


def _part_argument(p: Sampling) -> str:
    return "" if p.part is None else ", true"


def _in_tiles(
    lengths: Shape, strides: Shape, stored: DType, has_points: bool, p: Sampling, limits: Limits
) -> tuple[Launch, bytes, bytes]:
    (outer, inner), rank = p.batch(lengths), len(p.coordinates)
    # The kernel's output has as many axes as its input. Those of a list of points may be regrouped.
    spare = max(len(p.shape) - rank, 0)
    shape = _widened((math.prod(p.shape[: spare + 1]), *p.shape[spare + 1 :]), rank, 1)
    slopes = [_widened(each.slopes or (0.0,), rank, 0.0) for each in p.coordinates]
    may_stage = not has_points and strides[p.axes][-1] == inner * stored.itemsize
    staged = _staging(lengths[p.axes], shape, slopes, inner, stored, p, limits) if may_stage else None
    tiling, boxes = staged or (_cached_tiling(shape, outer, inner, limits), [(0, 0, 0.0)] * rank)
    tiling = tiling._replace(repeats=1) if has_points else tiling  # that route has no loop over repeats
    repeats_channels = bool(staged) or inner > 1 << tiling.channel_bits
    channel_blocks = ceil_div(inner, (tiling.repeats if repeats_channels else 1) << tiling.channel_bits)
    counts = list(map(ceil_div, shape, tiling.tile))
    blocks = channel_blocks * math.prod(counts) * ceil_div(outer, 1 if repeats_channels else tiling.repeats)
    described = zip(shape, counts, tiling.tile, tiling.thread_bits, boxes, strict=True)
    tiles = b"".join(_TILE_AXIS.pack(*each, *box) for *each, box in described)
    result = p.dtype if p.dtype.kind == "f" else np.dtype(f"u{p.dtype.itemsize}")
    types, route = ", ".join(map(cpp_type, (stored, p.real, result))), inner if staged else -has_points
    resident = tuning.tile_blocks((p.order + 1) ** rank * p.real.itemsize)
    numbers = f"{p.order}, {rank}, {int(p.exact)}, {route}, {tuning.THREADS}, {resident}"
    name = f"sample_tiles<{types}, {numbers}{_part_argument(p)}>"
    shared_bytes = boxes[0][0] * boxes[0][1] * stored.itemsize
    return (
        Launch(Instance("sample_tiles.cu", name), blocks, tuning.THREADS, shared_bytes),
        words(channel_blocks, tiling.channel_bits, tiling.repeats, repeats_channels),
        tiles + struct.pack(f"={rank * rank}d", *(slope for row in slopes for slope in row)),
    )


def _widened(values: tuple[Any, ...], rank: int, filler: Any) -> tuple[Any, ...]:
    """Threads step along the first axis, so new ones come after it."""
    return (values[0], *(filler,) * (rank - len(values)), *values[1:])


def _thread_bits(shape: Shape, bits: int, most: Shape) -> list[int]:
    """Shares out the bits of a thread's number. The last axes get `most`, or more if the rest are short."""
    shares = [0] * len(shape)
    for caps in ((*most[: len(shape) - 1], bits), (bits,) * len(shape)):
        for axis, cap in zip(reversed(range(len(shape))), caps, strict=True):
            shares[axis] += min(cap, (shape[axis] - 1).bit_length() - shares[axis], bits - sum(shares))
    shares[0] += bits - sum(shares)
    return shares


def _cached_tiling(shape: Shape, outer: int, inner: int, limits: Limits) -> _Tiling:
    bits = tuning.THREADS.bit_length() - 1
    channel_bits = 0
    if inner >= tuning.LEAST_CHANNEL_LANES:  # a warp's worth, and more only if each thread still has many
        channel_bits = min(bits, (max(min(inner, _BANKS), inner // tuning.REPEATS) - 1).bit_length())
    lanes, outputs = 1 << channel_bits, outer * math.prod(shape) * inner
    each = max(1, outputs // (limits.processors * tuning.BLOCKS_PER_PROCESSOR * tuning.THREADS))
    repeats = min(tuning.REPEATS, ceil_div(inner, lanes) if inner > lanes else outer, max(each, 4))
    steps = max(1, min(tuning.STEPS, 2 * tuning.REPEATS // repeats, each // repeats))
    return _Tiling(channel_bits, _thread_bits(shape, bits - channel_bits, tuning.THREAD_BITS), steps, repeats)


def _staging(
    lengths: Shape, shape: Shape, slopes: list[Any], inner: int, stored: DType, p: Sampling, limits: Limits
) -> tuple[_Tiling, list[tuple[int, int, float]]] | None:
    """The largest tile whose box fits and repays its copying, and the box's length, stride and start."""
    rank = len(shape)
    terms = (term for each in p.coordinates for term in (*each.slopes, each.start, each.lead))
    is_tame = all(abs(term) < _LARGEST_TERM for term in terms)
    if not (is_tame and rank in tuning.STAGED_BITS and inner <= tuning.MOST_STAGED_CHANNELS):
        return None
    most_share = tuning.box_share((p.order + 1) ** rank)
    bits = _thread_bits(shape, tuning.THREADS.bit_length() - 1, tuning.STAGED_BITS[rank])
    for halvings in range(tuning.STAGED_STEPS.bit_length()):
        tiling = _Tiling(0, bits, tuning.STAGED_STEPS >> halvings, inner)
        spans = [[slope * (side - 1) for slope, side in zip(row, tiling.tile, strict=True)] for row in slopes]
        # An eighth of a sample on each side covers the rounding of the coordinates.
        starts = [sum(min(span, 0) for span in row) - (p.order - 1) / 2 - 0.125 for row in spans]
        box = [math.ceil(sum(map(abs, row)) + 0.25) + p.order + 1 for row in spans]
        # Lanes follow a row of the output: if that is nearly a row of the input, columns alone pick banks.
        pitch = box[-1] * inner
        pitch = round_up(pitch, _BANKS) if rank == 2 and 0.85 <= abs(slopes[-1][-1]) <= 1 else pitch | 1
        strides = [box[1] * pitch, pitch, inner][-rank:]
        fits = box[0] * strides[0] * stored.itemsize <= min(tuning.STAGED_BYTES, limits.shared_bytes)
        fits &= all(side < tuning.MOST_BOX_SIDE * length for side, length in zip(box, lengths, strict=True))
        if fits and math.prod(box) <= most_share * math.prod(tiling.tile):
            return tiling, list(zip(box, strides, starts, strict=True))
    return None
