"""Frequencies and rates as exact numbers."""

import math
import numbers
from fractions import Fraction
from typing import Any

from ..._interop.host import on_host


def exact_number(value: Any, name: str) -> Fraction:
    """A finite real number, of Python's or of any array library's."""
    number = on_host(value, name)
    if getattr(number, "shape", None) == ():
        number = number.item()
    if isinstance(number, numbers.Rational):
        return Fraction(number)
    if not isinstance(number, numbers.Real):
        raise TypeError(f"{name} must be a real number, not {value!r}")
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, not {number}")
    return Fraction(float(number))


def turns_per_sample(freq: Any, fs: Any) -> Fraction:
    rate = exact_number(fs, "fs")
    if rate <= 0:
        raise ValueError(f"fs must be above zero, not {fs}")
    return exact_number(freq, "freq") / rate
