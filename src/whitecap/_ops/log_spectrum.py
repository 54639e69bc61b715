"""The steps between a cepstrum's two transforms. Each divides by the size, so the inverse need not scale."""

import math

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape, real_dtype
from .._core.cepstrum import Bins
from .._core.primitive import Operands, Primitive, Result
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of

_FLOAT64, _INT64 = np.dtype(np.float64), np.dtype(np.int64)


def log_magnitude(spectrum: Array, bins: Bins) -> Array:
    """As complex numbers, which is how an inverse transform takes it."""
    return run(_LOG_MAGNITUDE, (spectrum,), bins)


def log_spectrum(spectrum: Array, bins: Bins) -> tuple[Array, Array]:
    """The logarithm with its phase unwrapped and rid of a whole delay, and each line's delay, negated."""
    return run(_LOG_SPECTRUM, (spectrum,), bins)


def exp_spectrum(logarithm: Array, delays: Array, bins: Bins) -> Array:
    """The inverse of `log_spectrum`. The delays are float64, one for each line."""
    return run(_EXP_SPECTRUM, (logarithm, delays), bins)


def _ramps(delays: Array, like: Array) -> Array:
    """In steps of which `size` make a turn, so that whole turns come off exactly."""
    return delays[..., None] * library_of(like).adopt(np.arange(like.shape[-1], dtype=_FLOAT64), like)


def _finished(values: Array, bins: Bins) -> Array:
    library = library_of(values)
    is_real = library.adopt(np.isin(np.arange(values.shape[-1]), bins.real_bins), values)
    return library.astype(library.xp.where(is_real, values.real + 0j, values) / bins.size, bins.dtype)


class _Step(Primitive[Bins]):
    def result(self, shape: Shape, params: Bins) -> Result | list[Result]:
        return shape, params.dtype

    def reach(self, operands: Operands, chunks: Chunks, params: Bins) -> Tiling | None:
        last = len(chunks) - 1
        follows = dict.fromkeys(range(1, len(operands)), tuple(range(last)))  # the delays
        return whole_lines(chunks, [last], operands[0].shape, params, follows=follows)


class _LogMagnitude(_Step):
    name = "log_magnitude"

    def unfused(self, operands: Operands, params: Bins) -> Array:
        library = library_of(operands[0])
        return library.astype(library.xp.log(abs(operands[0])) / params.size, params.dtype)


class _LogSpectrum(_Step):
    name = "log_spectrum"

    def result(self, shape: Shape, params: Bins) -> list[tuple[Shape, DType]]:
        return [(shape, params.dtype), (shape[:-1], _INT64)]

    def unfused(self, operands: Operands, params: Bins) -> tuple[Array, Array]:
        (spectrum,) = operands
        library = library_of(spectrum)
        xp = library.xp
        angles = xp.atan2(spectrum.imag + 0.0, spectrum.real)  # adding zero makes -0 positive
        steps = angles - xp.concat([angles[..., :1], angles[..., :-1]], axis=-1)
        pi = float(real_dtype(params.dtype).type(math.pi))
        wraps = library.astype(steps < -pi, _FLOAT64) - library.astype(steps > pi, _FLOAT64)
        turns = wraps.cumsum(wraps.ndim - 1)
        half_turns = 2 * turns[..., params.middle] + xp.nan_to_num(angles[..., params.middle]) / math.pi
        delays = library.astype(xp.round(half_turns), _INT64)
        phases = angles + (turns * params.size - _ramps(delays, spectrum)) * (2 * math.pi / params.size)
        return _finished(xp.log(abs(spectrum)) + 1j * phases, params), delays


class _ExpSpectrum(_Step):
    name = "exp_spectrum"

    def unfused(self, operands: Operands, params: Bins) -> Array:
        logarithm, delays = operands
        library = library_of(logarithm)
        ramps = _ramps(library.adopt(delays, logarithm), logarithm) % params.size
        return _finished(library.xp.exp(logarithm + 2j * math.pi / params.size * ramps), params)


_LOG_MAGNITUDE, _LOG_SPECTRUM, _EXP_SPECTRUM = _LogMagnitude(), _LogSpectrum(), _ExpSpectrum()
