"""NumPy's functions, with results that stay emulated."""

import numpy as np

from . import EmulatedArray


def __getattr__(name):
    member = getattr(np, name)
    if isinstance(member, type) or not callable(member):
        return member
    return lambda *args, device=None, **kwargs: _emulated(member(*args, **kwargs))


def _emulated(result):
    if isinstance(result, tuple | list):
        return tuple(map(_emulated, result))
    return np.asarray(result).view(EmulatedArray) if isinstance(result, np.ndarray | np.generic) else result
