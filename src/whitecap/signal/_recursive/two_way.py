"""Zero-phase filtering: once forward and once backward."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, checked_axis, cut, operand_dtype, resized
from ..._core.boundary import Boundary
from ..._core.cascade import Cascade, Recursion, RoundTrip, TrainedCascade
from ..._core.polyphase import Polyphase
from ..._interop import library_of
from ..._ops.any_library import dtype_of
from ..._ops.extend import margin
from ..._ops.recur import recur, recur_both_ways
from ..._ops.upfirdn import upfirdn
from .._design import scipy_design
from .arguments import checked_sections, checked_signal, common_dtype, is_for_scipy, polynomial
from .gustafsson import gustafsson
from .one_way import run_polynomials, runs_as_one_section
from .sections import cascades_of, normalised, section_of
from .steady_states import steady_polynomials, steady_sections

_PADTYPES = {
    "odd": Boundary.ANTIREFLECT,
    "even": Boundary.REFLECT,
    "constant": Boundary.EDGE,
    None: Boundary.CONSTANT,
}


def filtfilt(
    b: Any,
    a: Any,
    x: Any,
    axis: int = -1,
    padtype: str | None = "odd",
    padlen: int | None = None,
    method: str = "pad",
    irlen: int | None = None,
) -> Array:
    """Apply `lfilter(b, a, x)` forward and then backward, which squares its gain and cancels its phase.

    The method "pad" extends each end by `padlen` samples ("odd", "even" or "constant"; None for no padding)
    and starts each run in the steady state. "gust" picks the starting states by Gustafsson's method instead,
    taking the impulse response to end after `irlen` samples if that is given.
    """
    b, a = polynomial(b, "b"), polynomial(a, "a")
    x, x_dtype = checked_signal(x)
    if method not in ("pad", "gust"):
        raise ValueError(f"method is {method!r}, but the choices are 'pad' and 'gust'")
    axis = checked_axis(axis, x.ndim)
    # States are fractions even if all else is whole.
    state_dtype = np.result_type(dtype_of(b), dtype_of(a), 1.0)
    dtype = common_dtype(state_dtype, x_dtype)
    if is_for_scipy(x, dtype):
        return scipy_design().filtfilt(b, a, x, axis, padtype, padlen, method, irlen)
    if method == "gust":
        if irlen is not None and irlen < 1 < max(len(b), len(a)):
            raise ValueError(f"irlen must be at least 1, not {irlen}")
        return gustafsson(*normalised(b, a, x, dtype), x, axis, dtype, irlen)

    boundary, pad = _padding(padtype, padlen, 3 * max(len(b), len(a)), x.shape[axis])
    if max(len(b), len(a)) < 2:
        raise ValueError("b and a are both single numbers, so the filter has no state to start from")
    if len(a) == 1 and pad >= len(b) - 1:
        return _in_one_pass(normalised(b, a, x, dtype)[0], x, axis, dtype, boundary)
    steady = steady_polynomials(b, a, x, state_dtype, dtype)
    b, a = normalised(b, a, x, dtype)
    if runs_as_one_section(b, a):
        return _both_ways([section_of(b, a)], steady, x, axis, dtype, boundary, pad)

    library = library_of(x)
    with library.working_on(x):
        scale = library.adopt(steady.reshape(resized((1,) * x.ndim, axis, -1)), x)
        y = _padded(x, axis, dtype, boundary, pad)
        for _ in range(2):
            y = library.xp.flip(
                run_polynomials(b, a, y, axis, dtype, scale * cut(y, axis, 0, 1))[0], axis=axis
            )
        return library.copy(cut(y, axis, pad, pad + x.shape[axis]))


def _in_one_pass(b: Array, x: Array, axis: int, dtype: DType, boundary: Boundary) -> Array:
    """An FIR filter forgets its starting states within the padding, so both runs make one convolution."""
    library, wider = library_of(b), np.promote_types(dtype_of(b), np.float64)
    wide = library.astype(b, wider)
    if type(b) is np.ndarray:
        taps = np.convolve(wide, wide[::-1])
    else:
        taps = upfirdn(
            wide, library.xp.flip(wide, axis=0), Polyphase(1, 1, 0, 2 * len(b) - 1, len(b), 0, wider)
        )
    taps = library.astype(taps, dtype_of(b))
    return upfirdn(x, taps, Polyphase(1, 1, len(b) - 1, x.shape[axis], len(taps), axis, dtype, boundary))


def sosfiltfilt(
    sos: Any, x: Any, axis: int = -1, padtype: str | None = "odd", padlen: int | None = None
) -> Array:
    """Apply `sosfilt(sos, x)` forward and then backward, with the ends of `filtfilt`'s method "pad"."""
    sos = checked_sections(sos)
    x, x_dtype = checked_signal(x)
    axis = checked_axis(axis, x.ndim)
    sos = library_of(sos).astype(sos, np.result_type(dtype_of(sos), 1.0))
    dtype = common_dtype(dtype_of(sos), x_dtype)
    if is_for_scipy(x, dtype):
        return scipy_design().sosfiltfilt(sos, x, axis, padtype, padlen)
    needs_default = padtype is not None and padlen is None  # or else the host need not read the sections
    first_order = _first_order_sections(library_of(sos).to_numpy(sos)) if needs_default else 0
    boundary, pad = _padding(padtype, padlen, 3 * (2 * len(sos) + 1 - first_order), x.shape[axis])
    return _both_ways(
        cascades_of(sos, x, dtype), steady_sections(sos, x, dtype), x, axis, dtype, boundary, pad
    )


