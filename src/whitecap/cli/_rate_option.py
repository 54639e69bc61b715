"""Sample rates and frequencies as people type them."""

import re
from fractions import Fraction

import typer

from ..io._rates import HIGHEST_HERTZ, PREFIX_EXPONENTS, exact_rate

_RATE = re.compile(
    r"(?P<digits>[+-]?(?:\d+\.?\d*|\.\d+))(?:[eE](?P<exponent>[+-]?\d{1,4}))?"
    r"\s*(?P<prefix>[kKMG]?)(?i:Hz|sps|S/s)?"
)


def parse_rate(text: str) -> Fraction:
    hertz = _hertz(text, "rate", "44100, 44.1k, 2.4M or 2.4e6")
    if hertz <= 0:
        raise typer.BadParameter(
            f"a rate must be above zero, and {text} is {'negative' if hertz else 'zero'}"
        )
    return exact_rate(hertz)


def parse_frequency(text: str) -> float:
    """It may be zero or negative."""
    return _hertz(text, "frequency", "100.3M, -250k or 1.09e9")


def _hertz(text: str, quantity: str, examples: str) -> float:
    parts = _RATE.fullmatch(text.strip())
    if parts is None:
        raise typer.BadParameter(f"{text!r} is not a {quantity}; write it like {examples}")
    # One conversion rounds once: 1.001 * 1000 is not 1001.
    exponent = int(parts["exponent"] or 0) + PREFIX_EXPONENTS[parts["prefix"].lower()]
    hertz = float(f"{parts['digits']}e{exponent}")
    if abs(hertz) > HIGHEST_HERTZ:
        raise typer.BadParameter(f"{text} is too large for a {quantity}; the limit is {HIGHEST_HERTZ:.0e} Hz")
    return hertz
