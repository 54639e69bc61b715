"""`stereo_matrix` on the CPU. It sees too small a part of a receiver's samples to repay a second thread."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .compiler import kernel
from .lines import address_of
from .pointers import pointer_to

_ZERO, _ONE = np.float32(0), np.float32(1)


def stereo_matrix(out: NDArray[Any], total: Any, difference: Any, pilot: Any, p: Any) -> None:
    arrays = [np.ascontiguousarray(each) for each in (total, difference, pilot)]
    _stereo_matrix(address_of(out), *map(address_of, arrays), len(total), *p)


@kernel
def _stereo_matrix(
    y: int, total: int, difference: int, pilot: int, length: int, spacing: int, absent: float, full: float
) -> None:
    least, slope, pace = np.float32(absent), np.float32(1 / (full - absent)), np.float32(1 / spacing)
    for stretch in range(length // spacing):
        first, ends = stretch * spacing, pointer_to(pilot + 8 * stretch, _ZERO)
        left, right = pointer_to(y + 4 * first, _ZERO), pointer_to(y + 4 * (length + first), _ZERO)
        m, z = pointer_to(total + 8 * first, _ZERO), pointer_to(difference + 8 * first, _ZERO)
        re0, im0, re_step, im_step = ends[0], ends[1], (ends[2] - ends[0]) * pace, (ends[3] - ends[1]) * pace
        for i in range(spacing):
            place = np.float32(np.int32(i))
            re, im = re0 + place * re_step, im0 + place * im_step
            power = re * re + im * im
            share = min((np.sqrt(power) - least) * slope, _ONE)
            turned = z[2 * i + 1] * (re * re - im * im) - z[2 * i] * (re + re) * im
            side = share * turned / power if power > least * least else _ZERO
            left[i], right[i] = m[2 * i] + side, m[2 * i] - side
