"""The ways in which the CPU's correlation adds a patch of taps to a tile's sums."""

from typing import Any

import numpy as np

from ..._core.arrays import DType
from ..._core.separable import Form
from ..._core.stencil import NEGLIGIBLE
from .compiler import helper, keep_compact
from .correlate_vectors import add_product
from .memory import converted, read, write
from .prefetching import prefetch
from .row_sums import row_sums
from .stages import Stage, call, stage
from .tuning import VECTOR_BYTES
from .vectors import read_vector, splat

STRIP_BYTES = 2 * VECTOR_BYTES
_FIELDS = (
    "sums sum_pitch samples pitch taps "  # addresses of buffers, and the bytes between their rows
    "ahead ahead_pitch "  # likewise for the next tile's samples, which may lie anywhere
    "height width high wide "  # of the outputs, and of the taps
    "is_fresh overlaps "  # whether there are no sums yet; whether the last strips move back to fit
    "row_sums"  # the stage that `listed` calls
)
PASS = np.dtype([(name, "i8") for name in _FIELDS.split()])


def first_pass(dtype: DType, is_listed: bool) -> np.ndarray[Any, Any]:
    passes = np.zeros(1, PASS)
    passes["row_sums"] = is_listed and row_sums(int(Form.FREE), dtype)
    return passes


@stage(PASS)
def in_strips(dtype: DType) -> Stage:
    """Two strips of sums stay in registers while the taps go by.

    One lies above the other, so that each unaligned load serves both, or beside it if there is only one row.
    """
    like, size = dtype.type(0), dtype.itemsize

    def run(now: Any) -> None:
        keep_compact()
        pitch, taps, high, zero = now.pitch, now.taps, now.high, splat(like)
        tap_pitch, span, is_line = now.wide * size, now.width * size, now.height == 1
        below, sums_below = (STRIP_BYTES, STRIP_BYTES) if is_line else (pitch, now.sum_pitch)
        stride = (1 + is_line) * STRIP_BYTES
        for pair in range(0, now.height, 2):
            row = max(0, min(pair, now.height - 2)) if now.overlaps else pair
            for start in range(0, span, stride):
                offset = min(start, span - stride) if now.overlaps else start
                ahead = now.ahead + row * now.ahead_pitch + offset
                for at in range(ahead, ahead + STRIP_BYTES, 64):
                    prefetch(at)
                    prefetch(at + now.ahead_pitch)
                line, target = now.samples + row * pitch + offset, now.sums + row * now.sum_pitch + offset
                upper = lower = (zero, zero)
                # Rows of samples that only one strip needs go in pairs, to keep all the sums busy.
                for k in range(high if is_line else 1):
                    last = k if is_line else high - 1
                    at, other = line + k * pitch, line + below + last * pitch
                    tap, other_tap = taps + k * tap_pitch, taps + last * tap_pitch
                    for step in range(0, tap_pitch, size):
                        upper = _add_scaled(upper, _read_strip(at + step, like), read(tap + step, like))
                        lower = _add_scaled(
                            lower, _read_strip(other + step, like), read(other_tap + step, like)
                        )
                for k in range(1, 1 if is_line else high):
                    at, tap = line + k * pitch, taps + k * tap_pitch
                    for step in range(0, tap_pitch, size):
                        window = _read_strip(at + step, like)
                        upper = _add_scaled(upper, window, read(tap + step, like))
                        lower = _add_scaled(lower, window, read(tap - tap_pitch + step, like))
                _keep(target, upper, now.is_fresh, like)
                _keep(target + sums_below, lower, now.is_fresh, like)

    return run


@helper
def _read_strip(address: int, like: Any) -> Any:
    return read_vector(address, like), read_vector(address + VECTOR_BYTES, like)


@helper
def _add_scaled(sums: Any, strip: Any, factor: Any) -> Any:
    tap = splat(factor)
    return add_product(sums[0], strip[0], tap), add_product(sums[1], strip[1], tap)


@helper
def _keep(target: int, sums: Any, is_fresh: int, like: Any) -> None:
    """Each pass is summed apart and then added, which loses less to rounding."""
    if not is_fresh:
        sums = _add_scaled(sums, _read_strip(target, like), converted(1, like))
    write(target, sums[0])
    write(target + VECTOR_BYTES, sums[1])


@stage(PASS)
def in_dots(dtype: DType) -> Stage:
    """For rows with fewer outputs than a vector has lanes: the lanes run along the taps instead."""
    zero, one, size = dtype.type(0), dtype.type(1), dtype.itemsize

    def run(now: Any) -> None:
        keep_compact()
        tap_pitch = now.wide * size
        whole = tap_pitch // VECTOR_BYTES * VECTOR_BYTES
        for row in range(now.height):
            spare = now.sums + row * now.sum_pitch + VECTOR_BYTES
            for column in range(now.width):
                target = now.sums + row * now.sum_pitch + column * size
                lanes, total = splat(zero), zero if now.is_fresh else read(target, zero)
                for k in range(now.high):
                    line, tap = now.samples + (row + k) * now.pitch + column * size, now.taps + k * tap_pitch
                    for at in range(0, whole, VECTOR_BYTES):
                        lanes = add_product(lanes, read_vector(line + at, zero), read_vector(tap + at, zero))
                    for at in range(whole, tap_pitch, size):
                        total = add_product(total, read(line + at, zero), read(tap + at, zero))
                write(spare, lanes)
                for at in range(0, VECTOR_BYTES, size):
                    total = add_product(total, read(spare + at, zero), one)
                write(target, total)

    return run


@stage(PASS)
def listed(dtype: DType, skips_zeros: bool, by_columns: bool) -> Stage:
    """Adds the products one by one, in order. The lists of weights and of offsets follow the taps."""
    zero, one, size = dtype.type(0), dtype.type(1), dtype.itemsize

    def run(now: Any) -> None:
        keep_compact()
        high, wide, count = now.high, now.wide, 0
        weights = now.taps + high * wide * size
        table, span = weights + (high * wide + 1) * size, -(-now.width * size // VECTOR_BYTES) * VECTOR_BYTES
        for k in range(high * wide):
            i, j = (k % high, k // high) if by_columns else (k // wide, k % wide)
            tap = read(now.taps + (i * wide + j) * size, zero)
            if abs(tap) > NEGLIGIBLE or not skips_zeros:
                write(weights + count * size, tap)
                write(table + 8 * count, i * now.pitch + j * size)
                count += 1
        write(weights + count * size, one)  # for the sums so far, which come first by being listed last
        for row in range(now.height):
            line, target = now.samples + row * now.pitch, now.sums + row * now.sum_pitch
            for at in range(0, span if now.is_fresh else 0, VECTOR_BYTES):
                write(target + at, splat(zero))
            write(table + 8 * count, target - line)
            call(now.row_sums, target, line, table, count + 1, weights, span)

    return run


@stage()
def row_adder(dtype: DType) -> Stage:
    """Like `row_storer`, but adds to what is there."""
    like, size = dtype.type(0), dtype.itemsize

    def run(sums: int, row: int, step: int, count: int) -> None:
        keep_compact()
        for i in range(count):
            write(row + i * step, read(row + i * step, like) + read(sums + i * size, like))

    return run
