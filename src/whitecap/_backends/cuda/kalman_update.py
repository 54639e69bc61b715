"""Launches `kalman_update` on the GPU."""

from ..._core.arrays import Array
from ..._core.radar import Kalman
from .kalman import launch_step


def kalman_update(out: tuple[()], x: Array, P: Array, H: Array, R: Array, z: Array, p: Kalman) -> None:
    n, m = p.states, p.inputs
    launch_step("Update", [x, P, H, R, z], 2 * n * n + n * m + m * (m + n), p)
