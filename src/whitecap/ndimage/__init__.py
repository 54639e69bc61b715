"""SciPy's image processing functions, for NumPy, CuPy, torch, Dask and other arrays of any rank."""

from .._interop.any_array import publish as _publish
from . import (
    _binary,
    _callbacks,
    _distances,
    _extremes,
    _frequency,
    _interpolation,
    _labelling,
    _linear,
    _measurements,
    _ranks,
    _thresholds,
)
from ._binary import *  # noqa: F403
from ._callbacks import *  # noqa: F403
from ._distances import *  # noqa: F403
from ._extremes import *  # noqa: F403
from ._frequency import *  # noqa: F403
from ._interpolation import *  # noqa: F403
from ._labelling import *  # noqa: F403
from ._linear import *  # noqa: F403
from ._measurements import *  # noqa: F403
from ._ranks import *  # noqa: F403
from ._thresholds import *  # noqa: F403

_FAMILIES = (
    _binary,
    _callbacks,
    _distances,
    _extremes,
    _frequency,
    _interpolation,
    _labelling,
    _linear,
    _measurements,
    _ranks,
    _thresholds,
)
__all__ = sorted(name for family in _FAMILIES for name in family.__all__)
_publish(globals(), __all__)
