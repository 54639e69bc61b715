"""Tuning and demodulation."""

from .demodulation import fm_demod
from .tuning import freq_shift

__all__ = ["fm_demod", "freq_shift"]
