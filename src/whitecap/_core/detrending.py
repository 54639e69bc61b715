"""Parameters of `remove_trend`."""

from typing import NamedTuple

from .arrays import DType


class Detrending(NamedTuple):
    """Each line loses its mean and, if `sloped`, its least-squares slope."""

    axis: int
    sloped: bool
    dtype: DType  # of the result

    def slope_scale(self, length: int) -> float:
        """What turns the sum of `x[i] * (i - (length - 1) / 2)` into the slope."""
        return 12 / (length * (length * length - 1)) if self.sloped and length > 1 else 0.0
