"""How a line continues past its ends. kernels/boundary.cuh is the CUDA twin."""

import enum


class Boundary(enum.IntEnum):
    """Each comment shows what follows the line `a b c d`."""

    CONSTANT = 0  # a given value
    WRAP = 1  # a b c
    EDGE = 2  # d d d
    SYMMETRIC = 3  # d c b
    REFLECT = 4  # c b a
    ANTISYMMETRIC = 5  # -d -c -b
    ANTIREFLECT = 6  # 2d-c 2d-b 2d-a
    SMOOTH = 7  # onward with the slope from c to d
    LINE = 8  # onward with the slope from a to d


def boundary_terms(boundary: int, index: int, length: int) -> tuple[int, float, int, float, float]:
    """`anchor, sign, other, push, drift` for an index outside a line, in any mode but CONSTANT.

    The sample there is `sign * x[anchor] + push * (x[anchor] - x[other]) + drift * (x[-1] - x[0])`,
    where a term whose weight is zero is left out, so that it cannot bring in a NaN.
    The CPU kernels compile this function.
    """
    last = length - 1
    beyond = -index if index < 0 else index - last
    anchor, sign, other, push, drift = last, 1.0, last, 0.0, 0.0
    if boundary == Boundary.WRAP:
        anchor = (beyond - 1) % length
    elif boundary == Boundary.SYMMETRIC or boundary == Boundary.ANTISYMMETRIC:
        place = (beyond - 1) % (2 * length)
        anchor = last - place if place < length else place - length
        if boundary == Boundary.ANTISYMMETRIC and place < length:
            sign = -1.0
    elif last == 0:
        pass  # one sample has no slope and no mirror image but itself
    elif boundary == Boundary.REFLECT:
        anchor = abs(last - beyond % (2 * last))
    elif boundary == Boundary.ANTIREFLECT:
        turns = (beyond - 1) // (2 * last)
        place = beyond - turns * 2 * last
        if place <= last:
            other, push, drift = last - place, 1.0, 2.0 * turns
        else:
            anchor, drift = place - last, 2.0 * turns + 2.0
    elif boundary == Boundary.SMOOTH:
        other, push = last - 1, float(beyond)
    elif boundary == Boundary.LINE:
        drift = beyond / last
    if index < 0:  # the left end is the right end of the reversed line
        return last - anchor, sign, last - other, push, -drift
    return anchor, sign, other, push, drift
