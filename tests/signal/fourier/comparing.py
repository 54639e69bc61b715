"""Runs one call on whitecap and on SciPy."""

import numpy as np
import scipy.signal

from tests import kinds
from whitecap import signal

# For tests of many calls, which Dask would take long over, or of misaligned arrays.
without_dask = kinds.on("numpy", "emulated", "cupy", "torch", "torch_cuda")


def assert_near(actual, expected, roundings=32):
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
    np.testing.assert_allclose(
        actual, expected, rtol=0, atol=roundings * np.finfo(expected.dtype).eps * scale
    )


def check(kind, call, *arrays, roundings=32):
    """`call(module, *arrays)` gives SciPy's arrays, of the inputs' kind, and leaves the inputs alone."""
    before, wrapped = [np.array(x) for x in arrays], [kind.wrap(x) for x in arrays]
    actual, expected = call(signal, *wrapped), call(scipy.signal, *map(np.copy, before))
    assert isinstance(actual, tuple) == isinstance(expected, tuple)
    pairs = zip(actual, expected, strict=True) if isinstance(expected, tuple) else [(actual, expected)]
    for ours, theirs in pairs:
        assert type(ours) is type(wrapped[0])
        assert_near(kind.unwrap(ours), theirs, roundings)
    for given, original in zip(wrapped, before, strict=True):
        np.testing.assert_array_equal(kind.unwrap(given), original)


def misaligned(x):
    copy = np.empty(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    copy[...] = x
    return copy
