"""Causal filtering."""

from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, checked_axis, cut, resized
from ..._core.polyphase import Polyphase
from ..._interop import beside, library_of
from ..._ops.any_library import dtype_of
from ..._ops.recur import recur
from ..._ops.upfirdn import upfirdn
from .._design import scipy_design
from .arguments import checked_sections, checked_signal, common_dtype, is_for_scipy, polynomial, state_beside
from .sections import cascades_of, normalised, section_of

# A numerator with more taps than this, and than the denominator, runs as an FIR filter of its own.
_MOST_FUSED_TAPS = 13


def lfilter(b: Any, a: Any, x: Any, axis: int = -1, zi: Any = None) -> Any:
    """Filter x by the ratio of the polynomials b and a in 1/z.

    With an initial state `zi`, shaped like x but with `max(len(a), len(b)) - 1` entries along `axis`, the
    final state is returned too. States are those of the transposed direct form II. `sosfilt` loses fewer
    digits at high orders.
    """
    b, a = polynomial(b, "b"), polynomial(a, "a")
    x, x_dtype = checked_signal(x)
    dtypes = [dtype_of(b), dtype_of(a), x_dtype]
    if zi is not None:
        zi, zi_dtype = checked_signal(zi, "zi")
        dtypes.append(zi_dtype)
    dtype = common_dtype(*dtypes)
    if is_for_scipy(x, dtype):
        return scipy_design().lfilter(b, a, x, axis, zi)
    axis, library = checked_axis(axis, x.ndim), library_of(x)
    b, a = normalised(b, a, x, dtype)
    if zi is None:
        return run_polynomials(b, a, x, axis, dtype, None)[0]

    shape = resized(tuple(x.shape), axis, max(len(b), len(a)) - 1)
    fits = zi.ndim == x.ndim and all(
        given in (wanted, 1) for given, wanted in zip(zi.shape, shape, strict=True)
    )
    if not fits or zi.shape[axis] != shape[axis]:
        raise ValueError(f"zi has shape {tuple(zi.shape)}, but this signal and filter need {shape}")
    with library.working_on(x):
        return run_polynomials(
            b, a, x, axis, dtype, library.xp.broadcast_to(state_beside(zi, x, dtype), shape)
        )


def runs_as_one_section(b: Array, a: Array) -> bool:
    return len(a) > 1 and len(b) <= max(len(a), _MOST_FUSED_TAPS)


def run_polynomials(
    b: Array, a: Array, x: Array, axis: int, dtype: DType, zi: Array | None
) -> tuple[Array, Array | None]:
    """`lfilter` on checked arguments. The final state is None if the initial one is."""
    library = library_of(x)
    if x.shape[axis] == 0:
        return library.copy(library.astype(x, dtype)), None if zi is None else library.copy(zi)
    if not runs_as_one_section(b, a):
        return _numerator_first(b, a, x, axis, dtype, zi)
    state = None if zi is None else library.xp.moveaxis(zi, axis, -1)
    y, state = recur(x, section_of(b, a), axis, dtype, state, resumes=zi is not None)
    return y, None if zi is None else library.xp.moveaxis(state, -1, axis)


def _numerator_first(
    b: Array, a: Array, x: Array, axis: int, dtype: DType, zi: Array | None
) -> tuple[Array, Array | None]:
    """A state is what the past will still add to the numerator's outputs, less the denominator's share."""
    library, length = library_of(x), x.shape[axis]
    xp = library.xp
    if dtype.kind == "c" and dtype_of(b).kind != "c":
        x = library.astype(x, dtype)
    pending = 0 if zi is None else len(b) - 1
    y = upfirdn(x, b, Polyphase(1, 1, 0, length + pending, len(b), axis, dtype))
    if zi is not None and pending:
        y = xp.concat([cut(y, axis, 0, pending) + zi, cut(y, axis, pending, None)], axis=axis)
    y, final = cut(y, axis, 0, length), library.copy(cut(y, axis, length, None))
    if len(a) > 1:
        y, feedback = recur(y, section_of(a[:1], a), axis, dtype, resumes=zi is not None)
        if zi is not None:
            head = cut(final, axis, 0, len(a) - 1) + xp.moveaxis(feedback, -1, axis)
            final = xp.concat([head, cut(final, axis, len(a) - 1, None)], axis=axis)
    return y, None if zi is None else final


def sosfilt(sos: Any, x: Any, axis: int = -1, zi: Any = None) -> Any:
    """Filter x by a cascade of second-order sections, each a row `b0, b1, b2, 1, a1, a2` of `sos`.

    With an initial state `zi`, shaped like x but with 2 entries along `axis` and a first axis for the
    sections, the final state is returned too.
    """
    x, x_dtype = checked_signal(x)
    sos = checked_sections(sos)
    axis, library = checked_axis(axis, x.ndim), library_of(x)
    if zi is None:
        dtype = common_dtype(dtype_of(sos), x_dtype)
    else:
        zi, zi_dtype = checked_signal(zi, "zi")
        dtype = common_dtype(dtype_of(sos), x_dtype, zi_dtype)
        shape = (len(sos), *resized(tuple(x.shape), axis, 2))
        if tuple(zi.shape) != shape:
            raise ValueError(f"zi has shape {tuple(zi.shape)}, but this signal and filter need {shape}")
    if is_for_scipy(x, dtype):
        return scipy_design().sosfilt(sos, x, axis, zi)
    cascades = cascades_of(sos, x, dtype)
    if not cascades or 0 in x.shape:
        y = library.copy(library.astype(x, dtype))
        return y if zi is None else (y, library.copy(state_beside(zi, x, dtype)))
    if zi is None:
        for cascade in cascades:
            x = recur(x, cascade, axis, dtype)[0]
        return x

    xp, finals, done = library.xp, [], 0
    with library.working_on(x):
        states = xp.moveaxis(state_beside(zi, x, dtype), (0, axis + 1), (-2, -1))
        for cascade in cascades:
            state = states[..., done : done + cascade.sections, :]
            state = xp.reshape(state, (*state.shape[:-2], cascade.states))
            x, state = recur(x, cascade, axis, dtype, state, resumes=True)
            finals.append(state)
            done += cascade.sections
        final = xp.reshape(finals[0] if len(finals) == 1 else xp.concat(finals, axis=-1), tuple(states.shape))
        return x, xp.moveaxis(final, (-2, -1), (0, axis + 1))


def deconvolve(signal: Any, divisor: Any) -> tuple[Any, Array]:
    """Divide polynomials, so that `convolve(divisor, quotient) + remainder` is `signal`, and return both."""
    library = library_of(signal)
    signal, divisor = library.accept(signal, "signal"), polynomial(divisor, "divisor")
    signal = signal if signal.ndim else signal[None]
    if signal.ndim != 1 or signal.shape[0] == 0:
        raise ValueError(
            f"signal must be a 1-D array that is not empty, but its shape is {tuple(signal.shape)}"
        )
    length = signal.shape[0] - len(divisor) + 1
    if length < 1:
        return [], signal
    dtype = common_dtype(library.dtype(signal), dtype_of(divisor), np.dtype(np.float64))
    if is_for_scipy(signal, dtype):
        return scipy_design().deconvolve(signal, divisor)
    b, a = normalised(np.ones(1), divisor, signal, dtype)
    with library.working_on(signal):
        quotient = run_polynomials(b, a, signal[:length], 0, dtype, None)[0]
        params = Polyphase(1, 1, 0, signal.shape[0], len(divisor), 0, dtype)
        return quotient, signal - upfirdn(quotient, beside(divisor, signal, dtype_of(a)), params)
