"""`phase_steps` on the CPU. In a compact array, the next sample lies a fixed way on, whatever the axis."""

import math
from typing import Any

from numpy.typing import NDArray

from . import pool
from .compiler import helper, ordered_kernel
from .elementary import angle_of
from .lines import address_of, zero_like
from .memory import converted, size_of
from .mix_tuning import ANGLE_MULTIPLIES
from .pointers import pointer_to


def phase_steps(out: NDArray[Any], x: NDArray[Any], previous: NDArray[Any] | None, p: Any) -> None:
    x, real = _compact(x), zero_like(p.dtype)
    previous = None if previous is None else _compact(previous)
    inner = math.prod(x.shape[p.axis + 1 :])
    layout = address_of(out), address_of(x), address_of(previous), inner, p.outputs * inner

    def run(first: int, stop: int, owners: object = (out, x, previous)) -> None:
        _phase_steps(*layout, real, first, stop)

    pool.over_range(run, out.size, pool.threads_for(out.nbytes // 4 * ANGLE_MULTIPLIES))


def _compact(x: NDArray[Any]) -> NDArray[Any]:
    is_ready = x.flags.c_contiguous and x.flags.aligned and x.dtype.isnative
    return x if is_ready else x.astype(x.dtype.newbyteorder("="), order="C")


@ordered_kernel
def _phase_steps(
    y: int, x: int, previous: int, inner: int, row: int, real: Any, first: int, stop: int
) -> None:
    """A row is the outputs at one index of the axes before time."""
    size = size_of(real)
    outer = first // row
    place = first - outer * row
    while first < stop:
        count = min(stop - first, row - place)
        later = x + (first if previous else first + (outer + 1) * inner) * 2 * size
        earlier = later - inner * 2 * size
        if previous and place < inner:
            count, earlier = min(count, inner - place), previous + (outer * inner + place) * 2 * size
        a, b, angles = pointer_to(earlier, real), pointer_to(later, real), pointer_to(y + first * size, real)
        for i in range(count):
            a_scale, b_scale = _scale(a[2 * i], a[2 * i + 1]), _scale(b[2 * i], b[2 * i + 1])
            a_re, a_im = a[2 * i] * a_scale, a[2 * i + 1] * a_scale
            b_re, b_im = b[2 * i] * b_scale, b[2 * i + 1] * b_scale
            angles[i] = angle_of(b_re * a_re + b_im * a_im, b_im * a_re - b_re * a_im)
        first, place = first + count, place + count
        if place == row:
            outer, place = outer + 1, 0


@helper
def _scale(re: Any, im: Any) -> Any:
    """A power of two that keeps the product of two samples from overflowing or vanishing."""
    edge, pull = (2.0**40, 2.0**90) if size_of(re) == 4 else (2.0**400, 2.0**700)
    size = abs(re) + abs(im)
    grown = converted(pull, re) if size < converted(1 / edge, re) else converted(1, re)
    return converted(1 / pull, re) if size > converted(edge, re) else grown
