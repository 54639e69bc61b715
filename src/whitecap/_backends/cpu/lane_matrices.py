"""Small matrices of as many problems as a register has lanes. Each element is a register, in C order."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.integers import ceil_div
from ..._core.radar import Kalman
from . import pool
from .compiler import helper, keep_compact
from .lane_fft import POINT_BYTES, Rows, load_rows, new_tile, store_rows
from .lines import address_of, zero_like
from .memory import read, size_of, write
from .registers import REGISTER_BYTES, everywhere, get, put

Matrix = tuple[Any, Any, Any]  # its address, and the registers from one row and one column to the next


def in_lanes(
    step: Callable[..., None], operands: list[NDArray[Any]], spare: int, multiplies: int, p: Kalman
) -> None:
    """Calls `step(table, first, stop, work, states, inputs, real)` on groups of filters.

    `work` has room for the operands and `spare` more registers. `table` describes them to `load` and `store`.
    """
    dense = [np.ascontiguousarray(each) for each in operands]
    sizes = [each.shape[-2] * each.shape[-1] for each in dense]
    table = np.array(
        [
            (address_of(each), p.points, size, size * each.itemsize * (each.size > size), sum(sizes[:index]))
            for index, (each, size) in enumerate(zip(dense, sizes, strict=True))
        ],
        np.int64,
    )

    def work(first: int, stop: int) -> None:
        tile = new_tile(2 + sum(sizes) + spare)
        step(table, first, stop, address_of(tile) + POINT_BYTES, p.states, p.inputs, zero_like(p.real))

    groups = ceil_div(p.points * p.real.itemsize, REGISTER_BYTES)
    pool.over_range(work, groups, pool.threads_for(p.points * multiplies))


@helper
def place(table: Any, operand: int, work: int) -> int:
    """Where an operand lies in the work area; for the one past the last, where the spare registers start."""
    last = len(table) - 1
    return work + (table[operand, 4] if operand <= last else table[last, 4] + table[last, 2]) * REGISTER_BYTES


@helper
def _rows_of(table: Any, operand: int) -> Rows:
    return Rows(table[operand, 0], table[operand, 1], 1, 0, table[operand, 3])


@helper
def load(table: Any, group: int, is_first: bool, work: int, real: Any) -> None:
    """Every operand of a group; a shared one stays from the first. Spare lanes repeat the last filter."""
    keep_compact()
    size = size_of(real)
    lanes = REGISTER_BYTES // size
    for operand in range(len(table)):
        rows, count, tile = _rows_of(table, operand), table[operand, 2], place(table, operand, work)
        if not (rows.pitch or is_first):
            continue
        if count >= lanes:
            load_rows(tile, 1, work - POINT_BYTES, rows, group * lanes, 0, count, real)
            continue
        for lane in range(lanes):
            source = rows.address + min(group * lanes + lane, rows.total - 1) * rows.pitch
            for n in range(count):
                write(tile + n * REGISTER_BYTES + lane * size, read(source + n * size, real))


@helper
def store(table: Any, group: int, work: int, real: Any) -> None:
    """The first two operands, which are the state."""
    keep_compact()
    size = size_of(real)
    lanes = REGISTER_BYTES // size
    for operand in range(2):
        rows, count, tile = _rows_of(table, operand), table[operand, 2], place(table, operand, work)
        if count >= lanes:
            store_rows(tile, 1, work - POINT_BYTES, rows, group * lanes, 0, count, real)
            continue
        for lane in range(min(lanes, rows.total - group * lanes)):
            target = rows.address + (group * lanes + lane) * rows.pitch
            for n in range(count):
                write(target + n * size, read(tile + n * REGISTER_BYTES + lane * size, real))


@helper
def by_rows(address: int, columns: int) -> Matrix:
    return address, columns, np.int64(1)


@helper
def transposed(matrix: Matrix) -> Matrix:
    return matrix[0], matrix[2], matrix[1]


@helper
def multiply(
    out: Matrix, base: Matrix, scale: int, left: Matrix, right: Matrix, shape: tuple[int, int, int], real: Any
) -> None:
    """`out = base + scale * left @ right`, for shapes (rows, terms) and (terms, columns).

    `scale` is the address of a register. A base with no strides is one register for every element.
    """
    keep_compact()
    rows, terms, columns = shape
    factor, zero = get(scale, 0, real), everywhere(0, real)
    # Two rows by two columns hide the adder's latency. An odd one out is taken twice.
    for i in range(0, rows, 2):
        lower = min(i + 1, rows - 1)
        for j in range(0, columns, 2):
            later = min(j + 1, columns - 1)
            a = b = c = d = zero
            for k in range(terms):
                up, down = _at(left, i, k, real), _at(left, lower, k, real)
                near, far = _at(right, k, j, real), _at(right, k, later, real)
                a, b, c, d = a + up * near, b + up * far, c + down * near, d + down * far
            a, b = _at(base, i, j, real) + factor * a, _at(base, i, later, real) + factor * b
            c, d = _at(base, lower, j, real) + factor * c, _at(base, lower, later, real) + factor * d
            put(out[0], i * out[1] + j * out[2], a)
            put(out[0], i * out[1] + later * out[2], b)
            put(out[0], lower * out[1] + j * out[2], c)
            put(out[0], lower * out[1] + later * out[2], d)


@helper
def _at(matrix: Matrix, i: int, j: int, real: Any) -> Any:
    return get(matrix[0], i * matrix[1] + j * matrix[2], real)


@helper
def constants(address: int, real: Any) -> tuple[Matrix, int, int, int]:
    """Fills three registers. Gives a base of zeros, the scales 1 and -1, and the address after them."""
    for index, value in enumerate((0, 1, -1)):
        put(address, index, everywhere(value, real))
    zeros = address, np.int64(0), np.int64(0)
    return zeros, address + REGISTER_BYTES, address + 2 * REGISTER_BYTES, address + 3 * REGISTER_BYTES


@helper
def solve(tile: int, rows: int, columns: int, real: Any) -> None:
    """Gauss-Jordan elimination with a pivot for each lane. The columns past the square become the solution.

    It uses one register past the matrix.
    """
    keep_compact()
    size, pitch, inverse = size_of(real), columns * REGISTER_BYTES, tile + rows * columns * REGISTER_BYTES
    for k in range(rows):
        for lane in range(0, REGISTER_BYTES, size):
            top, best = tile + k * REGISTER_BYTES + lane, k
            for i in range(k + 1, rows):
                if abs(read(top + i * pitch, real)) > abs(read(top + best * pitch, real)):
                    best = i
            for at in range(top, top + (columns - k) * REGISTER_BYTES * (best != k), REGISTER_BYTES):
                held = read(at + k * pitch, real)
                write(at + k * pitch, read(at + best * pitch, real))
                write(at + best * pitch, held)
            write(inverse + lane, np.reciprocal(read(top + k * pitch, real)))
        for j in range(k + 1, columns):
            scaled = get(tile, k * columns + j, real) * get(inverse, 0, real)
            for i in range(rows):
                rest = get(tile, i * columns + j, real) - get(tile, i * columns + k, real) * scaled
                put(tile, i * columns + j, scaled if i == k else rest)
