"""The passes of a transform that outgrows the cache, whose line is a matrix.

Each pass transforms the columns, with neighbours in a register's lanes as they lie. A panel of a few such
tiles fills whole cache lines. The first pass twiddles and writes its columns as rows, so that the second
leaves the bins in order, in place.
"""

from typing import Any, NamedTuple

from .compiler import helper, kernel
from .complex_lanes import read_parts, write_parts
from .lane_fft import POINT_BYTES, Rows, forward, store_rows
from .memory import converted, size_of
from .pointers import pointer_to
from .registers import REGISTER_BYTES, everywhere, get, put


class Roots(NamedTuple):
    """The addresses of two tables of complex128, whose entries multiply to any root of unity."""

    coarse: int
    fine: int
    fine_bits: int


class Pass(NamedTuple):
    out: int
    x: int
    columns: int
    panels: int
    lane_roots: int  # for each bin, its root to the power of each lane's number; 0 in the second pass
    roots: Roots
    real_gain: float  # of what the second pass writes
    imag_gain: float  # of that, and of what the first reads: an inverse conjugates both


@helper
def _root(roots: Roots, power: int) -> complex:
    coarse = pointer_to(roots.coarse + 16 * (power >> roots.fine_bits), 0.0)
    fine = pointer_to(roots.fine + 16 * (power & ((1 << roots.fine_bits) - 1)), 0.0)
    return complex(coarse[0] * fine[0] - coarse[1] * fine[1], coarse[0] * fine[1] + coarse[1] * fine[0])


@kernel
def transform_columns(
    p: Pass, first: int, stop: int, tiles: int, passes: Any, places: Any, real: Any
) -> None:
    """The last tile overlaps the one before it. They share a panel, which is read before it is written."""
    size, lanes, cell = len(places) - 1, REGISTER_BYTES // size_of(real), 2 * size_of(real)
    pitch, last, tile_count = 2 * (size + 1), p.columns - lanes, (p.columns + lanes - 1) // lanes
    real_gain, imag_gain = everywhere(p.real_gain, real), everywhere(p.imag_gain, real)
    read_gain = imag_gain if p.lane_roots else everywhere(1, real)
    ordered, tiles = tiles, tiles + pitch * REGISTER_BYTES
    for panel in range(first, stop):
        begin = panel * tile_count // p.panels
        count = (panel + 1) * tile_count // p.panels - begin
        for n in range(size):
            for tile in range(count):
                re, im = read_parts(p.x + (n * p.columns + min((begin + tile) * lanes, last)) * cell, real)
                put(tiles, tile * pitch + 2 * n, re)
                put(tiles, tile * pitch + 2 * n + 1, im * read_gain)
        for tile in range(count):
            bins, left = tiles + tile * pitch * REGISTER_BYTES, min((begin + tile) * lanes, last)
            forward(bins, passes)
            if p.lane_roots:
                _twiddle(ordered, bins, p, left, places, real)
                rows = Rows(p.out, p.columns, p.columns, size * cell, 0)
                store_rows(ordered, 1, ordered + size * POINT_BYTES, rows, left, 0, 2 * size, real)
        for k in range(0 if p.lane_roots else size):
            for tile in range(count):
                place = tile * pitch + 2 * places[k]
                re, im = get(tiles, place, real) * real_gain, get(tiles, place + 1, real) * imag_gain
                write_parts(p.out + (k * p.columns + min((begin + tile) * lanes, last)) * cell, re, im)


@helper
def _twiddle(ordered: int, bins: int, p: Pass, left: int, places: Any, real: Any) -> None:
    for k in range(len(places) - 1):
        root = _root(p.roots, k * left)
        root_re, root_im = everywhere(root.real, real), everywhere(root.imag, real)
        lane_re, lane_im = read_parts(p.lane_roots + k * POINT_BYTES, real)
        turn_re, turn_im = lane_re * root_re - lane_im * root_im, lane_re * root_im + lane_im * root_re
        re, im = get(bins, 2 * places[k], real), get(bins, 2 * places[k] + 1, real)
        put(ordered, 2 * k, re * turn_re - im * turn_im)
        put(ordered, 2 * k + 1, re * turn_im + im * turn_re)


@kernel
def join_opposites(
    out: int, x: int, half: int, roots: Roots, sign: int, gain: float, first: int, stop: int, real: Any
) -> None:
    """Between a real line's bins and those of its samples in pairs, as complex numbers. x may be `out`."""
    to, bins = pointer_to(out, real), pointer_to(x, real)
    for k in range(first + 1, stop + 1):
        here, there, root = 2 * k, 2 * (half - k), _root(roots, k)
        even_re, even_im = (
            gain * bins[here] + gain * bins[there],
            gain * bins[here + 1] - gain * bins[there + 1],
        )
        rest_re, rest_im = (
            gain * bins[here] - gain * bins[there],
            gain * bins[here + 1] + gain * bins[there + 1],
        )
        odd_re = rest_re * root.imag - sign * rest_im * root.real
        odd_im = rest_im * root.imag + sign * rest_re * root.real
        to[there], to[there + 1] = converted(even_re - odd_re, real), converted(odd_im - even_im, real)
        to[here], to[here + 1] = converted(even_re + odd_re, real), converted(even_im + odd_im, real)
