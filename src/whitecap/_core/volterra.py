"""One term of a Volterra series, and the table of taps that its kernels read.

Products of samples commute, so the taps of all orderings of the same lags are added up first. That leaves
a half or a sixth of the work. In the table, `[a, group, c, row]` is the sum for the lags a <= b <= c, where
b is `group * ROWS + row`. All else in it is zero, and the second order has only a = 0.
"""

from typing import NamedTuple

from .arrays import DType, Shape
from .integers import ceil_div

ROWS = 4  # that share each load of a sample; kernels/volterra.cu agrees
MOST_LAGS = 2048  # a tile's samples fit the shared memory of every GPU


class Volterra(NamedTuple):
    order: int
    lags: int
    dtype: DType  # of the sums

    @property
    def table_shape(self) -> Shape:
        groups = ceil_div(self.lags, ROWS)
        return self.lags if self.order == 3 else 1, groups, groups * ROWS, ROWS
