"""torch modules with trainable filters. Each starts equal to its counterpart in `whitecap.signal`."""

from .._core.extras import imported as _imported

_imported("torch", "whitecap.nn", "torch")

# ruff: noqa: E402
from . import _operators as _operators
from ._filters import FIR, ResamplePoly
from ._sos import SOS
from ._spectrogram import Spectrogram

__all__ = ["FIR", "SOS", "ResamplePoly", "Spectrogram"]
