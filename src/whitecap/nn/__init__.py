"""torch modules with trainable filters. Each starts equal to its counterpart in `whitecap.signal`."""

import importlib.util as _util

if _util.find_spec("torch") is None:
    raise ModuleNotFoundError(
        'whitecap.nn needs torch; run `pip install ".[torch]"` in the whitecap checkout', name="torch"
    )

from . import _operators as _operators
from ._filters import FIR, ResamplePoly
from ._sos import SOS
from ._spectrogram import Spectrogram

__all__ = ["FIR", "SOS", "ResamplePoly", "Spectrogram"]
