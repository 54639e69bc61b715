"""SciPy's window functions. Their arguments may be arrays of any kind, and they return NumPy arrays."""

import typing as _typing

from . import _design

if _typing.TYPE_CHECKING:
    from scipy.signal.windows import *  # noqa: F403

_theirs = _design.scipy_design().windows
__all__ = list(_theirs.__all__)
globals().update({name: _design.taking_any_arrays(getattr(_theirs, name), __name__) for name in __all__})
