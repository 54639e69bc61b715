"""`astype`, and the dtypes that lanes hold."""

import numpy as np

from ..._core.arrays import DType, real_dtype
from . import half
from .lanes import BOOL, SINGLE, WORD, Complex, Lanes, Value, where


def held_as(dtype: DType) -> DType:
    """The dtype of a value's parts."""
    return SINGLE if dtype == half.HALF else real_dtype(dtype)


def truth(x: Value) -> Lanes:
    return x.re.to(BOOL) | x.im.to(BOOL) if isinstance(x, Complex) else x.to(BOOL)


def cast(x: Value, dtype: DType) -> Value:
    if dtype == BOOL:
        return truth(x)
    part = held_as(dtype)
    if isinstance(x, Complex):
        return Complex(x.re.to(part), x.im.to(part))
    if dtype == half.HALF:
        return half.rounded(x if x.dtype.kind == "f" else x.to(SINGLE))
    converted = _truncated(x, dtype) if x.dtype.kind == "f" and dtype.kind in "iu" else x.to(part)
    return Complex(converted, converted.like(0)) if dtype.kind == "c" else converted


def _truncated(x: Lanes, dtype: DType) -> Lanes:
    """NumPy leaves values outside the range to the processor. These wrap around through a signed integer."""
    if dtype == np.uint64:
        is_high = x >= 2.0**63
        low = _truncated(where(is_high, x - 2.0**63, x), WORD).to(dtype)
        return where(is_high, low ^ (1 << 63), low)
    through = np.dtype(np.int32) if np.can_cast(dtype, np.int32) else WORD
    least = np.iinfo(through).min
    return where(abs(x) < -float(least), x.to(through), least).to(dtype)
