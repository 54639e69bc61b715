"""Views, which cost nothing: NumPy makes them of a stand-in that has the array's strides and no memory."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._core.arrays import Shape
from .forms import Form, array_at, composed, dense, form
from .rules import NumPyDecides, Unfusable, remembered
from .trace import Traced

# None of these reads an element, but for the first one of an array without axes.
FUNCTIONS = (
    np.transpose, np.swapaxes, np.moveaxis, np.matrix_transpose, np.squeeze, np.expand_dims, np.flip,
    np.fliplr, np.flipud, np.rot90, np.diagonal, np.broadcast_to, np.atleast_1d, np.atleast_2d, np.atleast_3d,
    sliding_window_view,
)  # fmt: skip
_FIRST_ELEMENT = np.zeros(1, np.complex128)
_BOUNDS = frozenset({int, type(None)})


def _made_by(source: Form, make: Callable[[Any], Any]) -> Form:
    start = _FIRST_ELEMENT.ctypes.data
    try:
        view = make(array_at(start - source.offset, source))
    except Exception:
        view = None  # the traceback must go, or a debugger would print the stand-in
    if type(view) is not np.ndarray:
        raise NumPyDecides("NumPy may refuse these arguments")
    offset = source.offset + view.ctypes.data - start
    return form(view.dtype, view.shape, view.strides, offset, view.flags.writeable, False)


@remembered
def by_function(source: Form, function: Callable[..., Any], args: Any, keywords: Any) -> Form:
    return _made_by(source, lambda array: function(array, *args, **dict(keywords)))


@remembered
def by_index(source: Form, parts: tuple[Any, ...]) -> tuple[Form, bool]:
    """Also whether NumPy would give a scalar. `parts` come from `basic_index`."""
    key = tuple(slice(*part) if type(part) is tuple else part for part in parts)
    view = _made_by(source, lambda array: array[key if ... in key else (*key, ...)])
    return view, not view.shape and ... not in key


@remembered
def by_reshaping(source: Form, shape: Any) -> tuple[Shape, Form | None]:
    """The new shape in full, and the view, unless NumPy would copy."""
    shape = np.broadcast_to(0, source.shape).reshape(shape).shape
    view = dense(source.dtype, shape)
    if not math.prod(shape) or source.steps == dense(source.dtype, source.shape).steps:
        return shape, source.viewed(shape, view.strides)
    found = composed(view, dense(source.dtype, source.shape), source.steps)
    return shape, found and source.viewed(shape, found[1])


def basic_index(key: Any) -> tuple[Any, ...] | None:
    """An index of integers, slices, None and Ellipsis in a form that can be hashed; None for any other."""
    parts: list[Any] = []
    for part in key if type(key) is tuple else (key,):
        if type(part) is slice:
            start, stop, step = bounds = part.start, part.stop, part.step
            is_plain = type(start) in _BOUNDS and type(stop) in _BOUNDS and type(step) in _BOUNDS
            parts.append(bounds if is_plain else plain(bounds))
        elif type(part) is int or part is None or part is ...:
            parts.append(part)
        elif _is_integer(part):
            parts.append(operator.index(part))
        else:
            return None
    return tuple(parts)


def _is_integer(x: Any) -> bool:
    if isinstance(x, Traced):
        return x._form.is_scalar and x._form.dtype.kind in "iu"
    return isinstance(x, np.integer)


def plain(option: Any) -> Any:
    """Axes, a shape or a flag, as Python's own integers and tuples."""
    if option is None or type(option) in (int, bool, str):
        return option
    if type(option) in (tuple, list, range):
        return tuple(map(plain, option))
    if _is_integer(option):
        return operator.index(option)
    refusal = NumPyDecides if isinstance(option, float | np.floating) else Unfusable  # CuPy would take it
    raise refusal(f"an option is a {option.__class__.__name__}")
