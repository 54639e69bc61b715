"""SciPy's signal processing functions, for NumPy, CuPy, torch, Dask and other arrays."""

import importlib as _importlib
import typing as _typing

from .._interop.any_array import publish as _publish
from . import (
    _channels,
    _convolution,
    _design,
    _extras,
    _fourier,
    _order,
    _radio,
    _recursive,
    _resampling,
    _spectra,
    _waveforms,
)
from ._channels import *  # noqa: F403
from ._convolution import *  # noqa: F403
from ._design.names import __all__ as _FROM_SCIPY
from ._extras import *  # noqa: F403
from ._fourier import *  # noqa: F403
from ._order import *  # noqa: F403
from ._radio import *  # noqa: F403
from ._recursive import *  # noqa: F403
from ._resampling import *  # noqa: F403
from ._spectra import *  # noqa: F403
from ._waveforms import *  # noqa: F403

if _typing.TYPE_CHECKING:
    from ._design.names import *  # noqa: F403
    from ._fourier.short_time_class import ShortTimeFFT as ShortTimeFFT

_FAMILIES = (
    _channels,
    _convolution,
    _extras,
    _fourier,
    _order,
    _radio,
    _recursive,
    _resampling,
    _spectra,
    _waveforms,
)
# These need scipy.signal, which takes a second to import, so they wait to be asked for.
_LAZY = {
    name: f"{family.__name__}.{module}"
    for family in _FAMILIES
    for name, module in getattr(family, "LAZY", {}).items()
}
_OURS = sorted([*(name for family in _FAMILIES for name in family.__all__), *_LAZY])
__all__ = sorted([*_OURS, *_FROM_SCIPY])
_publish(globals(), [name for name in _OURS if name != "choose_conv_method"])  # it answers from memory first


def __getattr__(name: str) -> _typing.Any:
    if name in _LAZY:
        return globals().setdefault(name, getattr(_importlib.import_module(_LAZY[name]), name))
    if name in _FROM_SCIPY:
        return globals().setdefault(name, _design.load(name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
