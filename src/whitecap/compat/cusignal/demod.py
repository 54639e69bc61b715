"""Demodulation."""

from ... import signal
from ._placement import placing

__all__ = ["fm_demod"]

fm_demod = placing(signal.fm_demod, "x")
