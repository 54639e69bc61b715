"""Wavelets and their transform."""

from collections.abc import Callable
from typing import Any

from ... import signal
from ._placement import device, placed, placing

__all__ = ["cwt", "morlet", "morlet2", "qmf", "ricker"]

qmf = placing(signal.qmf, "hk")


def ricker(points: float, a: float) -> Any:
    """`whitecap.signal.ricker`, on the GPU if there is one."""
    return signal.ricker(points, a, device=device())


def morlet(M: int, w: float = 5.0, s: float = 1.0, complete: bool = True) -> Any:
    """`whitecap.signal.morlet`, on the GPU if there is one."""
    return signal.morlet(M, w, s, complete, device=device())


def morlet2(M: float, s: float, w: float = 5) -> Any:
    """`whitecap.signal.morlet2`, on the GPU if there is one."""
    return signal.morlet2(M, s, w, device=device())


def cwt(data: Any, wavelet: Callable[..., Any], widths: Any) -> Any:
    """`whitecap.signal.cwt`, on the GPU if there is one."""
    if wavelet in (ricker, morlet, morlet2):  # the transform wants its taps on the host
        wavelet = getattr(signal, wavelet.__name__)
    return signal.cwt(placed(data), wavelet, widths)
