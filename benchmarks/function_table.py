"""Prints docs/functions.md, finding where each function runs by calling it."""

import functools
import textwrap
from collections.abc import Callable
from typing import Any

import dask
import dask.array
import torch

import whitecap
from whitecap import ndimage, radar, signal

from .checking import arrays_in
from .namesakes import Data
from .rows import NAMESAKES

_SIZE = 100_000
_INTRODUCTION = """# Functions

This page is the output of `python -m benchmarks.function_table`, which makes one ordinary call to each
function. Some arguments may narrow what it finds; a call that cannot be done raises an error that says so.
The functions in the tables take [every kind of array](interop.md)."""
_HEADING = """
## {}

| Function | Runs on | Lazy on Dask arrays | Gradient for the data |
|---|---|---|---|"""
_PLACES = {
    **dict.fromkeys(("generic_filter1d", "labeled_comprehension", "watershed_ift"), "Host"),
    **dict.fromkeys(("generate_binary_structure", "iterate_structure", "whittaker_henderson"), "Host"),
    "generic_filter": "Host; CPU, GPU with a `kernel`",
    "geometric_transform": "CPU, GPU; its mapping on the host",
    "find_peaks_cwt": "CPU, GPU; its ridges on the host",
}
_FROM_SCIPY = """
## signal: from SciPy, on the host

These work on coefficients. They take arrays of any kind but Dask's, and return NumPy arrays.
"""


def _refuse(*args: Any, **kwargs: Any) -> None:
    raise NotImplementedError("computed")


def _is_lazy(call: Callable[[Data], Any]) -> bool:
    data = Data(lambda x: dask.array.from_array(x, chunks=_SIZE // 2), _SIZE, fixed=lambda x: x)
    try:
        with dask.config.set(scheduler=_refuse):
            return any(dask.is_dask_collection(each) for each in arrays_in(call(data)))
    except NotImplementedError:
        return False


def _has_gradient(call: Callable[[Data], Any]) -> bool:
    def tracked(x: Any) -> Any:
        x = x.astype("f4") if x.dtype.kind == "u" else x  # an image, since labels are signed
        return torch.from_numpy(x).requires_grad_(x.dtype.kind in "fc")

    try:
        results = arrays_in(call(Data(tracked, _SIZE, fixed=lambda x: x)))
    except (NotImplementedError, TypeError):
        return False
    return any(getattr(each, "requires_grad", False) for each in results)


def function_table() -> str:
    lines = [_INTRODUCTION]
    for package, names in (("ndimage", ndimage.__all__), ("radar", radar.__all__), ("signal", signal._OURS)):
        prefix = "" if package == "signal" else f"{package}."
        lines.append(_HEADING.format(package))
        for name in sorted(names, key=str.lower):
            call = functools.partial(NAMESAKES[prefix + name], getattr(whitecap, package))
            marks = ("yes" if works(call) else "no" for works in (_is_lazy, _has_gradient))
            lines.append(f"| `{name}` | {_PLACES.get(name, 'CPU, GPU')} | {' | '.join(marks)} |")
    designs = ", ".join(f"`{name}`" for name in sorted(signal._FROM_SCIPY, key=str.lower))
    return "\n".join([*lines, _FROM_SCIPY, textwrap.fill(f"{designs}.", 120)])


if __name__ == "__main__":
    print(function_table())
