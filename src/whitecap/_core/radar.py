"""The parameters of the radar primitives."""

import math
from typing import NamedTuple

from .arrays import DType


class Spectral(NamedTuple):
    """Lines are cut, or padded with zeros, to `size` samples for their transform."""

    size: int
    dtype: DType


class Ambiguity(NamedTuple):
    """A row of `size` Doppler bins for each delay at which two pulses overlap."""

    delays: int
    size: int
    is_symmetric: bool  # the pulses are one, so the later rows mirror the earlier
    real: DType

    @property
    def computed_rows(self) -> int:
        return self.delays // 2 + 1 if self.is_symmetric else self.delays


class Cfar(NamedTuple):
    """Cells on each side of the one under test, down the last axis but one and along the last."""

    guard_rows: int
    reference_rows: int
    guard_columns: int
    reference_columns: int
    rarity: float  # -ln(pfa); the sum of n training cells times expm1(rarity / n) is the threshold
    real: DType

    @property
    def reach_rows(self) -> int:
        return self.guard_rows + self.reference_rows

    @property
    def reach_columns(self) -> int:
        return self.guard_columns + self.reference_columns

    def plane_of(self, shape: tuple[int, ...]) -> tuple[int, int]:
        """Rows and columns. Where rows do not reach each other, all of them count as one plane."""
        return shape[-2] if self.reach_rows else math.prod(shape[:-1]), shape[-1]


class Kalman(NamedTuple):
    """`inputs` is the length of the control vector in a prediction, and of the measurement in an update."""

    points: int
    states: int
    inputs: int
    real: DType
