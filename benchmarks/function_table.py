"""Prints docs/functions.md, finding where each function runs by calling it."""

import textwrap
from collections.abc import Callable
from typing import Any

import dask
import dask.array
import torch

from whitecap import signal

from .checking import arrays_in
from .namesakes import Data
from .rows import NAMESAKES

_SIZE = 100_000
_INTRODUCTION = """# Functions

This page is the output of `python -m benchmarks.function_table`, which makes one ordinary call to each
function. Some arguments may narrow what it finds; a call that cannot be done raises an error that says so.

## On whitecap's kernels

All of these run on the CPU and the GPU, for NumPy, CuPy and torch arrays.

| Function | Lazy on Dask arrays | Gradient for the signal |
|---|---|---|"""
_FROM_SCIPY = """
## From SciPy, on the host

These work on coefficients. Their arguments may be arrays of any kind, and they return NumPy arrays.
"""


def _refuse(*args: Any, **kwargs: Any) -> None:
    raise NotImplementedError("computed")


def _is_lazy(call: Callable[..., Any]) -> bool:
    data = Data(lambda x: dask.array.from_array(x, chunks=_SIZE // 2), _SIZE, fixed=lambda x: x)
    try:
        with dask.config.set(scheduler=_refuse):
            return any(isinstance(each, dask.array.Array) for each in arrays_in(call(signal, data)))
    except (NotImplementedError, ValueError):  # Dask refuses a transform across chunks with a ValueError
        return False


def _has_gradient(call: Callable[..., Any]) -> bool:
    def tracked(x: Any) -> Any:
        return torch.from_numpy(x).requires_grad_(x.dtype.kind in "fc")

    try:
        results = arrays_in(call(signal, Data(tracked, _SIZE, fixed=lambda x: x)))
    except NotImplementedError:
        return False
    return any(getattr(each, "requires_grad", False) for each in results)


def function_table() -> str:
    lines = [_INTRODUCTION]
    for name in sorted(signal._OURS, key=str.lower):
        marks = ("yes" if works(NAMESAKES[name]) else "no" for works in (_is_lazy, _has_gradient))
        lines.append(f"| `{name}` | {' | '.join(marks)} |")
    names = ", ".join(f"`{name}`" for name in sorted(signal._FROM_SCIPY, key=str.lower))
    return "\n".join([*lines, _FROM_SCIPY, textwrap.fill(f"{names}.", 120)])


if __name__ == "__main__":
    print(function_table())
