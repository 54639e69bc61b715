"""Indexing, reshaping and other views of traced arrays, and the functions that are made of views."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.arrays import checked_axis, real_dtype
from . import rules, views
from .elementwise import apply, array, assign, cast, copy, filled, refuse, stored_as, where
from .forms import dense
from .rules import SCALAR_TYPES, NumPyDecides, Unfusable
from .trace import Trace, Traced


def _viewable(trace: Trace, x: Any) -> Traced:
    if type(x) is not trace.proxy or x._trace is not trace or not trace.is_open:
        raise Unfusable("the array is not traced")
    return copy(trace, x) if x._form.is_scalar else x


def viewed(trace: Trace, function: Callable[..., Any], x: Any = None, /, *args: Any, **kwargs: Any) -> Any:
    """One of `views.FUNCTIONS`."""
    source = _viewable(trace, x)
    view = views.by_function(source._form, function, views.plain(args), views.plain(tuple(kwargs.items())))
    if x._form.is_scalar and not view.shape:
        raise Unfusable("it is given a scalar")
    return source if view is source._form else trace.proxy(trace, source._block, view)


def reshape(trace: Trace, a: Any, shape: Any = None, order: Any = "C", **rest: Any) -> Any:
    refuse(rest, order != "C", shape is None)
    source = _viewable(trace, a)
    shape, view = views.by_reshaping(source._form, views.plain(shape))
    if view is None:
        return reshape(trace, copy(trace, source, "C"), shape)
    return a if a._form.is_scalar and not shape else trace.proxy(trace, source._block, view)


def ravel(trace: Trace, a: Any, order: Any = "C") -> Any:
    """Unlike a reshape, it copies whatever is not contiguous."""
    refuse(order != "C")
    source = _viewable(trace, a)._form
    return reshape(
        trace, a if source.steps == dense(source.dtype, source.shape).steps else copy(trace, a, "C"), -1
    )


def item(trace: Trace, x: Traced, key: Any) -> Any:
    parts = views.basic_index(key)
    if parts is None:
        raise Unfusable("the index is not made of integers and slices")
    x = _viewable(trace, x)
    view, is_element = views.by_index(x._form, parts)
    result = trace.proxy(trace, x._block, view)
    if not is_element:
        return result
    if trace.is_readable(x._block):
        trace.has_peeked = True
        return trace.array(result)[()]
    return filled(trace, dense(view.dtype, (), None, True), result)


def set_item(trace: Trace, x: Traced, key: Any, value: Any) -> None:
    parts, block = views.basic_index(key), _viewable(trace, x)._block
    if parts is None:
        _set_where(trace, x, key, value)
        return
    view, is_element = views.by_index(x._form, parts)
    if type(value) is trace.proxy and value._block is block and value._form is view and view.is_writable:
        return  # the last step of `x[key] += y`
    target, value = trace.proxy(trace, block, view), stored_as(trace, value, view.dtype)
    if isinstance(value, Traced) and (extra := len(value._form.shape) - len(view.shape)) > 0:
        if is_element or value._form.shape[:extra] != (1,) * extra:
            raise NumPyDecides("the value has too many axes")
        value = reshape(trace, value, value._form.shape[extra:])
    if is_element and view.is_writable and type(value) in SCALAR_TYPES:
        trace.claim(block)
        if block.slot is None and trace.is_readable(block):  # a loop over elements needs no kernels
            trace.array(target)[()] = value
            return
    assign(trace, target, value)


def _set_where(trace: Trace, x: Traced, mask: Any, value: Any) -> None:
    shape = x._form.shape
    is_mask = (type(mask) in (trace.proxy, np.ndarray) or trace.place.holds(mask)) and mask.dtype.kind == "b"
    is_one_value = type(value) in SCALAR_TYPES or (type(value) is trace.proxy and not value._form.shape)
    if not (is_mask and mask.shape and mask.shape == shape[: mask.ndim] and is_one_value):
        raise Unfusable("the index is not made of integers and slices")
    value = stored_as(trace, value, x._form.dtype)
    value = value if type(value) in SCALAR_TYPES else cast(trace, value, x._form.dtype)
    mask = item(trace, array(trace, mask), (..., *[None] * (len(shape) - mask.ndim)))
    assign(trace, x, where(trace, mask, value, x))


def real(trace: Trace, val: Any) -> Any:
    x = array(trace, val)
    return _part(trace, x, np.real) if x._form.dtype.kind == "c" else x


def imag(trace: Trace, val: Any) -> Any:
    x = array(trace, val)
    if x._form.dtype.kind == "c":
        return _part(trace, x, np.imag)
    zeros = filled(trace, rules.like(x._form, x._form.dtype, "A", x._form.is_scalar), False)
    return zeros if x._form.is_scalar else viewed(trace, np.broadcast_to, zeros, x._form.shape)  # read-only


def _part(trace: Trace, x: Traced, function: Callable[..., Any]) -> Any:
    part = trace.proxy(trace, x._block, views.by_function(x._form, function, (), ()))
    return (
        filled(trace, dense(real_dtype(x._form.dtype), (), None, True), part) if x._form.is_scalar else part
    )


def angle(trace: Trace, z: Any, deg: Any = False) -> Any:
    z = array(trace, z)
    parts = (imag(trace, z), real(trace, z)) if z._form.dtype.kind == "c" else (0, z)
    radians = apply(trace, np.arctan2, parts)
    return apply(trace, np.multiply, (radians, 180 / math.pi)) if deg else radians


def diff(trace: Trace, a: Any, n: Any = 1, axis: Any = -1, *more: Any, **rest: Any) -> Any:
    a = array(trace, a)
    refuse(more, rest, type(n) is not int or n < 0, not a._form.shape)
    before = (slice(None),) * checked_axis(axis, len(a._form.shape))
    ufunc = np.not_equal if a._form.dtype.kind == "b" else np.subtract
    for _ in range(n):
        a = apply(trace, ufunc, [item(trace, a, (*before, part)) for part in (slice(1, None), slice(-1))])
    return a
