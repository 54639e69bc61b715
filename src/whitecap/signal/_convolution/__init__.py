"""Direct convolution and correlation, and the filters made of them."""

from .any_rank import choose_conv_method, convolve, correlate
from .images import convolve2d, correlate2d, sepfir2d
from .savitzky_golay import savgol_filter
from .wiener_filter import wiener

__all__ = [
    "choose_conv_method",
    "convolve",
    "convolve2d",
    "correlate",
    "correlate2d",
    "savgol_filter",
    "sepfir2d",
    "wiener",
]
