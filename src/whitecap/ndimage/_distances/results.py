"""The arguments that say which results of a distance transform are wanted, and where."""

from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array, DType, Shape
from .._output import Output, output_for

_COORDINATE = np.dtype(np.int32)


class Results(NamedTuple):
    """None stands for a result that is not wanted."""

    distances: Output | None
    indices: Output | None

    def deliver(self, *found: Array) -> Any:
        """Returns those that have no array to go to: a pair, one, or None."""
        new = []
        for out, array in zip(self, found, strict=True):
            if out is not None and (delivered := out.deliver(array)) is not out.array:
                new.append(delivered)
        return tuple(new) if len(new) == 2 else new[0] if new else None


def results_for(
    x: Array,
    dtype: DType,
    wanted: tuple[Any, Any],
    given: tuple[Any, Any],
    misfit: type[Exception] = RuntimeError,
) -> Results:
    """Each pair is for the distances and the indices. An unsuitable array raises `misfit`."""
    if not any(wanted):
        raise RuntimeError("nothing is asked for: return_distances and return_indices are both false")
    if wanted[1] and max(x.shape, default=0) > 2**31:
        raise ValueError(f"indices are 32-bit, which is too few for the shape {tuple(x.shape)}")

    def checked(name: str, is_wanted: Any, array: Any, shape: Shape, dtype: DType) -> Output | None:
        if array is None:
            return Output(dtype) if is_wanted else None
        if not is_wanted:
            raise RuntimeError(f"{name} is given, so return_{name} must be true")
        if getattr(array, "shape", None) != shape:
            raise misfit(f"{name} must be an array of the shape {shape}")
        out = output_for(array, x, dtype, shape, name)
        if out.dtype != dtype:
            raise misfit(f"{name} must have the dtype {dtype}, not {out.dtype}")
        return out

    return Results(
        checked("distances", wanted[0], given[0], tuple(x.shape), dtype),
        checked("indices", wanted[1], given[1], (x.ndim, *x.shape), _COORDINATE),
    )
