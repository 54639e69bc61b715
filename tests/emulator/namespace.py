"""NumPy's functions, with results that stay emulated."""

import numpy as np

from . import EmulatedArray


def __getattr__(name):
    function = getattr(np, name)
    return lambda *args, **kwargs: np.asarray(function(*args, **kwargs)).view(EmulatedArray)
