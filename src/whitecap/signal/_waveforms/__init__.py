"""Test signals, as functions of time."""

from .periodic import sawtooth, square
from .pulses import gauss_spline, gausspulse
from .sweeps import chirp, sweep_poly

__all__ = ["chirp", "gauss_spline", "gausspulse", "sawtooth", "square", "sweep_poly"]
