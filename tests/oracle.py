"""Seeded inputs, and comparison with unpatched SciPy."""

import numpy as np
import scipy.signal

from whitecap import signal

MODES = ["constant", "wrap", "edge", "smooth", "symmetric", "reflect", "antisymmetric", "antireflect", "line"]
STATISTICS = ["mean", "median", "minimum", "maximum"]


def noise(shape, dtype="f8", seed=0):
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "biu":
        return rng.integers(-100 if dtype.kind == "i" else 0, 2 if dtype.kind == "b" else 100, shape).astype(
            dtype
        )
    real = rng.standard_normal(shape)
    return (real + 1j * rng.standard_normal(shape) if dtype.kind == "c" else real).astype(dtype)


def assert_same(actual, expected):
    """Equal shape, dtype and non-finite values; the rest within 32 roundings of the largest value."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(actual, expected, rtol=0, atol=32 * np.finfo(expected.dtype).eps * scale)


def check_upfirdn(kind, h, x, *args, **kwargs):
    actual = kind.call(lambda x: signal.upfirdn(h, x, *args, **kwargs), x)
    assert_same(actual, scipy.signal.upfirdn(h, x.copy(), *args, **kwargs))  # SciPy misreads some strides


def check_resample_poly(kind, x, *args, **kwargs):
    assert_same(
        kind.call(signal.resample_poly, x, *args, **kwargs), scipy.signal.resample_poly(x, *args, **kwargs)
    )
