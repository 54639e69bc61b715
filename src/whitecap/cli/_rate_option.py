"""Sample rates as people type them."""

import math
import re
from fractions import Fraction

import typer

from ..io._rates import exact_rate

_RATE = re.compile(
    r"(?P<digits>[+-]?(?:\d+\.?\d*|\.\d+))(?:[eE](?P<exponent>[+-]?\d{1,4}))?"
    r"\s*(?P<prefix>[kKMG]?)(?i:Hz)?"
)
_PREFIX_EXPONENTS = {"": 0, "k": 3, "K": 3, "M": 6, "G": 9}


def parse_rate(text: str) -> Fraction:
    parts = _RATE.fullmatch(text.strip())
    if parts is None:
        raise typer.BadParameter(f"{text!r} is not a rate; write it like 44100, 44.1k, 2.4M or 2.4e6")
    # One conversion rounds once: 1.001 * 1000 is not 1001.
    exponent = int(parts["exponent"] or 0) + _PREFIX_EXPONENTS[parts["prefix"]]
    hertz = float(f"{parts['digits']}e{exponent}")
    if hertz <= 0:
        raise typer.BadParameter(
            f"a rate must be above zero, and {text} is {'negative' if hertz else 'zero'}"
        )
    if math.isinf(hertz):
        raise typer.BadParameter(f"{text} is too large for a rate")
    return exact_rate(hertz)
