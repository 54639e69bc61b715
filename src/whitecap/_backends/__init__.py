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

_runners: dict[type, Callable[..., Array]] = {}


def run(primitive: Primitive[Params], operands: Operands, params: Params, into: Array | None = None) -> Array:
    """Run a primitive where its data, the first operand, lives.

    `into` is an offer of memory for the result. It is filled and returned if it is as good as a new array:
    of the data's kind and the result's shape and dtype, compact, aligned, and apart from every operand.
    An elementwise primitive may also be offered one of its own operands.
    """
    if into is not None and _suits(into, primitive, operands, params):
        load(library_of(into).backend, "fill")(primitive, into, operands, params)
        return into
    kind = type(operands[0])
    runner = _runners.get(kind) or _runners.setdefault(kind, load(library_of(operands[0]).backend, "run"))
    return runner(primitive, operands, params)


def prepared(
    primitive: Primitive[Params], operands: Operands, params: Params
) -> Callable[[Array], Array] | None:
    """`run` for any data of this kind, shape and dtype, with all else settled; None if nothing is gained.

    It is for kernels so short that dispatching takes longer. The primitive's launcher must have `prepare`.
    """
    if library_of(operands[0]).backend != "cuda":
        return None
    return load(f"cuda.{primitive.name}", "prepare")(primitive, *operands, params)


def _suits(into: Array, primitive: Primitive[Params], operands: Operands, params: Params) -> bool:
    backend = library_of(into).backend
    others = [each for each in operands if each is not into] if primitive.is_elementwise else operands
    return (
        backend in ("cpu", "cuda")
        and type(into) is type(operands[0])
        and primitive.result(operands[0].shape, params) == (into.shape, into.dtype)
        and into.flags.c_contiguous
        and load(backend, "can_fill")(into, others)
    )


@functools.cache
def load(module: str, function: str) -> Callable[..., Any]:
    """A back end's function, imported on first use because each brings in a large library."""
    return getattr(importlib.import_module(f"{__name__}.{module}"), function)
