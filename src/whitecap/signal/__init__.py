"""SciPy's signal processing functions, for NumPy, CuPy, torch and Dask arrays."""

import typing as _typing

from . import _convolution, _design, _fourier, _order, _recursive, _resampling, _spectra, _waveforms
from ._convolution import *  # noqa: F403
from ._fourier import *  # noqa: F403
from ._order import *  # noqa: F403
from ._recursive import *  # noqa: F403
from ._resampling import *  # noqa: F403
from ._spectra import *  # noqa: F403
from ._waveforms import *  # noqa: F403

if _typing.TYPE_CHECKING:
    from ._design.names import *  # noqa: F403

_FAMILIES = _convolution, _fourier, _order, _recursive, _resampling, _spectra, _waveforms
__all__ = sorted([*(name for family in _FAMILIES for name in family.__all__), *_design.NAMES])


def __getattr__(name: str) -> _typing.Any:
    """Filter design comes from SciPy, which takes a second to import, so it waits to be asked for."""
    if name not in _design.NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, _design.load(name))


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
