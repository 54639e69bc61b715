"""Functions and methods of whole arrays, as loops that need no memory."""

import builtins
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, register_jitable

from .arrays import each, elements_of, reshaped
from .errors import refusal
from .promotion import beside, is_inexact, like
from .scalar_math import FUNCTIONS as _SCALAR
from .scalar_math import by_types, maximum, minimum

_sqrt, _fmin, _fmax = _SCALAR[math.sqrt], _SCALAR[np.fmin], _SCALAR[np.fmax]


def _zero(choose: Callable[[Any], Any]) -> Any:
    """A function that gives a zero, whose type `choose` finds from that of an array's elements."""

    @intrinsic
    def zero(typing: Any, array: Any) -> Any:
        kind = choose(elements_of(array))
        return kind(array), lambda context, builder, signature, args: context.get_constant_null(kind)

    return zero


def _widest(kind: Any) -> Any:
    if is_inexact(kind):
        return types.float64 if isinstance(kind, types.Float) else types.complex128
    return types.int64 if getattr(kind, "signed", True) else types.uint64


_element = _zero(lambda kind: kind)
_accumulator = _zero(_widest)
_total = _zero(lambda kind: kind if is_inexact(kind) else _widest(kind))
_fraction = _zero(lambda kind: kind if is_inexact(kind) else types.float64)


def _moments(skips_nan: bool) -> tuple[Any, Any, Any, Any]:
    """The sum, mean, variance and standard deviation."""

    @register_jitable
    def sum_and_count(a: Any) -> Any:
        total, count = _accumulator(a), 0
        for value in each(a):
            if not skips_nan or value == value:
                total += like(value, total)
                count += 1
        return total, count

    def sum_(a: Any) -> Any:
        return like(sum_and_count(a)[0], _total(a))

    def mean(a: Any) -> Any:
        total, count = sum_and_count(a)
        return like(total / count, _fraction(a))

    @register_jitable
    def var(a: Any, ddof: int = 0) -> Any:
        total, count = sum_and_count(a)
        centre, squares = total / count, 0.0
        for value in each(a):
            if not skips_nan or value == value:
                squares += ((value - centre) * (value - centre).conjugate()).real
        return like(squares / max(count - ddof, 0), _fraction(a).real)

    def std(a: Any, ddof: int = 0) -> Any:
        return _sqrt(var(a, ddof))

    return register_jitable(sum_), register_jitable(mean), var, register_jitable(std)


def _extreme(better: Any) -> Any:
    @register_jitable
    def extreme(a: Any) -> Any:
        best = each(a)[0] if a.size else _element(a)
        for value in each(a):
            best = better(best, value)
        return best

    return extreme


def _position(extreme: Any) -> Any:
    @register_jitable
    def position(a: Any) -> Any:
        best = extreme(a)
        for index, value in enumerate(each(a)):
            if value == best or value != value:
                return index
        return 0

    return position


_min, _max = _extreme(minimum), _extreme(maximum)


@register_jitable
def _prod(a: Any) -> Any:
    product = like(1, _accumulator(a))
    for value in each(a):
        product *= like(value, product)
    return like(product, _total(a))


@register_jitable
def _count_nonzero(a: Any) -> Any:
    count = 0
    for value in each(a):
        count += value != 0
    return count


@by_types
def _dot(a: Any, b: Any) -> Any:
    if not all(elements_of(array) and array.ndim == 1 for array in (a, b)):
        raise refusal(f"dot takes two 1-D arrays in a kernel, and got: {a}, {b}")

    def dot(a: Any, b: Any) -> Any:
        total = _accumulator(a) * _accumulator(b)
        for i in range(max(len(a), len(b))):  # so that the checked mode finds unequal lengths
            total += a[i] * b[i]
        return like(total, _total(a) * _total(b))

    return dot


