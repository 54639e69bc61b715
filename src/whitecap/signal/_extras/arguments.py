"""A check that several of the extras share."""

from typing import Any

from ..._core.arrays import Array, DType
from ..._interop import accepted


def accepted_vector(value: Any, name: str) -> tuple[Array, DType]:
    vector, dtype = accepted(value, name)
    if vector.ndim != 1:
        raise ValueError(f"{name} must be a 1-D array, but its shape is {tuple(vector.shape)}")
    return vector, dtype
