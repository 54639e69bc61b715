"""The public face. It loads no compiler before a kernel is called."""

import functools
import inspect
import operator
import sys
import types
from collections.abc import Callable
from typing import Any, overload

from .._core.arrays import Array, Shape
from .._interop.uncompiled import uncompiled

_MOST_INDICES = 2**63 - 1


class Kernel:
    """`f(x, y)` maps the function over arrays, and `f[shape](a, b)` calls it once for each index."""

    __name__: str
    __qualname__: str
    __wrapped__: Any

    def __init__(self, function: Callable[..., Any], checked: bool = False) -> None:
        function = function.__wrapped__ if isinstance(function, Kernel) else function
        if not isinstance(function, types.FunctionType):
            raise TypeError(f"kernel takes a function written with def or lambda, not {function!r}")
        functools.update_wrapper(self, function, updated=())
        self._checked = checked

    @uncompiled
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return _calls().mapped(self, in_order(self, 0, args, kwargs))

    @uncompiled
    def __getitem__(self, shape: Any) -> Callable[..., None]:
        extents = _checked_shape(shape)

        @uncompiled
        def launch(*args: Any, **kwargs: Any) -> None:
            _calls().over_indices(self, extents, in_order(self, len(extents), args, kwargs))

        return launch

    __iter__ = None  # or Python would take the brackets for a sequence's

    def __repr__(self) -> str:
        return f"<whitecap.kernel {self.__qualname__}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Leaves it to the pickler whether the function goes by name or by value."""
        module: Any = sys.modules.get(self.__module__)
        if (
            functools.reduce(lambda x, name: getattr(x, name, None), self.__qualname__.split("."), module)
            is self
        ):
            self.__wrapped__.__qualname__ = f"{self.__qualname__}.__wrapped__"  # we took its own name
        return Kernel, (self.__wrapped__, self._checked)


def in_order(function: Kernel, skipped: int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
    """Every argument after the first `skipped`, by its name and in the order of the parameters."""
    code = function.__wrapped__.__code__
    if code.co_kwonlyargcount or code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS):
        raise TypeError(f"kernel {function.__name__} cannot have *args, **kwargs or keyword-only parameters")
    names = code.co_varnames[skipped : code.co_argcount]
    if not kwargs and skipped + len(args) == code.co_argcount:
        return dict(zip(names, args, strict=True))
    signature = inspect.signature(function.__wrapped__, follow_wrapped=False)
    try:
        bound = signature.bind(*[None] * skipped, *args, **kwargs)
    except TypeError as error:
        supplied = f", of which whitecap supplies the first {skipped}" if skipped else ""
        raise TypeError(f"kernel {function.__name__} takes {signature}{supplied}: {error}") from None
    bound.apply_defaults()
    return {name: bound.arguments[name] for name in names}


def _checked_shape(shape: Any) -> Shape:
    try:
        extents = tuple(map(operator.index, shape if isinstance(shape, tuple | list) else (shape,)))
    except TypeError:
        raise TypeError(f"a kernel's brackets take an integer or a shape, not {shape!r}") from None
    if not extents or min(extents) < 0 or functools.reduce(operator.mul, extents) > _MOST_INDICES:
        raise ValueError(
            f"a kernel's shape needs at least one axis, and 0 to 2**63 indices, unlike {extents}"
        )
    return extents


@functools.cache
def _calls() -> Any:
    from . import calls

    return calls


class _Decorator:
    """Compiles a per-element Python function for the CPU or the GPU, whichever holds its arguments.

    `f(x, y, 2.0)` maps a function of numbers over broadcast arrays, and returns new arrays.
    `f[shape](a, b, out)` calls `f(i, j, ..., a, b, out)` once for each index of `shape`, in any order.
    With `@kernel(checked=True)`, an index out of range raises IndexError.
    """

    @overload
    def __call__(self, function: Callable[..., Any], /, *, checked: bool = False) -> Kernel: ...
    @overload
    def __call__(self, /, *, checked: bool = False) -> Callable[[Callable[..., Any]], Kernel]: ...
    def __call__(self, function: Any = None, /, *, checked: bool = False) -> Any:
        return functools.partial(Kernel, checked=checked) if function is None else Kernel(function, checked)

    @staticmethod
    def atomic_add(array: Array, index: Any, value: Any) -> Any:
        """Adds to `array[index]` and returns the old value. In a kernel, no other thread can come between."""
        old = array[index]
        array[index] += value
        return old

    def __repr__(self) -> str:
        return "whitecap.kernel"

    def __reduce__(self) -> str:
        return "kernel"


kernel = _Decorator()