@register_jitable
def _ranked(a: Any, rank: int, count: int) -> Any:
    """Of the `count` values that are not NaN. Each pivot narrows a range, and nothing is moved."""
    low = high = pivot = _element(a)
    has_low = has_high = False
    below, above = 0, count  # the ranks of the values between `low` and `high`
    while below < above:
        left = (above - below) // 2
        for value in each(a):
            if value == value and (not has_low or value > low) and (not has_high or value < high):
                pivot, left = value, left - 1
                if left < 0:
                    break
        smaller = not_larger = 0
        for value in each(a):
            smaller += value < pivot
            not_larger += value <= pivot
        if rank < smaller:
            high, has_high, above = pivot, True, smaller
        elif rank >= not_larger:
            low, has_low, below = pivot, True, not_larger
        else:
            break
    return pivot


def _median(skips_nan: bool) -> Any:
    @register_jitable
    def median(a: Any) -> Any:
        count = 0
        for value in each(a):
            count += value == value
        if count == 0 or (count < a.size and not skips_nan):
            return like(math.nan, _fraction(a))
        middle = np.float64(_ranked(a, count // 2, count))
        return like(middle if count % 2 else (_ranked(a, count // 2 - 1, count) + middle) / 2, _fraction(a))

    return median


@register_jitable
def _sort(a: Any) -> None:
    """Shell's sort, with NaN last."""
    gap = 1
    while gap < len(a) // 9:
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(a)):
            value, j = a[i], i
            while j >= gap and (a[j - gap] > value or a[j - gap] != a[j - gap]):
                a[j] = a[j - gap]
                j -= gap
            a[j] = value
        gap //= 3


def _python_extreme(beats: Any) -> Any:
    """Python's min or max: a value replaces the best so far only if it beats it."""
    better = register_jitable(
        lambda best, value: beside(value, best) if beats(value, best) else beside(best, value)
    )
    of_array = _extreme(better)

    def choose(*args: Any) -> Any:
        if len(args) == 1 and isinstance(args[0], types.BaseTuple):
            return (lambda *args: args[0][0]) if len(args[0]) == 1 else lambda *args: extreme(*args[0])
        if len(args) == 1:
            return lambda *args: of_array(args[0])
        if len(args) == 2:
            return lambda *args: better(args[0], args[1])
        return lambda *args: better(extreme(*args[:-1]), args[-1])

    extreme = by_types(choose)
    return extreme


_MOMENTS = ("sum", "mean", "var", "std")
# Those that are both methods and functions of NumPy.
_SHARED = dict(zip(_MOMENTS, _moments(False), strict=True)) | {
    "min": _min,
    "max": _max,
    "argmin": _position(_min),
    "argmax": _position(_max),
    "prod": _prod,
    "any": register_jitable(lambda a: _count_nonzero(a) > 0),
    "all": register_jitable(lambda a: _count_nonzero(a) == a.size),
    "dot": _dot,
}
_sum = _SHARED["sum"]


@by_types
def _python_sum(values: Any) -> Any:
    if not isinstance(values, types.BaseTuple):
        return lambda values: _sum(values)
    return (
        (lambda values: values[0])
        if len(values) == 1
        else lambda values: _python_sum(values[:-1]) + values[-1]
    )


FUNCTIONS: dict[Any, Any] = {
    **{getattr(np, name): ours for name, ours in _SHARED.items()},
    **{getattr(np, f"nan{name}"): ours for name, ours in zip(_MOMENTS, _moments(True), strict=True)},
    np.amin: _min,
    np.amax: _max,
    np.nanmin: _extreme(_fmin),
    np.nanmax: _extreme(_fmax),
    np.ptp: register_jitable(lambda a: _max(a) - _min(a)),
    np.median: _median(False),
    np.nanmedian: _median(True),
    np.count_nonzero: _count_nonzero,
    builtins.min: _python_extreme(register_jitable(lambda x, y: x < y)),
    builtins.max: _python_extreme(register_jitable(lambda x, y: x > y)),
    builtins.sum: _python_sum,
}


METHODS = _SHARED | {"reshape": reshaped, "sort": _sort}
