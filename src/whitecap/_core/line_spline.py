"""A 1-D B-spline on evenly spaced knots, which is mirrored about the first and the last."""

from typing import NamedTuple

from .arrays import DType


class LineSpline(NamedTuple):
    degree: int  # 2 or 3
    first: float  # where the first knot lies
    spacing: float
    dtype: DType  # of the values
