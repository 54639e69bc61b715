"""The two steps of many Kalman filters, which change their states x and covariances P in place.

x and P are compact, with a matrix for each filter. Every other operand has that too, or one matrix for all.
"""

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.primitive import Primitive, Result
from .._core.radar import Kalman


def kalman_predict(
    x: Array, P: Array, F: Array, Q: Array, fading: Array, B: Array | None, u: Array | None, params: Kalman
) -> None:
    run(_PREDICT, (x, P, F, Q, fading, B, u), params)


def kalman_update(x: Array, P: Array, H: Array, R: Array, z: Array, params: Kalman) -> None:
    run(_UPDATE, (x, P, H, R, z), params)


class _Step(Primitive[Kalman]):
    changes = 2

    def __init__(self, name: str) -> None:
        self.name = name

    def result(self, shape: Shape, params: Kalman) -> list[Result]:
        return []


_PREDICT, _UPDATE = _Step("kalman_predict"), _Step("kalman_update")
