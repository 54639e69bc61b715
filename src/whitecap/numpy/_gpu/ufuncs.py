"""Universal functions, with their methods."""

import functools
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np

from ..._core.arrays import Array
from . import indexing
from .function import Function
from .parameters import Parameters

_METHODS = {
    "accumulate": ["array", "axis", "dtype", "out"],
    "at": ["a", "index", "b"],
    "outer": ["a", "b"],
    "reduce": ["array", "axis", "dtype", "out", "keepdims"],
    "reduceat": ["array", "indices", "axis", "dtype", "out"],
}
# CuPy's ufuncs reduce only sums and products.
_REDUCTIONS = {"logical_and": "all", "logical_or": "any", "maximum": "max", "minimum": "min"}


class Ufunc(Function):
    def __init__(self, ufunc: np.ufunc) -> None:
        name = ufunc.__name__
        is_numpys = getattr(np, name, None) is ufunc  # and not one of scipy.special's, say
        self._cupy_ufunc = getattr(cupy, name, None) if is_numpys else None
        super().__init__(
            f"numpy.{name}" if is_numpys else name,
            ufunc,
            self._call_in_cupy if self._cupy_ufunc else None,
            Parameters(["operand"] * ufunc.nin + ["out"] * ufunc.nout),
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        theirs = getattr(self._numpys, name)
        if name not in _METHODS:
            return theirs
        parameters = Parameters(_METHODS[name], rest="setting")
        method = Function(
            f"{self._name}.{name}", theirs, self._method(name), parameters, is_in_place=name == "at"
        )
        return vars(self).setdefault(name, method)

    def _call_in_cupy(self, *args: Any, out: Any = None, where: Any = True, **options: Any) -> Any:
        assert self._cupy_ufunc
        if out is not None and not isinstance(out, tuple):
            out = (out,)
        inputs, outputs = args[: self.nin], args[self.nin :] + (out or ())
        if where is True:
            return self._cupy_ufunc(*inputs, *outputs, **options)
        (target,) = outputs
        cupy.copyto(target, self._cupy_ufunc(*inputs, **options), where=where)
        return target

    def _method(self, name: str) -> Callable[..., Any] | None:
        if self._cupy_ufunc is None:
            return None
        if name == "reduce" and self.__name__ in _REDUCTIONS:
            return functools.partial(_reduce, getattr(cupy, _REDUCTIONS[self.__name__]))
        method = getattr(self._cupy_ufunc, name, None)
        return functools.partial(_at, method) if method and name == "at" else method


def _reduce(reduction: Callable[..., Array], array: Array, axis: Any = 0, **options: Any) -> Array:
    return reduction(array, axis, **options)


def _at(method: Callable[..., None], a: Array, index: Any, *operand: Any) -> None:
    indexing.check_bounds(a.shape, index)
    method(a, index, *operand)


@functools.lru_cache(maxsize=1024)  # `frompyfunc` makes ufuncs without end
def ufunc_for(ufunc: np.ufunc) -> Ufunc:
    return Ufunc(ufunc)
