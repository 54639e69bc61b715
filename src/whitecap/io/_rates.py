"""Sample rates as exact fractions, and where a sample lands when the rate changes."""

import math
from fractions import Fraction

HIGHEST_HERTZ = 10**12  # the limit in SigMF's schema, for rates and frequencies
PREFIX_EXPONENTS = {"": 0, "k": 3, "m": 6, "g": 9}


def exact_rate(hertz: float) -> Fraction:
    """The simple fraction that a float stands for: 47368.42105263158 is 900000/19."""
    for digits in range(16):
        candidate = Fraction(hertz).limit_denominator(10**digits)
        if float(candidate) == hertz:
            return candidate
    return Fraction(hertz)


def plain_number(rate: Fraction) -> int | float:
    return rate.numerator if rate.denominator == 1 else float(rate)


def figure(value: float | Fraction) -> str:
    return f"{float(value):,.13g}"


def hertz_text(hertz: float | Fraction) -> str:
    return f"{figure(hertz)} Hz"


def rate_text(rate: float | Fraction | None) -> str:
    return "an unknown rate" if rate is None else hertz_text(rate)


def rescale_position(position: int, ratio: Fraction) -> int:
    """The first output frame at or after input frame `position`. Of a length, the output's length."""
    return math.ceil(position * ratio)


def rescale_length(start: int, length: int, ratio: Fraction) -> int:
    """How many output frames fall in a span of input frames. A short span keeps one."""
    frames = rescale_position(start + length, ratio) - rescale_position(start, ratio)
    return max(frames, min(length, 1))
