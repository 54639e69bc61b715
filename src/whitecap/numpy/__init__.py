"""NumPy's API on the best device present. On the CPU the objects are NumPy's; on a GPU, CuPy does the work.

The device is chosen when a name is first used. WHITECAP_DEVICE=cpu or cuda overrides the choice.
"""

import sys as _sys
import typing as _typing

import numpy as _numpy

from . import _members, _submodules

if _typing.TYPE_CHECKING:
    from numpy import *  # noqa: F403

__all__ = [*_numpy.__all__, "asnumpy"]
_sys.meta_path = [_submodules.Finder(), *_sys.meta_path]


def asnumpy(a: _typing.Any) -> "_numpy.ndarray[_typing.Any, _typing.Any]":
    """`a` as a NumPy array. Only what is on a GPU is copied."""
    from .._interop.host import on_host

    return _numpy.asarray(on_host(a))


def __getattr__(name: str) -> _typing.Any:
    return globals().setdefault(name, _members.member(_numpy, name))


def __dir__() -> list[str]:
    return sorted({*dir(_numpy), *__all__})
