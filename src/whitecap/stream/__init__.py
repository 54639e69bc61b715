"""Blocks that process a signal as it arrives, with the same result however it is cut."""

from ._fm_demod import FMDemod
from ._fm_receiver import FMReceiver
from ._mixer import Mixer
from ._resampler import Resampler

__all__ = ["FMDemod", "FMReceiver", "Mixer", "Resampler"]
