"""Sums over sliding windows that never subtract, at a cost that hardly grows with the window.

Widths and steps count bytes.
"""

from typing import Any, NamedTuple

from .compiler import helper, keep_compact
from .memory import read, size_of, write
from .tuning import VECTOR_BYTES
from .vectors import add, splat


class Strip(NamedTuple):
    """Some columns of a plane. `zeros` stands for every row outside it."""

    address: int
    row_stride: int
    rows: int
    width: int
    zeros: int


@helper
def add_rows(out: int, first: int, second: int, width: int, real: Any) -> None:
    """`out` may be either of the others, and lie before the second."""
    keep_compact()
    zero, vectors = splat(real), width - width % VECTOR_BYTES
    for offset in range(0, vectors, VECTOR_BYTES):
        write(out + offset, add(read(first + offset, zero), read(second + offset, zero)))
    for offset in range(vectors, width, size_of(real)):
        write(out + offset, read(first + offset, real) + read(second + offset, real))


@helper
def row_of(strip: Strip, row: int) -> int:
    return strip.address + row * strip.row_stride if 0 <= row < strip.rows else strip.zeros


@helper
def slide_down(
    strip: Strip, top: int, terms: int, follows: bool, state: int, pitch: int, real: Any
) -> tuple[int, int]:
    """Two rows whose sum is that of the `terms` rows from `top` on, kept in `terms + 1` rows of `state`.

    Rows come in blocks of `terms`, so a window is the end of one block and the start of the next. Each row
    is then read twice, in a stream. A call `follows` if the last one on this state was for the row above.
    """
    keep_compact()
    if not terms:
        return strip.zeros, strip.zeros
    phase, start = top % terms, state + terms * pitch
    block = top - phase
    if phase == 0 or not follows:
        add_rows(start, strip.zeros, strip.zeros, strip.width, real)
        for n in range(terms - 1, phase - 1, -1):
            add_rows(state + n * pitch, row_of(strip, block + n), state + (n + 1) * pitch, strip.width, real)
    for n in range(max(phase - 1, 0) if follows else 0, phase):
        add_rows(start, start, row_of(strip, block + terms + n), strip.width, real)
    return state + phase * pitch, start


@helper
def slide_along(out: int, source: int, terms: int, width: int, spare: int, zeros: int, real: Any) -> None:
    """Each output is the sum of the `terms` cells from its own on: half as many pairs of cells, and so on."""
    keep_compact()
    step, so_far = size_of(real), zeros
    while terms:
        if terms % 2:
            add_rows(out, so_far, source, width, real)
            source, so_far = source + step, out
        terms //= 2
        if terms:
            add_rows(spare, source, source + step, width + 2 * (terms - 1) * step, real)
        source, step = spare, 2 * step
