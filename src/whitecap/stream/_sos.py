"""Streaming recursive filtering."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, filtered_dtype
from .._interop import accepted, library_of
from .._ops.any_library import dtype_of, is_trained
from .._ops.recur import recur
from ..signal._recursive.arguments import checked_sections
from ..signal._recursive.sections import cascades_of
from ._block import Block, Step

_States = tuple[Array, ...]  # one for each cascade
_NODES = 16  # of the quadrature, between two frequencies


class SOS(Block[_States | None]):
    """Filters a signal that arrives in chunks of any length, with a cascade of second-order sections.

    Each call returns one output a sample, and together they are `signal.sosfilt(sos, x, axis)` of the whole
    signal. `flush()` returns none, since the response never ends.

    Parameters
    ----------
    sos : array
        A row `b0, b1, b2, 1, a1, a2` for each section.
        A tensor that requires a gradient is followed as it changes.
    axis : int
        The axis of time.
    """

    def __init__(self, sos: Any, axis: int = -1) -> None:
        checked = accepted(checked_sections(sos), "sos")[0]
        self._sos, self._axis = sos if is_trained(sos) else checked.copy(), axis

    @property
    def delay(self) -> float:
        """The centre of the impulse response's energy, or NaN if that energy has no bound.

        It is the mean of a group delay that varies with frequency.
        """
        return _centre_of_energy(
            np.atleast_2d(library_of(self._sos).to_numpy(self._sos)).astype(np.complex128)
        )

    def _advance(self, state: _States | None, chunk: Array, step: Step) -> tuple[Array, _States | None]:
        library, sos = library_of(chunk), checked_sections(self._sos) if is_trained(self._sos) else self._sos
        dtype = filtered_dtype(dtype_of(sos), library.dtype(chunk))
        cascades = cascades_of(sos, chunk, dtype)
        if not cascades or 0 in chunk.shape:
            return library.copy(library.astype(chunk, dtype)), state
        finals = []
        for number, cascade in enumerate(cascades):
            initial = None if state is None else library.astype(state[number], dtype)
            chunk, final = recur(chunk, cascade, step.axis, dtype, initial, resumes=True)
            finals.append(final)
        return chunk, tuple(finals)


def _centre_of_energy(sos: NDArray[Any]) -> float:
    """By Parseval's theorem, since a narrow filter's impulse response can last for billions of samples."""
    if not np.isfinite(sos).all():
        return math.nan
    poles = np.array([pole for section in sos for pole in np.roots(section[3:])], complex)
    if (np.abs(poles) >= 1).any():
        return math.nan
    # The response changes on the scale of the distance to the nearest pole, so the intervals shrink there.
    distances = np.minimum(np.outer(1 - np.abs(poles), 2.0 ** np.arange(-1, 54)), math.pi)
    near = np.angle(poles)[:, None] + np.hstack([-distances, distances])
    edges = np.union1d(near % math.tau, np.linspace(0, math.tau, len(sos) + 5))
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    halves = np.diff(edges)[:, None] / 2
    z = np.exp(-1j * (edges[:-1, None] + halves * (1 + nodes)))
    response, moment = np.ones_like(z), np.zeros_like(z)  # the transforms of h[n] and of n * h[n]
    for b0, b1, b2, _, a1, a2 in sos:
        below = 1 + z * (a1 + z * a2)
        gain = (b0 + z * (b1 + z * b2)) / below
        slope = z * (b1 + 2 * z * b2 - gain * (a1 + 2 * z * a2)) / below
        response, moment = response * gain, moment * gain + response * slope
    energy = np.sum(halves * weights * np.abs(response) ** 2)
    return float(np.sum(halves * weights * (moment * response.conj()).real) / energy) if energy else 0.0
