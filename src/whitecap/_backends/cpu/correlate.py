"""Plans and runs `correlate` on the CPU."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType, Shape, operand_dtype
from ..._core.boundary import Boundary
from ..._core.integers import even_share, round_up
from ..._core.stencil import Stencil, arranged_axes
from . import correlate_tuning as tuning
from . import pool
from .correlate_kernels import AXIS, JOB, in_tiles
from .correlate_sums import STRIP_BYTES, first_pass, in_dots, in_strips, listed, row_adder
from .lines import address_of
from .row_casts import row_loader, row_storer
from .tuning import MULTIPLIES_PER_MOVE, RUNS_PER_THREAD, VECTOR_BYTES

_PAD_MODES = {boundary: boundary.name.lower() for boundary in Boundary}


class _Plan(NamedTuple):
    job: NDArray[Any]
    axes: NDArray[Any]
    tiles: int
    threads: int
    buffer_bytes: int
    first_pass: NDArray[Any]
    fill: NDArray[Any]  # whose address the job holds


def correlate(out: NDArray[Any], x: NDArray[Any], taps: NDArray[Any], p: Stencil) -> None:
    if p.dtype.char in "gGO":
        _by_windows(out, x.astype(p.dtype, copy=False), taps, p)
        return
    if not (
        taps.dtype.kind == "f" and x.dtype.isnative and x.dtype.char not in "eFDG"
    ):  # tiles convert others
        x = x.astype(operand_dtype(x.dtype, taps.dtype if p.dtype.kind in "iu" else p.dtype), copy=False)
    if p.dtype.kind != "c":
        _real(out, x, taps, p, p.fill, adds=False)
        return
    # Each product of two parts is a real correlation. Parts of x and of the taps are numbered as powers of i.
    written = set()
    for i, (samples, fill) in enumerate(zip(_parts(x), (p.fill.real, p.fill.imag), strict=False)):
        for j, weights in enumerate(_parts(taps)):
            part = (i + j) % 2
            _real(_parts(out)[part], samples, -weights if i + j == 2 else weights, p, fill, part in written)
            written.add(part)


def _parts(array: NDArray[Any]) -> list[NDArray[Any]]:
    return [array.real, array.imag] if array.dtype.kind == "c" else [array]


def _real(
    out: NDArray[Any], x: NDArray[Any], taps: NDArray[Any], p: Stencil, fill: complex, adds: bool
) -> None:
    taps = np.ascontiguousarray(taps)
    dtypes = x.dtype, taps.dtype, out.dtype
    plan = _plan(x.shape, x.strides, out.strides, taps.shape, p, dtypes, fill, adds)
    first_tap = address_of(taps) + (taps.nbytes - taps.itemsize if p.flipped else 0)

    def run(first: int, stop: int, taps: object = taps) -> None:
        buffers = np.zeros(plan.buffer_bytes + VECTOR_BYTES, np.uint8)
        aligned = round_up(address_of(buffers), VECTOR_BYTES)
        addresses = address_of(x), first_tap, address_of(out), aligned
        in_tiles(plan.job, plan.axes, plan.first_pass.copy(), *addresses, first, stop)

    pool.over_range(run, plan.tiles, plan.threads)


@functools.lru_cache(maxsize=512)
def _plan(
    shape: Shape,
    strides: Shape,
    out_strides: Shape,
    tap_shape: Shape,
    p: Stencil,
    dtypes: tuple[DType, DType, DType],
    fill: complex,
    adds: bool,
) -> _Plan:
    stored, summed, out = dtypes
    typed_fill = np.array([summed.type(fill)])
    if summed.kind in "iu":  # the bits are the same without signs, so one compiled stage serves both
        stored = summed = out = np.dtype(f"u{summed.itemsize}")
    size, is_listed = summed.itemsize, p.skips_zeros or p.ordered
    axes = arranged_axes(shape, strides, out_strides, tap_shape, p)
    *outer, rows, columns = axes
    # If the order of the taps keeps a short axis last, the plane is turned, and they are listed by columns.
    is_turned = p.ordered and max(columns.outputs, columns.taps) < tuning.SHORTEST_ROW <= rows.outputs
    if is_turned:
        *_, rows, columns = axes = (*outer, columns, rows)
    multiplies = math.prod(p.outputs) * (math.prod(tap_shape) + MULTIPLIES_PER_MOVE)
    threads = pool.threads_for(multiplies * size // 4)
    planes = math.prod(axis.outputs for axis in outer)

    strip = 2 * STRIP_BYTES // size
    width = min(_even_share(columns.outputs, tuning.WIDEST_TILE_BYTES // size, strip), columns.outputs)
    sum_pitch, across = round_up(width, strip) * size, -(-columns.outputs // width)
    bands = -(-threads * RUNS_PER_THREAD // (planes * across)) if threads > 1 else 1
    height = min(
        _even_share(rows.outputs, min(tuning.TILE_BYTES // sum_pitch, -(-rows.outputs // bands)), 2),
        rows.outputs,
    )
    down = -(-rows.outputs // height)
    high = _even_share(rows.taps, tuning.LONGEST_PASS, 1)
    wide = _even_share(
        columns.taps, max(tuning.LONGEST_LINE_PASS // (height + high - 1), tuning.LONGEST_PASS), 1
    )
    high = 1 if p.ordered and wide < columns.taps and not is_turned else high

    pitch = round_up(sum_pitch + (wide - 1) * size, 64) | 64  # an odd number of cache lines
    sums_offset = round_up((height + high) * pitch, VECTOR_BYTES)
    taps_offset = sums_offset + (height + 1) * sum_pitch  # rows go in pairs, so each buffer has one to spare
    abreast = math.prod(axis.outputs for axis in outer if axis.out_step < columns.out_step)
    is_dots = not is_listed and width * size < VECTOR_BYTES and wide >= tuning.LEAST_TAPS_PER_OUTPUT * width
    add = (
        listed(summed, p.skips_zeros, is_turned) if is_listed else (in_dots if is_dots else in_strips)(summed)
    )
    job = (
        p.boundary, p.is_zero_outside, size, math.prod(axis.taps for axis in outer), abreast, down, across,
        height, width, high, wide, pitch, sum_pitch, sums_offset, taps_offset, address_of(typed_fill),
        row_loader(stored, summed), row_loader(summed, summed), add,
        row_adder(out) if adds else row_storer(out, summed),
        not is_listed and high * wide == math.prod(tap_shape),
        out == summed and columns.out_step == size and not adds,
    )  # fmt: skip
    buffer_bytes = taps_offset + (high * wide + 1) * (2 * size + 8 if is_listed else size)
    records = np.array([job], JOB), np.array(list(map(tuple, axes)), AXIS)
    return _Plan(
        *records, planes * down * across, threads, buffer_bytes, first_pass(summed, is_listed), typed_fill
    )


def _by_windows(out: NDArray[Any], x: NDArray[Any], taps: NDArray[Any], p: Stencil) -> None:
    """Array code, for long doubles and Python objects."""
    margins = [
        (max(0, -first), max(0, first + outputs + count - 1 - length))
        for first, outputs, count, length in zip(p.origin, p.outputs, taps.shape, x.shape, strict=True)
    ]
    options: dict[str, Any] = {"constant_values": p.fill} if p.boundary is Boundary.CONSTANT else {}
    padded = np.pad(x, margins, **{"mode": _PAD_MODES[p.boundary], **options})
    windows = np.lib.stride_tricks.sliding_window_view(padded, taps.shape)
    wanted = tuple(
        slice(max(0, first), max(0, first) + n) for first, n in zip(p.origin, p.outputs, strict=True)
    )
    tap_axes: Any = list(range(taps.ndim))
    window_axes: Any = [..., *tap_axes]
    np.einsum(windows[wanted], window_axes, np.flip(taps) if p.flipped else taps, tap_axes, out=out)


def _even_share(total: int, most: int, unit: int) -> int:
    """The size, in whole units, of the fewest equal parts of about `most` that cover `total`."""
    return round_up(even_share(total, most), unit)
