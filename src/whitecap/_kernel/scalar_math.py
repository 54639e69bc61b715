"""Functions of numbers. The two compilers' own differ in their types, and numba-cuda lacks many."""

import builtins
import cmath
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload, register_jitable

from .arrays import is_for_gpu
from .cpu_math import INLINED, call_inlined
from .errors import NEEDS_MEMORY, refusal
from .operators import OPERATORS, call_c
from .promotion import FLOAT, beside, is_complex, is_inexact, is_number, like, promoted

_UNARY = """sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 log10 log1p
sqrt cbrt erf erfc lgamma fabs""".split()  # noqa: SIM905
_COMPLEX = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "log", "sqrt")
_BINARY = ("atan2", "hypot", "copysign", "nextafter")


def by_types(choose: Callable[..., Any]) -> Any:
    """A function for kernels. `choose` gets the types of its arguments, and returns its body."""

    def function(*args: Any) -> Any: ...

    function.__name__ = function.__qualname__ = choose.__name__.strip("_")
    overload(function, strict=False)(choose)
    return function


def _of_reals(name: str, *kinds: Any) -> Any:
    for kind in kinds:
        if not is_number(kind) or is_complex(kind):
            raise refusal(NEEDS_MEMORY if isinstance(kind, types.Array) else f"{name} cannot take a {kind}")
    real = promoted(FLOAT, *kinds)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = [context.cast(builder, *each, real) for each in zip(args, kinds, strict=True)]
        if name in INLINED and not is_for_gpu(builder):
            return call_inlined(context, builder, name, values)
        return call_c(builder, name, values)

    return real(*kinds), emit


def _unary(name: str) -> Any:
    return intrinsic(lambda typing, x: _of_reals(name, x))


def _binary(name: str) -> Any:
    return intrinsic(lambda typing, x, y: _of_reals(name, x, y))


def _also_complex(name: str) -> Any:
    of_real, of_complex = _unary(name), getattr(cmath, name)

    def choose(x: Any) -> Any:
        return (lambda x: like(of_complex(x), x)) if is_complex(x) else lambda x: of_real(x)

    choose.__name__ = name
    return by_types(choose)


def _rounding(name: str) -> tuple[Any, Any]:
    """NumPy's, which keeps the type, and Python's, which gives an integer."""
    of_real = _unary(name)

    def choose(x: Any) -> Any:
        return (lambda x: of_real(x)) if is_inexact(x) else (lambda x: x)

    keeping = by_types(choose)
    return keeping, register_jitable(lambda x: np.int64(keeping(x)))


_rint, _nearest_integer = _rounding("rint")
_log, _atan2, _fmod, _pow = _unary("log"), _binary("atan2"), _binary("fmod"), _binary("pow")


@register_jitable
def _to_digits(x: Any, digits: Any) -> Any:
    """Only the positive powers of ten are exact."""
    if digits < 0:
        return _rint(x / 10.0**-digits) * 10.0**-digits
    return _rint(x * 10.0**digits) / 10.0**digits


def _round_with(to_whole: Any) -> Any:
    def round_(x: Any, digits: Any = None) -> Any:
        if digits is None:
            return lambda x, digits=None: to_whole(x)
        return lambda x, digits=None: like(_to_digits(x, digits), x)

    return by_types(round_)


@by_types
def _logarithm(x: Any, base: Any = None) -> Any:
    return (lambda x, base=None: _log(x)) if base is None else (lambda x, base=None: _log(x) / _log(base))


@by_types
def _remainder_of_c(x: Any, y: Any) -> Any:
    if isinstance(x, types.Integer) and isinstance(y, types.Integer):
        return lambda x, y: -(-x % abs(y)) if x < 0 else x % abs(y)
    return lambda x, y: _fmod(x, y)


@register_jitable
def _where(condition: Any, x: Any, y: Any) -> Any:
    return beside(x, y) if condition else beside(y, x)


@register_jitable
def minimum(x: Any, y: Any) -> Any:
    return _where((x < y) | (x != x), x, y)


@register_jitable
def maximum(x: Any, y: Any) -> Any:
    return _where((x > y) | (x != x), x, y)


@register_jitable
def _is_finite(x: Any) -> Any:
    return x - x == 0


@register_jitable
def _is_infinite(x: Any) -> Any:
    return abs(x.real) == math.inf or abs(x.imag) == math.inf


_FORMULAS: dict[Any, Callable[..., Any]] = {
    builtins.divmod: lambda x, y: (x // y, x % y),
    np.isnan: lambda x: x != x,
    math.isnan: lambda x: x != x,
    np.fmin: lambda x, y: _where((x < y) | (y != y), x, y),
    np.fmax: lambda x, y: _where((x > y) | (y != y), x, y),
    np.clip: lambda x, low, high: minimum(maximum(x, low), high),
    np.sign: lambda x: x if x != x else like(np.int64(x > 0) - np.int64(x < 0), x),
    np.square: lambda x: x * x,
    np.logical_and: lambda x, y: bool(x) and bool(y),
    np.logical_or: lambda x, y: bool(x) or bool(y),
    np.logical_xor: lambda x, y: bool(x) != bool(y),
    np.logical_not: lambda x: not x,
    np.real: lambda x: x.real,
    np.imag: lambda x: x.imag,
    np.conjugate: lambda x: x.conjugate(),
    np.angle: lambda x: _atan2(x.imag, x.real),
}


_OPERATORS = {
    builtins.pow: operator.pow,
    np.absolute: abs,
    np.add: operator.add,
    np.divide: operator.truediv,
    np.floor_divide: operator.floordiv,
    np.multiply: operator.mul,
    np.negative: operator.neg,
    np.power: operator.pow,
    np.remainder: operator.mod,
    np.subtract: operator.sub,
}


def _functions() -> dict[Any, Any]:
    found = {theirs: register_jitable(ours) for theirs, ours in _FORMULAS.items()}
    found |= {theirs: OPERATORS[python] for theirs, python in _OPERATORS.items()}
    for name in (*_UNARY, *_BINARY):
        found[getattr(math, name)] = (_unary if name in _UNARY else _binary)(name)
        if hasattr(np, name):
            found[getattr(np, name)] = _also_complex(name) if name in _COMPLEX else found[getattr(math, name)]
    for name in ("floor", "ceil", "trunc"):
        found[getattr(np, name)], found[getattr(math, name)] = _rounding(name)
    synonyms: list[tuple[tuple[Any, ...], Any]] = [
        ((math.degrees, np.degrees, np.rad2deg), register_jitable(lambda x: x * float(180 / math.pi))),
        ((math.radians, np.radians, np.deg2rad), register_jitable(lambda x: x * float(math.pi / 180))),
        ((math.isfinite, np.isfinite), _is_finite),
        ((math.isinf, np.isinf), _is_infinite),
        ((np.round, np.around), _round_with(_rint)),
    ]
    for names, ours in synonyms:
        found |= dict.fromkeys(names, ours)
    return found | {
        builtins.round: _round_with(_nearest_integer),
        math.fmod: _fmod,
        math.gamma: _unary("tgamma"),
        math.log: _logarithm,
        math.pow: _pow,
        np.where: _where,
        np.fmod: _remainder_of_c,
        np.maximum: maximum,
        np.minimum: minimum,
        np.rint: _unary("rint"),
    }


FUNCTIONS = _functions()
