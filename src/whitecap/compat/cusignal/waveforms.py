"""Test signals."""

from typing import Any

from ... import signal
from ._placement import placed, placing, placing_result

__all__ = ["chirp", "gausspulse", "sawtooth", "square", "unit_impulse"]

gausspulse = placing(signal.gausspulse, "t")
sawtooth = placing(signal.sawtooth, "t")
square = placing(signal.square, "t")
unit_impulse = placing_result(signal.unit_impulse)


def chirp(
    t: Any,
    f0: float,
    t1: float,
    f1: float,
    method: str = "linear",
    phi: Any = 0,
    vertex_zero: bool = True,
    type: str = "real",
) -> Any:
    """`whitecap.signal.chirp`. The `type` "real" gives the cosine, and "complex" `exp(1j * phase)`."""
    if type not in ("real", "complex"):
        raise ValueError(f"type is {type!r}, but the choices are 'real' and 'complex'")
    return signal.chirp(placed(t), f0, t1, f1, method, phi, vertex_zero, complex=type == "complex")
