"""NumPy's and SciPy's ufuncs on floats."""

import math
import operator
from collections.abc import Callable
from functools import partial

import numpy as np

from . import error_function, exponentials, logarithms, trigonometry
from .integers import COMPARISONS
from .lanes import Lanes, where
from .libm import by_lane, mended


def _fmod(x: Lanes, y: Lanes) -> Lanes:
    """Exact, since a rounded quotient that still has its units is at most one too large."""
    dividend, divisor = abs(x), abs(y)
    quotient = (dividend / divisor).intrinsic("trunc")
    rest = (-quotient).fused(divisor, dividend)
    is_rare = (quotient >= 2.0 ** np.finfo(x.dtype).nmant) | divisor.equals(math.inf)
    return mended(where(rest < 0, rest + divisor, rest).with_sign(x), is_rare, "fmod", x, y)


def _overshoots(rest: Lanes, y: Lanes) -> Lanes:
    return rest.differs(0) & ((rest < 0) ^ (y < 0))


def _remainder(x: Lanes, y: Lanes) -> Lanes:
    rest = _fmod(x, y)
    return where(_overshoots(rest, y), rest + y, rest).with_sign(y)


def _floor_divide(x: Lanes, y: Lanes) -> Lanes:
    rest, plain = _fmod(x, y), x / y
    nearly = (x - rest) / y
    nearly = where(_overshoots(rest, y), nearly - 1, nearly)
    below = nearly.intrinsic("floor")
    return where(y.equals(0), plain, where(nearly - below > 0.5, below + 1, below).with_sign(plain))


def _clip(x: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return where(low.is_nan() | high.is_nan(), math.nan, x.at_least(low).at_most(high))


def _step(x: Lanes, below: float, at_zero: Lanes) -> Lanes:
    return where(x > 0, 1, where(x < 0, below, where(x.equals(0), at_zero, x)))


def _converted(x: Lanes, to: float, of: float) -> Lanes:
    """NumPy divides the two constants in the data's precision."""
    return x * (x.like(to) / of)


COSTLY_UFUNCS: dict[str, Callable[..., Lanes]] = {
    "exp": exponentials.exp,
    "exp2": exponentials.exp2,
    "expm1": exponentials.expm1,
    "expit": exponentials.expit,
    "sinh": exponentials.sinh,
    "cosh": exponentials.cosh,
    "tanh": exponentials.tanh,
    "log": logarithms.log,
    "log2": logarithms.log2,
    "log10": logarithms.log10,
    "log1p": logarithms.log1p,
    "logaddexp": logarithms.logaddexp,
    "power": logarithms.power,
    "float_power": logarithms.power,
    "sin": lambda x: trigonometry.Angle(x).sin(),
    "cos": lambda x: trigonometry.Angle(x).cos(),
    "tan": lambda x: trigonometry.Angle(x).tan(),
    "arcsin": trigonometry.arcsin,
    "arccos": trigonometry.arccos,
    "arctan": trigonometry.arctan,
    "arctan2": trigonometry.arctan2,
    "hypot": trigonometry.hypot,
    "erf": error_function.erf,
    "erfc": error_function.erfc,
    "ndtr": error_function.ndtr,
    "fmod": _fmod,
    "remainder": _remainder,
    "floor_divide": _floor_divide,
    "arcsinh": partial(by_lane, "asinh"),
    "arccosh": partial(by_lane, "acosh"),
    "arctanh": partial(by_lane, "atanh"),
    "cbrt": partial(by_lane, "cbrt"),
}
UFUNCS: dict[str, Callable[..., Lanes]] = {
    **COMPARISONS,
    **COSTLY_UFUNCS,
    **{name: partial(Lanes.intrinsic, name=name) for name in ("sqrt", "floor", "ceil", "trunc", "rint")},
    **dict.fromkeys(("positive", "conjugate"), lambda x: x),
    **dict.fromkeys(("absolute", "fabs"), abs),
    **dict.fromkeys(("deg2rad", "radians"), partial(_converted, to=math.pi, of=180)),
    **dict.fromkeys(("rad2deg", "degrees"), partial(_converted, to=180, of=math.pi)),
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negative": operator.neg,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "sign": lambda x: _step(x, -1, x.like(0)),
    "heaviside": lambda x, at_zero: _step(x, 0, at_zero),
    "copysign": Lanes.with_sign,
    "signbit": Lanes.has_sign,
    "isnan": Lanes.is_nan,
    "isinf": lambda x: abs(x).equals(math.inf),
    "isfinite": lambda x: abs(x) < math.inf,
    "maximum": lambda x, y: where(x.is_nan(), x, y.at_least(x)),
    "minimum": lambda x, y: where(x.is_nan(), x, y.at_most(x)),
    "fmax": lambda x, y: where(y.is_nan(), x, y.at_least(x)),
    "fmin": lambda x, y: where(y.is_nan(), x, y.at_most(x)),
    "clip": _clip,
}
