"""Windows, which SciPy computes on the host."""

from typing import Any

from ...signal import windows as _windows
from ._placement import placing_result

__all__ = [
    "barthann",
    "bartlett",
    "blackman",
    "blackmanharris",
    "bohman",
    "boxcar",
    "chebwin",
    "cosine",
    "exponential",
    "flattop",
    "gaussian",
    "general_cosine",
    "general_gaussian",
    "general_hamming",
    "get_window",
    "hamming",
    "hann",
    "kaiser",
    "nuttall",
    "parzen",
    "taylor",
    "triang",
    "tukey",
]

_on_host: Any = _windows  # its members are made at run time

barthann = placing_result(_on_host.barthann)
bartlett = placing_result(_on_host.bartlett)
blackman = placing_result(_on_host.blackman)
blackmanharris = placing_result(_on_host.blackmanharris)
bohman = placing_result(_on_host.bohman)
boxcar = placing_result(_on_host.boxcar)
chebwin = placing_result(_on_host.chebwin)
cosine = placing_result(_on_host.cosine)
exponential = placing_result(_on_host.exponential)
flattop = placing_result(_on_host.flattop)
gaussian = placing_result(_on_host.gaussian)
general_cosine = placing_result(_on_host.general_cosine)
general_gaussian = placing_result(_on_host.general_gaussian)
general_hamming = placing_result(_on_host.general_hamming)
get_window = placing_result(_on_host.get_window)
hamming = placing_result(_on_host.hamming)
hann = placing_result(_on_host.hann)
kaiser = placing_result(_on_host.kaiser)
nuttall = placing_result(_on_host.nuttall)
parzen = placing_result(_on_host.parzen)
taylor = placing_result(_on_host.taylor)
triang = placing_result(_on_host.triang)
tukey = placing_result(_on_host.tukey)