def _first_order_sections(sos: Array) -> int:
    return min(sos[:, 2].tolist().count(0), sos[:, 5].tolist().count(0))


def _both_ways(
    cascades: Sequence[Cascade | TrainedCascade], steady: Array, x: Array, axis: int, dtype: DType,
    boundary: Boundary, pad: int,
) -> Array:  # fmt: skip
    library = library_of(x)
    if len(cascades) == 1 and isinstance(cascades[0], Cascade) and not library.tracks_gradient(x):
        return recur_both_ways(x, RoundTrip(Recursion(cascades[0], axis, dtype), boundary, pad), steady)

    # Later parts of a long cascade also start from the first sample of the first part's input.
    with library.working_on(x):
        y = _padded(x, axis, dtype, boundary, pad)
        for reverse in (False, True):
            first = library.xp.moveaxis(cut(y, axis, -1, None) if reverse else cut(y, axis, 0, 1), axis, -1)
            states = first * library.adopt(steady, x)
            for cascade in cascades:
                y = recur(y, cascade, axis, dtype, states[..., : cascade.states], reverse)[0]
                states = states[..., cascade.states :]
        return library.copy(cut(y, axis, pad, pad + x.shape[axis]))


def _padding(padtype: Any, padlen: Any, default: int, length: int) -> tuple[Boundary, int]:
    if not (padtype is None or isinstance(padtype, str)) or padtype not in _PADTYPES:
        raise ValueError(f"padtype is {padtype!r}, but the choices are 'odd', 'even', 'constant' and None")
    pad = 0 if padtype is None else default if padlen is None else max(operator.index(padlen), 0)
    if length <= pad:
        raise ValueError(f"x has {length} samples, but needs more than the padding of {pad}; lower padlen")
    return _PADTYPES[padtype], pad


def _padded(x: Array, axis: int, dtype: DType, boundary: Boundary, pad: int) -> Array:
    library, length = library_of(x), x.shape[axis]
    x = library.astype(x, operand_dtype(library.dtype(x), dtype))
    if pad == 0:
        return x
    before, after = (
        margin(x, axis, indices, boundary) for indices in (range(-pad, 0), range(length, length + pad))
    )
    return library.xp.concat([before, x, after], axis=axis)
