"""`spline_values` on the CPU. Each point gathers its own knots, so threads take runs of points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.line_spline import LineSpline
from . import pool
from .compiler import ordered_kernel

_MULTIPLIES_PER_POINT = 100


def spline_values(out: NDArray[Any], points: NDArray[Any], knots: NDArray[Any], p: LineSpline) -> None:
    out, points, knots = out.reshape(-1), _dense(points), _dense(knots)
    pool.over_range(
        lambda a, b: _evaluate(out[a:b], points[a:b], knots, p.degree, p.first, p.spacing),
        len(out),
        pool.threads_for(len(out) * _MULTIPLIES_PER_POINT),
    )


def _dense(x: NDArray[Any]) -> NDArray[Any]:
    flat = np.require(x, requirements=["C", "A"]).reshape(-1)
    flat.flags.writeable = False  # one signature for all
    return flat


@ordered_kernel
def _evaluate(out: Any, points: Any, knots: Any, degree: int, first: float, spacing: float) -> None:
    last = len(knots) - 1
    for i in range(len(out)):
        place = abs((points[i] - first) / spacing)
        if place > 2 * last:
            place = np.fmod(place, 2.0 * last) if last else place - place
        place = min(place, 2 * last - place) + (0.5 if degree == 2 else 0.0)
        piece = int(place) if place >= 0 else 0  # a NaN stays in the weights
        t = place - piece
        u = 1 - t
        before, at = knots[np.uint64(max(piece - 1, 0))], knots[np.uint64(piece)]
        after = knots[np.uint64(min(piece + 1, last))]
        if degree == 2:
            out[i] = u * u / 2 * before + (0.5 + t * u) * at + t * t / 2 * after
        else:
            beyond = knots[np.uint64(min(piece + 2, last))]
            inner = (2 / 3 + t * t * (t / 2 - 1)) * at + (2 / 3 + u * u * (u / 2 - 1)) * after
            out[i] = inner + u * u * u * (1 / 6) * before + t * t * t * (1 / 6) * beyond
