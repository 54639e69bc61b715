"""Order statistics and peaks."""

from .extrema import argrelextrema, argrelmax, argrelmin
from .filters import medfilt, medfilt2d, order_filter
from .peak_properties import peak_prominences, peak_widths
from .peak_search import find_peaks
from .ridges import find_peaks_cwt

__all__ = [
    "argrelextrema",
    "argrelmax",
    "argrelmin",
    "find_peaks",
    "find_peaks_cwt",
    "medfilt",
    "medfilt2d",
    "order_filter",
    "peak_prominences",
    "peak_widths",
]
