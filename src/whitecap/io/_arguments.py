"""Checks on the arguments that sources and writers share."""

import math
import numbers
import operator
import os
from fractions import Fraction
from pathlib import Path
from typing import Any

from ._rates import HIGHEST_HERTZ, exact_rate


def as_path(path: Any) -> Path:
    return Path(os.path.expanduser(os.fsdecode(path)))  # Path's own method raises for "~no-such-user"


def finite_number(value: Any, name: str) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise TypeError(f"{name} must be a real number, not {value!r}")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}")
    return float(value)


def checked_rate(sample_rate: Any) -> Fraction:
    hertz = finite_number(sample_rate, "sample_rate")
    if not 0 < hertz <= HIGHEST_HERTZ:
        raise ValueError(f"sample_rate must be above 0 and at most {HIGHEST_HERTZ:.0e} Hz, not {sample_rate}")
    return exact_rate(hertz)


def checked_centre(center_frequency: Any) -> float | None:
    if center_frequency is None:
        return None
    hertz = finite_number(center_frequency, "center_frequency")
    if abs(hertz) > HIGHEST_HERTZ:
        raise ValueError(
            f"center_frequency must be within {HIGHEST_HERTZ:.0e} Hz of 0, not {center_frequency}"
        )
    return hertz


def checked_datatype(datatype: Any) -> str | None:
    if datatype is not None and not isinstance(datatype, str):
        raise TypeError(f"datatype must be a name such as 'cu8' or 'cf32_le', not {datatype!r}")
    return None if datatype is None else datatype.strip().lower()


def whole_number(value: Any, name: str, least: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be a whole number of samples, not {value!r}") from None
    if number < least:
        raise ValueError(f"{name} must be {least} or more, not {number}")
    return number
