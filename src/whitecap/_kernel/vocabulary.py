"""The library functions that a kernel may call, and what each one compiles to."""

import cmath
from typing import Any

import numpy as np

from . import arrays, reductions, scalar_math
from .decorator import kernel

_TYPES = {np.dtype(code).type for code in "?bhilqBHILQfdFD"}
# Both compilers have these, with the same types.
_SHARED = (
    *(abs, bool, complex, enumerate, float, int, len, range, zip),
    *(function for function in vars(cmath).values() if callable(function)),
    *_TYPES,
)
_ALLOCATORS = {np.empty: False, np.zeros: True}  # whether each fills with zeros
_FUNCTIONS: dict[Any, Any] = {
    **{each: each for each in _SHARED},
    **scalar_math.FUNCTIONS,
    **reductions.FUNCTIONS,
    kernel.atomic_add: arrays.atomic_add,
}
# By identity, since the values that a kernel reads need not be hashable.
_KNOWN = frozenset(map(id, [*_FUNCTIONS, *_ALLOCATORS]))


def is_known(value: Any) -> bool:
    return id(value) in _KNOWN


def allocates(function: Any) -> bool:
    return function in _ALLOCATORS


def translated(function: Any, record: int) -> Any:
    return arrays.allocator(record, _ALLOCATORS[function]) if allocates(function) else _FUNCTIONS[function]
