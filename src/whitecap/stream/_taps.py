"""The taps that a block is built with."""

from typing import Any

import numpy as np

from .._core.arrays import Array, DType, operand_dtype
from .._core.memo import frozen
from .._interop import NUMPY, beside, library_of
from .._ops.any_library import dtype_of, is_trained
from ..signal._resampling_filter import checked_taps


def kept_taps(taps: Any, name: str) -> Array:
    """A copy, since the caller may reuse its array; but a trained filter is followed as it changes."""
    taps = checked_taps(taps, name)[0]
    return taps if is_trained(taps) else library_of(taps).copy(taps)


def ready_taps(taps: Array, chunk: Array, dtype: DType) -> Array:
    """For outputs of `dtype`. On the host they are frozen, so that kernels find their own copies at once."""
    taps = beside(taps, chunk, operand_dtype(dtype_of(taps), dtype))
    return frozen(np.asarray(taps)) if library_of(taps) is NUMPY else taps


def centre_of_energy(taps: Array) -> float:
    """The group delay averaged over frequency by power gain, which is exact for a linear phase."""
    size = np.abs(library_of(taps).to_numpy(taps).astype(np.complex128))
    middle, peak = (len(size) - 1) / 2, size.max()
    if not 0 < peak < np.inf:
        return middle
    energy = (size / peak) ** 2
    # Rounding leaves a designed filter a little lopsided, which should not show in a whole delay.
    return middle + round(float((np.arange(len(size)) - middle) @ energy / energy.sum()), 6)
