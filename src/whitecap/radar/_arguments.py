"""What the radar functions ask of their arguments."""

from typing import Any

from .._core.arrays import Array, DType, filtered_dtype
from .._interop import NUMPY, library_of
from ..signal._spectra.operands import accepted_pair


def common_dtype(*arrays: Array) -> DType:
    """Their common type, and at least float32."""
    dtypes = [library_of(each).dtype(each) for each in arrays]
    if any(dtype.char in "gG" for dtype in dtypes):
        raise TypeError("the radar functions take no long double; convert the arrays to double precision")
    return filtered_dtype(*dtypes)


def data_and_operand(data: Any, operand: Any, names: tuple[str, str]) -> tuple[Array, Array]:
    """Both as arrays. The data takes the result's kind, and the operand that or NumPy's."""
    data, operand, like = accepted_pair(data, operand, names)
    if library_of(data) is NUMPY and data is not like:
        data = library_of(like).adopt(data.astype(data.dtype.newbyteorder("="), copy=False), like)
    return data, operand


def check_pulse(pulse: Array, name: str) -> None:
    if pulse.ndim != 1 or pulse.shape[0] == 0:
        raise ValueError(f"{name} must be 1-D and not empty, but its shape is {tuple(pulse.shape)}")
