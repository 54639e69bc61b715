"""cuSignal's names, signatures and defaults: `import whitecap.compat.cusignal as cusignal`.

Like cuSignal, it puts arrays on the GPU and returns CuPy's. Without a GPU, it returns NumPy's.
"""

import sys as _sys

from . import (
    acoustics,
    bsplines,
    convolution,
    demod,
    estimation,
    filter_design,
    filtering,
    io,
    peak_finding,
    radartools,
    spectral_analysis,
    utils,
    waveforms,
    wavelets,
    windows,
)
from .acoustics import *  # noqa: F403
from .bsplines import *  # noqa: F403
from .convolution import *  # noqa: F403
from .demod import *  # noqa: F403
from .estimation import *  # noqa: F403
from .filter_design import *  # noqa: F403
from .filtering import *  # noqa: F403
from .io import *  # noqa: F403
from .peak_finding import *  # noqa: F403
from .radartools import *  # noqa: F403
from .spectral_analysis import *  # noqa: F403
from .utils import *  # noqa: F403
from .waveforms import *  # noqa: F403
from .wavelets import *  # noqa: F403
from .windows import *  # noqa: F403

__version__ = "23.08.00"  # cuSignal's last

# Each of cuSignal's subpackages is one module here, which also answers for the modules that were within it.
_INNER_NAMES = {
    acoustics: ["cepstrum"],
    bsplines: ["bsplines"],
    convolution: ["convolve", "correlate"],
    demod: ["demod"],
    estimation: ["filters"],
    filter_design: ["fir_filter_design"],
    filtering: ["filtering", "resample"],
    io: ["reader", "writer"],
    peak_finding: ["peak_finding"],
    radartools: ["beamformers", "radartools"],
    spectral_analysis: ["spectral"],
    utils: ["arraytools"],
    waveforms: ["waveforms"],
    wavelets: ["wavelets"],
    windows: ["windows"],
}
_ONLY_IN_SUBPACKAGES = {"ca_cfar", "cfar_alpha", "correlation_lags"}
__all__ = sorted({name for module in _INNER_NAMES for name in module.__all__} - _ONLY_IN_SUBPACKAGES)

for _module, _names in _INNER_NAMES.items():
    for _name in _names:
        _sys.modules[f"{_module.__name__}.{_name}"] = _module
        vars(_module).setdefault(_name, _module)
for _name in _ONLY_IN_SUBPACKAGES:
    del globals()[_name]
