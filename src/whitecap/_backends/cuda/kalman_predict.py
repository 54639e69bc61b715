"""Launches `kalman_predict` on the GPU."""

from ..._core.arrays import Array
from ..._core.radar import Kalman
from .kalman import launch_step


def kalman_predict(
    out: tuple[()], x: Array, P: Array, F: Array, Q: Array, fading: Array, B: Array, u: Array, p: Kalman
) -> None:
    control = [B, u] if p.inputs else []
    launch_step("Predict", [x, P, F, Q, fading, *control], p.states * (p.states + 1), p)
