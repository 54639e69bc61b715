"""NumPy's elementwise functions and assignment, put off in a trace.

Each takes the trace and then NumPy's own arguments, and raises `Unfusable` before it has changed any array.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._core.arrays import DType
from . import rules, views
from .forms import Form, dense
from .place import share_memory
from .rules import SCALAR_TYPES, NumPyDecides, Operand, Unfusable
from .trace import Trace, Traced

_COMPARISONS = (np.less, np.less_equal, np.greater, np.greater_equal, np.equal, np.not_equal)
_POWERS = {2: (np.square, "iufc"), 0.5: (np.sqrt, "fc"), -1: (np.reciprocal, "fc")}
_MOST_EXACT_DECIMALS = 22


def operand(trace: Trace, x: Any) -> Any:
    """A scalar, or a proxy of this trace."""
    if type(x) in SCALAR_TYPES or (type(x) is trace.proxy and x._trace is trace):
        return x
    if not trace.is_open:
        raise Unfusable("the fused function has returned")
    # It escaped from an earlier call, or its own trace could not take over, since that is on the host.
    if type(x) is trace.proxy and (not x._is_open or (x._trace.place.is_host and not trace.place.is_host)):
        return operand(trace, x._evaluated())
    if type(x) in (list, tuple, range):
        x = np.asarray(x)
    if type(x) is not np.ndarray and not trace.place.holds(x):
        raise NumPyDecides(f"an operand is a {type(x).__name__}")
    return trace.captured(x)


def array(trace: Trace, x: Any) -> Traced:
    """A proxy of this trace."""
    return operand(trace, np.asarray(x) if type(x) in SCALAR_TYPES else x)


def _described(x: Any) -> Operand:
    return type(x) if type(x) in SCALAR_TYPES else x._form


def refuse(*unknown: Any) -> None:
    """For the arguments that only NumPy itself handles."""
    if any(unknown):
        raise Unfusable("one of its arguments has no kernel")


def dtype_named(name: Any) -> DType:
    try:
        return np.dtype(name)
    except TypeError:
        raise NumPyDecides("NumPy may refuse this dtype") from None


def apply(trace: Trace, ufunc: Any, inputs: Sequence[Any], dtype: DType | None = None) -> Any:
    """A ufunc with one result. Every operator comes here, so the usual path is spelled out."""
    described: list[Operand] = []
    for x in inputs:
        if type(x) is trace.proxy and x._trace is trace:
            described.append(x._form)
        elif type(x) in SCALAR_TYPES:
            described.append(type(x))
        else:
            return apply(trace, ufunc, [operand(trace, each) for each in inputs], dtype)
    if ufunc is np.power and (found := _simpler_power(trace, inputs, described, dtype)) is not None:
        return found
    rule = rules.ufunc_rule(ufunc, trace.emitter, dtype, *described)
    try:
        return trace.record(rule, inputs)
    except NumPyDecides:
        whole = next((each for each in described if isinstance(each, Form)), None)
        if ufunc not in _COMPARISONS or whole is None or whole.dtype.kind not in "iu":
            raise
    # An integer beyond the dtype's range compares with every element as it does with zero.
    answer = ufunc(*(x if type(x) is int else whole.dtype.type(0) for x in inputs))
    return filled(trace, rule.result, answer)


def _simpler_power(trace: Trace, inputs: Sequence[Any], described: list[Operand], dtype: DType | None) -> Any:
    (base, exponent), whole = inputs, described[0]
    if isinstance(whole, Form) and type(exponent) in (int, float) and dtype is None:
        ufunc, kinds = _POWERS.get(exponent, (None, ""))
        if whole.dtype.kind in kinds and rules.common_dtype(*described) == whole.dtype:
            return apply(trace, ufunc, (base,))
    if (rules.common_dtype(*described) if dtype is None else dtype).kind == "i":
        is_signed = type(exponent) in SCALAR_TYPES or exponent._form.dtype.kind == "i"
        if is_signed and np.any(exponent < 0):
            raise NumPyDecides("an integer has a negative power")
    return None


def call(
    trace: Trace, ufunc: Any, inputs: Sequence[Any], out: Any = None, dtype: Any = None, **rest: Any
) -> Any:
    """A ufunc, with its keywords."""
    casting = rest.pop("casting", "same_kind")
    refuse(rest, casting != "same_kind" and (dtype is not None or casting != "unsafe"))
    if ufunc is np.divmod and out is None and dtype is None:
        inputs = [operand(trace, x) for x in inputs]
        return apply(trace, np.floor_divide, inputs), apply(trace, np.remainder, inputs)
    if ufunc.nout != 1 or ufunc.signature:
        raise Unfusable("it has no kernel")
    dtype = None if dtype is None else dtype_named(dtype)
    return delivered(trace, lambda: apply(trace, ufunc, inputs, dtype), out, casting)


def delivered(trace: Trace, compute: Callable[[], Any], out: Any, casting: Any = "same_kind") -> Any:
    """A result, or `out` once it holds that result."""
    if type(out) is tuple and len(out) == 1:
        (out,) = out
    if out is None:
        return compute()
    if type(out) is not trace.proxy or out._trace is not trace:
        raise Unfusable("its `out` is not traced")
    result = compute()
    if not np.can_cast(result._form.dtype, out._form.dtype, casting):
        raise NumPyDecides("its result cannot be cast to that of `out`")
    assign(trace, out, result)
    return out


def assign(trace: Trace, target: Traced, source: Any) -> None:
    rule, block = rules.assign_rule(target._form, _described(source)), target._block
    trace.claim(block)
    theirs = source._block if isinstance(source, Traced) else block
    if (
        theirs is not block
        and block.is_shared
        and theirs.is_shared
        and share_memory(block.array, theirs.array)
    ):
        assign(trace, target, copy(trace, source))
    else:
        trace.write(rule, target, source)


def filled(trace: Trace, result: Form, source: Any) -> Any:
    return trace.record(rules.cast_rule(_described(source), result), (source,))


def cast(trace: Trace, x: Traced, dtype: DType) -> Any:
    return x if x._form.dtype == dtype else astype(trace, x, dtype)


def astype(
    trace: Trace,
    x: Any,
    dtype: Any,
    order: Any = "K",
    casting: Any = "unsafe",
    *more: Any,
    copy: Any = True,
    **rest: Any,
) -> Any:
    refuse(more, rest, type(order) is not str, not copy and order != "K")
    x, dtype = array(trace, x), dtype_named(dtype)
    if not np.can_cast(x._form.dtype, dtype, casting):
        raise NumPyDecides("the cast is not allowed")
    if not copy and dtype == x._form.dtype:
        return x
    return filled(trace, rules.like(x._form, dtype, order, x._form.is_scalar), x)


def copy(trace: Trace, a: Any, order: Any = "K", subok: Any = False) -> Any:
    a = array(trace, a)
    return filled(trace, rules.like(a._form, a._form.dtype, views.plain(order), False), a)


def _like(
    trace: Trace, a: Any, dtype: Any = None, order: Any = "K", *more: Any, shape: Any = None, **rest: Any
) -> Form:
    refuse(more, rest, shape is not None)
    source = array(trace, a)._form
    return rules.like(
        source, source.dtype if dtype is None else dtype_named(dtype), views.plain(order), False
    )


def empty_like(trace: Trace, prototype: Any, *args: Any, **kwargs: Any) -> Any:
    return trace.record(rules.empty_rule(_like(trace, prototype, *args, **kwargs)), ())


def full_like(trace: Trace, a: Any, fill_value: Any, *args: Any, **kwargs: Any) -> Any:
    result = _like(trace, a, *args, **kwargs)
    return filled(trace, result, stored_as(trace, fill_value, result.dtype))


def stored_as(trace: Trace, value: Any, dtype: DType) -> Any:
    """The right side of an assignment. Python's numbers and lists are checked as they are converted."""
    if type(value) not in SCALAR_TYPES and type(value) not in (list, tuple):
        return operand(trace, value)
    rules.empty_rule(dense(dtype, ()))
    try:
        converted = np.empty(np.shape(value), dtype)
        converted[...] = value
    except (TypeError, ValueError, OverflowError):
        raise NumPyDecides("the value does not suit the dtype") from None
    return operand(trace, converted[()])


