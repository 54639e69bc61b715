"""NumPy's reductions, put off in a trace, in terms of the six that kernels have."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from .._core.arrays import DType, Shape
from . import rules, views
from .elementwise import apply, array, cast, dtype_named, filled, refuse
from .forms import Form
from .indexing import imag, real
from .rules import NumPyDecides, remembered
from .trace import Trace, Traced

_BOOL, _HALF, _SINGLE = map(np.dtype, "?ef")


@remembered
def _asked(function: Callable[..., Any], source: Form, axis: Any, dtype: DType | None) -> tuple[Shape, DType]:
    """The axes, and the dtype that NumPy gives for an array of one element."""
    if dtype is not None:
        rules.cast_rule(source, rules.like(source, dtype, "C", False))
    ndim, options = len(source.shape), {} if dtype is None else {"dtype": dtype}
    result = function(np.ones((1,) * ndim, source.dtype), axis=axis, **options)
    axes = range(ndim) if axis is None or not ndim else normalize_axis_tuple(axis, ndim)
    return tuple(sorted(axes)), np.asarray(result).dtype


def _checked(
    trace: Trace, function: Callable[..., Any], a: Any, axis: Any, dtype: Any, out: Any, *unknown: Any
) -> tuple[Traced, Shape, DType]:
    refuse(out is not None, type(axis) is list, *unknown)
    a = array(trace, a)
    if not a._form.size:
        raise NumPyDecides("the array is empty")
    return a, *_asked(function, a._form, views.plain(axis), None if dtype is None else dtype_named(dtype))


def _reduced(trace: Trace, op: str, a: Traced, axes: Shape, keepdims: Any, dtype: DType) -> Any:
    """As in NumPy, half precision is summed and multiplied in single."""
    refuse(type(keepdims) not in (bool, int, np.bool))
    if dtype == _HALF and op in ("sum", "prod"):
        return cast(trace, _reduced(trace, op, cast(trace, a, dtype), axes, keepdims, _SINGLE), dtype)
    if dtype == _BOOL:
        op = {"sum": "max", "prod": "min"}.get(op, op)
    rule = rules.reduction_rule(op, a._form, axes, bool(keepdims), dtype)
    if op.startswith("arg") and rule.result.size == a._form.size:
        return filled(trace, rule.result, 0)
    return trace.record(rule, (a,))


def _accumulation(function: Callable[..., Any], op: str) -> Callable[..., Any]:
    def reduce(
        trace: Trace,
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: Any = False,
        *more: Any,
        **rest: Any,
    ) -> Any:
        a, axes, dtype = _checked(trace, function, a, axis, dtype, out, more, rest)
        return _reduced(trace, op, a, axes, keepdims, dtype)

    return reduce


def _selection(function: Callable[..., Any], op: str) -> Callable[..., Any]:
    def reduce(
        trace: Trace,
        a: Any,
        axis: Any = None,
        out: Any = None,
        keepdims: Any = False,
        *more: Any,
        **rest: Any,
    ) -> Any:
        a, axes, dtype = _checked(trace, function, a, axis, None, out, more, rest)
        return _reduced(trace, op, a, axes, keepdims, a._form.dtype if op.startswith("arg") else dtype)

    return reduce


def _divided(trace: Trace, total: Traced, count: float, dtype: DType) -> Any:
    """Half precision cannot hold every count."""
    return cast(trace, apply(trace, np.divide, (total, count), np.promote_types(dtype, _SINGLE)), dtype)


def mean(
    trace: Trace,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    **rest: Any,
) -> Any:
    a, axes, result = _checked(trace, np.mean, a, axis, dtype, out, rest)
    refuse(result.kind not in "fc")
    wide = np.promote_types(result, _SINGLE) if dtype is None else result
    count = math.prod(a._form.shape[axis] for axis in axes)
    return _divided(trace, _reduced(trace, "sum", a, axes, keepdims, wide), count, result)


def var(
    trace: Trace,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    keepdims: Any = False,
    **rest: Any,
) -> Any:
    a, axes, result = _checked(trace, np.var, a, axis, dtype, out, rest, type(ddof) not in (int, float))
    is_complex, count = a._form.dtype.kind == "c", math.prod(a._form.shape[axis] for axis in axes)
    refuse(result.kind != "f", is_complex and dtype is not None)
    if ddof >= count:
        raise NumPyDecides("there are no degrees of freedom")
    summed_in = a._form.dtype if is_complex else result
    centre = _divided(trace, _reduced(trace, "sum", a, axes, True, summed_in), count, summed_in)
    deviation = apply(trace, np.subtract, (a, centre))
    parts = [part(trace, deviation) for part in (real, imag)] if is_complex else [deviation]
    squares = [apply(trace, np.square, (part,)) for part in parts]
    total = _reduced(
        trace, "sum", apply(trace, np.add, squares) if is_complex else squares[0], axes, keepdims, result
    )
    return _divided(trace, total, count - ddof, result)


def std(trace: Trace, /, *args: Any, **kwargs: Any) -> Any:
    return apply(trace, np.sqrt, (var(trace, *args, **kwargs),))


def ptp(trace: Trace, a: Any, axis: Any = None, out: Any = None, keepdims: Any = False) -> Any:
    a, axes, dtype = _checked(trace, np.ptp, a, axis, None, out)
    return apply(trace, np.subtract, [_reduced(trace, op, a, axes, keepdims, dtype) for op in ("max", "min")])


def count_nonzero(trace: Trace, a: Any, axis: Any = None, *, keepdims: Any = False) -> Any:
    a, axes, dtype = _checked(trace, np.count_nonzero, a, axis, None, None)
    return _reduced(trace, "sum", cast(trace, a, _BOOL), axes, keepdims, dtype)


FUNCTIONS: dict[Any, Callable[..., Any]] = {
    np.sum: _accumulation(np.sum, "sum"),
    np.prod: _accumulation(np.prod, "prod"),
    **dict.fromkeys((np.max, np.amax), _selection(np.max, "max")),
    **dict.fromkeys((np.min, np.amin), _selection(np.min, "min")),
    np.any: _selection(np.any, "max"),
    np.all: _selection(np.all, "min"),
    np.argmax: _selection(np.argmax, "argmax"),
    np.argmin: _selection(np.argmin, "argmin"),
    np.mean: mean,
    np.var: var,
    np.std: std,
    np.ptp: ptp,
    np.count_nonzero: count_nonzero,
}
_OF_UFUNCS = {
    np.add: np.sum, np.multiply: np.prod, np.maximum: np.max, np.minimum: np.min,
    np.logical_or: np.any, np.logical_and: np.all,
}  # fmt: skip


def by_ufunc(trace: Trace, ufunc: Any, a: Any, axis: Any = 0, dtype: Any = None, **options: Any) -> Any:
    """`ufunc.reduce`."""
    function = _OF_UFUNCS.get(ufunc)
    refuse(function is None)
    return FUNCTIONS[function](trace, a, axis, **options, **({} if dtype is None else {"dtype": dtype}))
