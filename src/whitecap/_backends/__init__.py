"""The one dispatch point.

`cpu` and `cuda` own kernels. `torch` and `dask` remove one layer from the data and dispatch again.
"""

import functools
import importlib
from collections.abc import Callable
from typing import Any

from .._core.arrays import Array
from .._core.primitive import Operands, Params, Primitive
from .._interop import library_of


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    """Run a primitive where its data, the first operand, lives."""
    return load(library_of(operands[0]).backend, "run")(primitive, operands, params)


@functools.cache
def load(module: str, function: str) -> Callable[..., Any]:
    """A back end's function, imported on first use because each brings in a large library."""
    return getattr(importlib.import_module(f"{__name__}.{module}"), function)