def where(trace: Trace, condition: Any, *choices: Any) -> Any:
    if len(choices) != 2:
        raise Unfusable("the size of its result depends on the data")
    inputs = [operand(trace, x) for x in (condition, *choices)]
    return trace.record(rules.where_rule(*map(_described, inputs)), inputs)


def clip(trace: Trace, a: Any, a_min: Any = None, a_max: Any = None, out: Any = None, **rest: Any) -> Any:
    a = array(trace, a)
    bounds = {
        np.maximum: rest.pop("min", None) if a_min is None else a_min,
        np.minimum: rest.pop("max", None) if a_max is None else a_max,
    }
    if a._form.dtype.kind in "iu":  # a bound may lie beyond the dtype's range
        limits = np.iinfo(a._form.dtype)
        for ufunc, limit, is_idle in (
            (np.maximum, limits.min, operator.le),
            (np.minimum, limits.max, operator.ge),
        ):
            if type(bounds[ufunc]) is int and is_idle(bounds[ufunc], limit):
                bounds[ufunc] = limits.dtype.type(limit)
    bounds = {ufunc: operand(trace, bound) for ufunc, bound in bounds.items() if bound is not None}
    dtype = rules.common_dtype(a._form, *map(_described, bounds.values()))
    refuse(rest, not bounds, dtype.kind == "c")

    def compute() -> Any:
        result = a
        for ufunc, bound in bounds.items():
            result = apply(trace, ufunc, (result, bound), dtype)
        return result

    return delivered(trace, compute, out)


def rounded(trace: Trace, a: Any, decimals: Any = 0, out: Any = None) -> Any:
    a, decimals = array(trace, a), views.plain(decimals)
    refuse(out is not None, type(decimals) is not int or abs(decimals) > _MOST_EXACT_DECIMALS)
    refuse(a._form.dtype.kind != "f")
    if not decimals:
        return apply(trace, np.rint, (a,))
    there, back = (np.multiply, np.divide) if decimals > 0 else (np.divide, np.multiply)
    scale = 10.0 ** abs(decimals)
    return apply(trace, back, (apply(trace, np.rint, (apply(trace, there, (a, scale)),)), scale))
