"""Comparison of results that are tuples and dicts of arrays."""

import numpy as np
import scipy.signal

from tests import kinds
from whitecap import signal

eager = kinds.on("numpy", "emulated", "cupy", "torch", "torch_cuda")
leaves = kinds.on(*kinds.LEAVES)


def assert_matches(kind, actual, expected):
    if isinstance(expected, dict):
        assert list(actual) == list(expected)
        actual, expected = tuple(actual.values()), tuple(expected.values())
    if isinstance(expected, tuple):
        assert type(actual) is tuple
        for ours, theirs in zip(actual, expected, strict=True):
            assert_matches(kind, ours, theirs)
    else:
        assert type(actual) is type(kind.wrap(np.zeros(1)))
        np.testing.assert_array_equal(kind.unwrap(actual), expected, strict=True)


def check(kind, name, x, *args, **kwargs):
    """Every value is equal to SciPy's, floats included."""
    expected = getattr(scipy.signal, name)(x.copy(), *args, **kwargs)
    assert_matches(kind, getattr(signal, name)(kind.wrap(x), *args, **kwargs), expected)
