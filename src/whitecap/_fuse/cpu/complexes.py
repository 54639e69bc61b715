"""NumPy's ufuncs on complex numbers."""

import math
from collections.abc import Callable

import numpy as np

from .exponentials import exp_limit, split_exp
from .lanes import Complex, Lanes, Value, where, where_parts
from .trigonometry import Angle, hypot


def _chosen(condition: Lanes, chosen: Complex, other: Complex) -> Complex:
    return Complex(*where_parts(condition, chosen, other))


def _is_nan(z: Complex) -> Lanes:
    return z.re.is_nan() | z.im.is_nan()


def _multiply(a: Complex, b: Complex) -> Complex:
    """NumPy's vector loops fuse the same products."""
    return Complex(a.re.times_plus(b.re, -(a.im * b.im)), a.re.times_plus(b.im, a.im * b.re))


def _slope(z: Complex) -> tuple[Lanes, Lanes, Lanes]:
    """For Smith's division: whether the real part is the larger, the ratio, and |z|² over the larger."""
    is_flat = abs(z.re) >= abs(z.im)
    larger, smaller = _chosen(is_flat, z, Complex(z.im, z.re))
    ratio = smaller / larger
    return is_flat, ratio, larger + smaller * ratio


def _divide(a: Complex, b: Complex) -> Complex:
    is_flat, ratio, divisor = _slope(b)
    flat, steep = (
        Complex(a.re + a.im * ratio, a.im - a.re * ratio),
        Complex(a.re * ratio + a.im, a.im * ratio - a.re),
    )
    is_zero = b.re.equals(0) & b.im.equals(0)
    scale = where(is_zero, math.inf, 1 / divisor)
    re, im = _chosen(is_zero, a, _chosen(is_flat, flat, steep))
    return Complex(re * scale, im * scale)


def _reciprocal(z: Complex) -> Complex:
    is_flat, ratio, divisor = _slope(z)
    return Complex(where(is_flat, 1, ratio) / divisor, -where(is_flat, ratio, 1) / divisor)


def _exp(z: Complex) -> Complex:
    doublings, growth = split_exp(z.re)
    is_unbounded = z.re.equals(math.inf)
    factor, angle = where(z.re > exp_limit(z.re), math.inf, growth + 1), Angle(z.im)
    re, im = (doublings.times(factor * part) for part in (angle.cos(), angle.sin()))
    has_angle, vanishes = abs(z.im) < math.inf, z.re.equals(-math.inf)
    re = where(has_angle, re, where(vanishes, 0, where(is_unbounded, z.re, re)))
    return Complex(re, where(z.im.equals(0) | (vanishes & ~has_angle), z.im.like(0).with_sign(z.im), im))


def _sqrt(z: Complex) -> Complex:
    limits = np.finfo(z.re.dtype)
    size, one, lift = abs(z.re).at_least(abs(z.im)), z.re.like(1), 2.0 ** (limits.nmant + 2)
    # Neither the sum below may overflow, nor its terms be subnormal.
    scale = where(
        size > float(limits.max) / 4, 0.5, where(size < float(limits.smallest_normal) * 4, lift, one)
    )
    re, im = abs(z.re) * (scale * scale), z.im * (scale * scale)
    larger = ((re + hypot(re, im)) * 0.5).intrinsic("sqrt") / scale
    smaller = where(larger.equals(0), 0, abs(z.im) / (larger * 2))
    root = _chosen(z.re < 0, Complex(smaller, larger), Complex(larger, smaller))
    root = _chosen(abs(z.im).equals(math.inf), Complex(abs(z.im), z.im), root)
    return Complex(root.re, root.im.with_sign(z.im))


def _less(a: Complex, b: Complex, or_equal: bool) -> Lanes:
    on_tie = a.im <= b.im if or_equal else a.im < b.im
    return ((a.re < b.re) & ~(a.im.is_nan() | b.im.is_nan())) | (a.re.equals(b.re) & on_tie)


def _equal(a: Complex, b: Complex) -> Lanes:
    return a.re.equals(b.re) & a.im.equals(b.im)


UFUNCS: dict[str, Callable[..., Value]] = {
    "add": lambda a, b: Complex(a.re + b.re, a.im + b.im),
    "subtract": lambda a, b: Complex(a.re - b.re, a.im - b.im),
    "multiply": _multiply,
    "divide": _divide,
    "square": lambda z: _multiply(z, z),
    "reciprocal": _reciprocal,
    "positive": lambda z: z,
    "negative": lambda z: Complex(-z.re, -z.im),
    "conjugate": lambda z: Complex(z.re, -z.im),
    "absolute": lambda z: hypot(*z),
    "rint": lambda z: Complex(z.re.intrinsic("rint"), z.im.intrinsic("rint")),
    "exp": _exp,
    "sqrt": _sqrt,
    "isnan": _is_nan,
    "isinf": lambda z: abs(z.re).equals(math.inf) | abs(z.im).equals(math.inf),
    "isfinite": lambda z: (abs(z.re) < math.inf) & (abs(z.im) < math.inf),
    "equal": _equal,
    "not_equal": lambda a, b: ~_equal(a, b),
    "less": lambda a, b: _less(a, b, False),
    "less_equal": lambda a, b: _less(a, b, True),
    "greater": lambda a, b: _less(b, a, False),
    "greater_equal": lambda a, b: _less(b, a, True),
    "maximum": lambda a, b: _chosen(_is_nan(a) | _less(b, a, True), a, b),
    "minimum": lambda a, b: _chosen(_is_nan(a) | _less(a, b, True), a, b),
    "fmax": lambda a, b: _chosen(_is_nan(b) | _less(b, a, True), a, b),
    "fmin": lambda a, b: _chosen(_is_nan(b) | _less(a, b, True), a, b),
}
