"""What SciPy's names are bound to. A library may keep one for ever, so each call is routed anew."""

import functools
import importlib
import pkgutil
import sys
import threading
from typing import Any

from .._core.cached import cached
from .tracebacks import hide_own_frames

PACKAGES = {"scipy.ndimage": "whitecap.ndimage", "scipy.signal": "whitecap.signal"}
CLASSES = ("CZT", "ShortTimeFFT", "ZoomFFT")  # the others hold no data, and are SciPy's in whitecap too
_SCIPYS_INTERNALS = tuple(f"{package}._" for package in PACKAGES)
is_on = threading.Event()


class StandIn:
    def __init__(self, package: str, name: str, scipys_own: Any) -> None:
        self._package, self._name, self._scipys_own = package, name, scipys_own
        functools.update_wrapper(self, scipys_own, updated=())  # type: ignore[arg-type]

    @cached
    def _ours(self) -> Any:
        """SciPy's own, if a later SciPy has added the name."""
        return getattr(importlib.import_module(PACKAGES[self._package]), self._name, self._scipys_own)

    def __reduce__(self) -> tuple[Any, ...]:
        return pkgutil.resolve_name, (f"{self._package}:{self._name}",)

    def __repr__(self) -> str:
        return f"<{self._package}.{self._name}, from whitecap>" if is_on.is_set() else repr(self._scipys_own)


class _Function(StandIn):
    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        caller = sys._getframe().f_back  # none for an exit handler
        is_internal = caller and str(caller.f_globals.get("__name__")).startswith(_SCIPYS_INTERNALS)
        try:
            if is_internal or not is_on.is_set():
                return self._scipys_own(*args, **kwargs)
            return _routing().call(
                f"{self._package}.{self._name}", self._ours, self._scipys_own, args, kwargs
            )
        except BaseException as error:
            hide_own_frames(error)
            raise


class _Class(StandIn):
    def _current(self) -> Any:
        return self._ours if is_on.is_set() else self._scipys_own

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._current()(*args, **kwargs)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._scipys_own if name.startswith("_") else self._current(), name)

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, self._scipys_own | self._ours)

    def __subclasscheck__(self, other: Any) -> bool:
        return issubclass(getattr(other, "_scipys_own", other), self._scipys_own | self._ours)

    def __mro_entries__(self, bases: Any) -> tuple[type]:
        return (self._scipys_own,)  # a subclass may lean on its private parts

    def __or__(self, other: Any) -> Any:
        return self._current() | other

    def __ror__(self, other: Any) -> Any:
        return other | self._current()


@functools.cache
def _routing() -> Any:
    """It brings in NumPy, which a script may want to configure first."""
    return importlib.import_module(".routing", __package__)


_made: dict[tuple[str, str], StandIn] = {}


def stand_in_for(package: str, name: str, theirs: Any) -> Any:
    """`theirs` itself, if whitecap has nothing to put in its place."""
    is_class = isinstance(theirs, type)
    if isinstance(theirs, StandIn) or not callable(theirs) or (is_class and name not in CLASSES):
        return theirs
    if (package, name) not in _made or _made[package, name]._scipys_own is not theirs:
        _made[package, name] = (_Class if is_class else _Function)(package, name, theirs)
    return _made[package, name]
