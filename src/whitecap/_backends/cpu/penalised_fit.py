"""The least-squares problem of `whittaker_henderson`, by Givens rotations without square roots.

The samples' own equations are already a triangle. Each difference is rotated into its next few rows, which
keeps the band narrow. Unlike the normal equations, this does not break down under a large penalty.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .compiler import ordered_kernel

# A row of the triangle: its weight, its right-hand side, and what follows its diagonal of one.
_WEIGHT, _TARGET, _BAND = range(3)


class PenalisedFit:
    def __init__(self, y: NDArray[Any], weights: NDArray[Any], order: int, penalty: float) -> None:
        self._rows = np.zeros((len(y), _BAND + order))
        self._rows[:, _WEIGHT], self._rows[:, _TARGET] = weights, y
        difference = np.array([(-1) ** k * math.comb(order, k) for k in range(order + 1)], np.float64)
        self.least_cost: float = _rotate_in(self._rows, difference, penalty, np.empty(order + 1))

    def log_determinant(self) -> float:
        return float(np.log(self._rows[:, _WEIGHT]).sum())

    def solution(self) -> NDArray[np.float64]:
        x = np.empty(len(self._rows))
        _substitute(x, self._rows)
        return x


@ordered_kernel
def _rotate_in(rows: Any, difference: Any, penalty: float, left: Any) -> float:
    cost, width = 0.0, len(difference)
    for first in range(len(rows) - width + 1):
        weight, target = penalty, 0.0
        for k in range(width):
            left[k] = difference[k]
        for k in range(width):
            i, lead = first + k, left[k]
            joint = rows[i, _WEIGHT] + weight * lead * lead
            if joint == 0:
                continue
            kept, taken = rows[i, _WEIGHT] / joint, weight * lead / joint
            rows[i, _WEIGHT], weight = joint, weight * kept
            theirs = rows[i, _TARGET]
            rows[i, _TARGET], target = kept * theirs + taken * target, target - lead * theirs
            for step in range(width - 1 - k):
                theirs, ours = rows[i, _BAND + step], left[k + 1 + step]
                rows[i, _BAND + step], left[k + 1 + step] = kept * theirs + taken * ours, ours - lead * theirs
        cost += weight * target * target
    return cost


@ordered_kernel
def _substitute(x: Any, rows: Any) -> None:
    for i in range(len(x) - 1, -1, -1):
        value = rows[i, _TARGET]
        for step in range(min(rows.shape[1] - _BAND, len(x) - 1 - i) - 1, -1, -1):
            value -= rows[i, _BAND + step] * x[i + 1 + step]
        x[i] = value
