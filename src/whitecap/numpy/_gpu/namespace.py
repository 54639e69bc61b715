"""What stands for each of NumPy's objects on a GPU."""

import functools
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np

from ..._core.arrays import Array
from . import classes, random
from .amendments import amended
from .function import Function, HostFunction, Inquiry
from .parameters import Parameters
from .ufuncs import ufunc_for

_MODULES_IN_CUPY = ("numpy", "numpy.fft", "numpy.lib.stride_tricks", "numpy.linalg")
_CREATORS = {
    "arange", "bartlett", "blackman", "empty", "eye", "fftfreq", "full", "hamming", "hanning", "identity",
    "indices", "kaiser", "linspace", "logspace", "ones", "rfftfreq", "tri", "zeros",
}  # fmt: skip
_IN_PLACE = {
    "as_strided", "copyto", "fill_diagonal", "may_share_memory", "nan_to_num", "place", "put",
    "put_along_axis", "putmask", "shares_memory",
}  # fmt: skip
# These give an array of no axes where others give a scalar.
_KEEPING_ZERO_AXES = {
    "array", "asanyarray", "asarray", "astype", "broadcast_to", "copy", "empty", "empty_like", "full",
    "full_like", "ones", "ones_like", "reshape", "squeeze", "zeros", "zeros_like",
}  # fmt: skip
_INQUIRIES = {
    "can_cast",
    "common_type",
    "iscomplexobj",
    "isrealobj",
    "isscalar",
    "ndim",
    "result_type",
    "shape",
    "size",
}
_OF_FILES_AND_TEXT = {
    "array2string", "array_repr", "array_str", "base_repr", "binary_repr", "einsum_path",
    "format_float_positional", "format_float_scientific", "frombuffer", "fromfile", "fromiter", "fromregex",
    "fromstring", "genfromtxt", "info", "load", "loadtxt", "min_scalar_type", "save", "savetxt", "savez",
    "savez_compressed", "show_config",
}  # fmt: skip
# CuPy's would hand its own kind of array to the caller's function.
_WITH_CALLBACKS = {"apply_along_axis", "apply_over_axes", "mask_indices", "piecewise"}


def counterpart(module: str, name: str, theirs: Any) -> Any:
    if module == "numpy.random":
        return random.counterpart(name, theirs)
    if module == "numpy" and name in _OUR_OWN:
        return _OUR_OWN[name]
    if isinstance(theirs, np.ufunc):
        return ufunc_for(theirs)
    if isinstance(theirs, type) or not callable(theirs) or name == "test":
        return theirs
    if module == "numpy.testing":
        return HostFunction(f"{module}.{name}", theirs) if name.startswith("assert_") else theirs
    return function_for(module, name, theirs)


@functools.cache
def function_for(module: str, name: str, theirs: Callable[..., Any]) -> Callable[..., Any]:
    if module == "numpy" and name in _INQUIRIES | _OF_FILES_AND_TEXT:
        return (Inquiry if name in _INQUIRIES else HostFunction)(f"{module}.{name}", theirs)
    cupys = None
    if module in _MODULES_IN_CUPY and name not in _WITH_CALLBACKS:
        cupys = getattr(functools.reduce(getattr, module.split(".")[1:], cupy), name, None)
    if cupys is theirs and not hasattr(theirs, "_implementation"):  # it has nothing to do with arrays
        return theirs
    return Function(
        f"{module}.{name}",
        theirs,
        amended(module, name, cupys) if cupys and cupys is not theirs else None,
        creates=name in _CREATORS,
        is_in_place=name in _IN_PLACE,
        keeps_zero_axes=name in _KEEPING_ZERO_AXES,
    )


class _Indexed:
    """`r_`, `mgrid` and their like."""

    def __init__(self, name: str) -> None:
        self._function = Function(
            f"numpy.{name}",
            getattr(np, name).__getitem__,
            getattr(cupy, name).__getitem__,
            Parameters(["index"]),
            creates=name.endswith("grid"),
        )

    def __getitem__(self, index: Any) -> Any:
        return self._function(index)


@functools.wraps(np.fromfunction, assigned=("__doc__",))
def fromfunction(
    function: Callable[..., Array], shape: Any, *, dtype: Any = float, like: Any = None, **kwargs: Any
) -> Array:
    return function(*function_for("numpy", "indices", np.indices)(shape, dtype), **kwargs)


_OUR_OWN = {
    "fromfunction": fromfunction,
    "ndarray": classes.ndarray,
    "ufunc": classes.ufunc,
    **{name: _Indexed(name) for name in ("c_", "mgrid", "ogrid", "r_")},
}
