"""Arguments that are one number, of Python's or of any array library's."""

import math
import numbers
import operator
from fractions import Fraction
from typing import Any

from .._interop.host import on_host


def positive_count(value: Any, name: str, not_whole: type[Exception] = TypeError) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise not_whole(f"{name} must be a whole number, not {value!r}") from None
    if count < 1:
        raise ValueError(f"{name} must be at least 1, but is {count}")
    return count


def finite_number(value: Any, name: str) -> float:
    return float(_finite_real(value, name))


def exact_number(value: Any, name: str) -> Fraction:
    number = _finite_real(value, name)
    return Fraction(number if isinstance(number, numbers.Rational) else float(number))


def _finite_real(value: Any, name: str) -> Any:
    number = value
    if type(number) not in (int, float):
        number = on_host(value, name)
        number = number.item() if getattr(number, "shape", None) == () else number
        if not isinstance(number, numbers.Real):
            raise TypeError(f"{name} must be a real number, not {value!r}")
    if not math.isfinite(number):
        raise ValueError(f"{name} must be finite, but is {number}")
    return number


def turns_per_sample(freq: Any, fs: Any) -> Fraction:
    rate = exact_number(fs, "fs")
    if rate <= 0:
        raise ValueError(f"fs must be above zero, not {fs}")
    return exact_number(freq, "freq") / rate
