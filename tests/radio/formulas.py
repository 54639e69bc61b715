"""Mixing and demodulation, written out naively."""

from fractions import Fraction

import numpy as np
import scipy.signal


def shifted(x, freq, fs, first=0):
    """In double precision, with every phase reduced exactly."""
    turns, period = (Fraction(freq) / Fraction(fs)).as_integer_ratio()
    phases = [n * turns % period / period for n in range(first, first + x.shape[-1])]
    return x * np.exp(-2j * np.pi * np.array(phases))


def from_raw(raw):
    limits = np.iinfo(raw.dtype)
    parts = raw / 2.0 ** (limits.bits - 1) - (limits.min == 0)
    return parts[..., 0] + 1j * parts[..., 1]


def raw_noise(shape, dtype):
    limits = np.iinfo(dtype)
    return np.random.default_rng(0).integers(limits.min, limits.max, (*shape, 2), dtype, endpoint=True)


def decimated(x, taps, down):
    centre = (len(taps) - 1) // 2
    return scipy.signal.upfirdn(taps, x)[..., centre : centre + x.shape[-1] : down]


def steps(x, axis=-1):
    x = np.moveaxis(x.astype("c16"), axis, -1)
    return np.moveaxis(np.angle(x[..., 1:] * x[..., :-1].conj()), -1, axis)
