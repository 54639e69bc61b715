"""Checked coefficients as the cascades that `recur` runs."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, operand_dtype
from ..._core.cascade import MOST_SECTIONS, Cascade, TrainedCascade
from ..._interop import beside, library_of
from ..._ops.any_library import dtype_of
from ..._ops.frame import stretch


def cascades_of(sos: Array, x: Array, dtype: DType) -> tuple[Cascade | TrainedCascade, ...]:
    if type(sos) is np.ndarray:
        return _cascades(sos.tobytes(), sos.dtype, dtype)
    rows = beside(sos, x, operand_dtype(dtype_of(sos), dtype))
    return tuple(
        TrainedCascade(rows[first : first + MOST_SECTIONS]) for first in range(0, len(rows), MOST_SECTIONS)
    )


@functools.lru_cache(maxsize=128)
def _cascades(packed: bytes, given: DType, dtype: DType) -> tuple[Cascade, ...]:
    rows = np.frombuffer(packed, given).reshape(-1, 6)[:, [0, 1, 2, 4, 5]].astype(operand_dtype(given, dtype))
    return tuple(map(Cascade.of, np.array_split(rows, -(-len(rows) // MOST_SECTIONS)))) if len(rows) else ()


def normalised(b: Array, a: Array, x: Array, dtype: DType) -> tuple[Array, Array]:
    """In the result's precision, with `a[0]` equal to 1. If either is trained, both are put beside x."""
    working = dtype if dtype_of(a).kind == "c" else operand_dtype(dtype_of(b), dtype)
    b, a = beside(b, x, working), beside(a, x, working)
    if type(a) is np.ndarray and a[0] == 0:
        raise ValueError("a[0] is zero, so the filter does not determine its own output")
    if type(b) is not np.ndarray or type(a) is not np.ndarray:
        b, a = (library_of(x).adopt(each, x) for each in (b, a))
        return b / a[0], a / a[0]
    return (b, a) if a[0] == 1 else (b / a[0], a / a[0])


def section_of(b: Array, a: Array) -> Cascade | TrainedCascade:
    """Of normalised polynomials."""
    if type(a) is np.ndarray:
        return fixed_section(b, a)
    size = max(len(b), len(a), 2)
    return TrainedCascade(library_of(a).xp.concat([stretch(b, 0, 0, size), stretch(a, 0, 0, size)])[None])


def fixed_section(b: NDArray[Any], a: NDArray[Any]) -> Cascade:
    order = max(len(b), len(a), 2) - 1
    row = np.zeros((1, 2 * order + 1), b.dtype)
    row[0, : len(b)], row[0, order + 1 : order + len(a)] = b, a[1:]
    return Cascade.of(row)
