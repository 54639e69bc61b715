"""State estimation."""

from typing import Any

import numpy as np

from ... import radar
from ._placement import placed

__all__ = ["KalmanFilter"]


class KalmanFilter(radar.KalmanFilter):
    """`whitecap.radar.KalmanFilter`, with its matrices on the GPU from the start if there is one."""

    def __init__(
        self, dim_x: int, dim_z: int, dim_u: int = 0, points: int = 1, dtype: Any = np.float32
    ) -> None:
        super().__init__(dim_x, dim_z, dim_u, points, dtype)
        self.x = placed(self.x)  # the other attributes follow it
