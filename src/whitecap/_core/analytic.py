"""The parameters of an analytic signal."""

from typing import NamedTuple

from .arrays import DType


class Analytic(NamedTuple):
    """Real lines are cut, or padded with zeros, to `length` samples."""

    axis: int
    length: int
    dtype: DType
