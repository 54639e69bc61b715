"""Filter design, windows and linear systems: small host work, which SciPy does."""

import functools
import importlib
import types
from typing import Any

from ..._interop.host import on_host


@functools.cache
def scipy_design() -> Any:
    """`scipy.signal`, for work on coefficients. It takes a second to import, so ask only when needed.

    The names are bound once, and to SciPy's own, since `accelerate` may point the module's at whitecap.
    """
    import scipy.signal

    return types.SimpleNamespace(
        **{name: getattr(value, "_scipys_own", value) for name, value in vars(scipy.signal).copy().items()}
    )


def load(name: str) -> Any:
    if name == "windows":
        return importlib.import_module("..windows", __name__)
    return taking_any_arrays(getattr(scipy_design(), name), __name__.rpartition(".")[0])


def taking_any_arrays(theirs: Any, module: str) -> Any:
    """SciPy's function or class, as a member of `module` whose arguments may be arrays of any kind."""
    if isinstance(theirs, type) and issubclass(theirs, Warning):
        return theirs

    subject = f"an argument of {theirs.__name__}"

    @functools.wraps(theirs, updated=())
    def call(*args: Any, **kwargs: Any) -> Any:
        return theirs(
            *on_host(args, subject), **{name: on_host(value, subject) for name, value in kwargs.items()}
        )

    call.__module__ = module
    return _ClassStandIn(call) if isinstance(theirs, type) else call


class _ClassStandIn:
    """Acts as SciPy's class and makes its instances. A subclass would break their factories."""

    def __init__(self, construct: Any) -> None:
        self._construct = construct
        self.__wrapped__ = construct.__wrapped__
        self.__doc__ = construct.__doc__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._construct(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, self.__wrapped__)

    def __subclasscheck__(self, other: Any) -> bool:
        return issubclass(getattr(other, "__wrapped__", other), self.__wrapped__)

    def __mro_entries__(self, bases: Any) -> tuple[type]:
        return (self.__wrapped__,)

    def __reduce__(self) -> Any:
        return load, (self.__wrapped__.__name__,)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)
