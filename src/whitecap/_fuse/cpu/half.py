"""float16, held in singles. Plain arithmetic converts it, since LLVM's own way may need a missing library."""

import math

import numpy as np

from .lanes import SINGLE, Lanes, where

HALF, HALF_BITS = np.dtype(np.float16), np.dtype(np.uint16)
_WIDE_BITS = np.dtype(np.int32)
_LIMITS = np.finfo(HALF)
_NORMAL, _SUBNORMAL = float(_LIMITS.smallest_normal), float(_LIMITS.smallest_subnormal)
_SHIFT = np.finfo(SINGLE).nmant - _LIMITS.nmant
_REBIAS = (np.finfo(SINGLE).maxexp - _LIMITS.maxexp) << _LIMITS.nmant
_SIGN, _INFINITY, _NAN = 0x8000, 0x7C00, 0x7E00


def rounded(x: Lanes) -> Lanes:
    """The nearest float16 to a single or a double. Adding a large power of two pushes the other bits out."""
    size = abs(x)
    binade = (x.bits() & x.like(math.inf).bits()).view(x.dtype).at_least(_NORMAL).at_most(2.0**_LIMITS.maxexp)
    pusher = binade * 2.0 ** (np.finfo(x.dtype).nmant - _LIMITS.nmant)
    nearest = (size + pusher) - pusher
    return where(nearest > float(_LIMITS.max), math.inf, nearest).with_sign(x).to(SINGLE)


def from_bits(stored: Lanes) -> Lanes:
    bits = stored.to(_WIDE_BITS)
    size = bits & (_SIGN - 1)
    normal = (size + where(size >= _INFINITY, 2 * _REBIAS, size.like(_REBIAS))) << _SHIFT
    value = where(size < 1 << _LIMITS.nmant, size.to(SINGLE) * _SUBNORMAL, normal.view(SINGLE))
    return value.with_sign((bits << 16).view(SINGLE))


def to_bits(x: Lanes) -> Lanes:
    """Of a value that `rounded` would not change."""
    size = abs(x)
    normal = ((size.view(_WIDE_BITS) >> _SHIFT) - _REBIAS).at_most(_INFINITY)
    bits = where(size < _NORMAL, (size * (1 / _SUBNORMAL)).to(_WIDE_BITS), normal)
    return (where(x.is_nan(), _NAN, bits) | ((x.view(_WIDE_BITS) >> 16) & _SIGN)).to(HALF_BITS)
