"""The state that a constant input of 1 leaves: SciPy's for fixed coefficients, array code for trained."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType
from ..._core.memo import ArrayMemo, contents, frozen
from ..._interop import beside, library_of
from ..._ops.any_library import dtype_of
from .._design import scipy_design
from .sections import normalised, section_of

_designed_states = ArrayMemo()


def steady_polynomials(b: Array, a: Array, x: Array, working: DType, dtype: DType) -> Array:
    """`working` is the coefficients' common floating-point dtype, and `dtype` the state's."""
    if type(b) is type(a) is np.ndarray:
        return _designed("lfilter_zi", dtype, b.astype(working), a.astype(working))
    return _derived(section_of(*normalised(b, a, x, np.promote_types(working, np.float64))).rows, dtype)


def steady_sections(sos: Array, x: Array, dtype: DType) -> Array:
    if type(sos) is np.ndarray:
        return _designed("sosfilt_zi", dtype, sos)
    return _derived(beside(sos, x, np.promote_types(dtype_of(sos), np.float64)), dtype)


def _designed(design: str, dtype: DType, *coefficients: NDArray[Any]) -> NDArray[Any]:
    solve = functools.partial(getattr(scipy_design(), design), *coefficients)
    return _designed_states.get(
        (design, dtype, *map(contents, coefficients)), lambda: frozen(solve().ravel().astype(dtype))
    )


def _derived(rows: Array, dtype: DType) -> Array:
    """Each entry of a state sums the terms of the longer delays, at its section's input and output levels."""
    library, size = library_of(rows), rows.shape[1] // 2
    xp, level, states = library.xp, 1, []
    for row in rows:
        b, feedback = row[:size], row[size + 1 :]
        output = level * xp.sum(b) / (1 + xp.sum(feedback))
        terms = xp.flip(level * b[1:] - output * feedback, axis=0)
        states.append(xp.flip(xp.cumulative_sum(terms), axis=0))
        level = output
    return library.astype(xp.concat(states), dtype)
