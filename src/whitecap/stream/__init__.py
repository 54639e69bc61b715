"""Blocks that process a signal as it arrives, with the same result however it is cut."""

from ._channelizer import Channelizer
from ._fir import FIR
from ._fm_demod import FMDemod
from ._fm_receiver import FMReceiver
from ._mixer import Mixer
from ._pipeline import Pipeline
from ._resampler import Resampler
from ._sos import SOS
from ._spectra import Spectrogram, Welch

__all__ = [
    "FIR",
    "SOS",
    "Channelizer",
    "FMDemod",
    "FMReceiver",
    "Mixer",
    "Pipeline",
    "Resampler",
    "Spectrogram",
    "Welch",
]
