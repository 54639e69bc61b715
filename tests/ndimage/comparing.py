"""Seeded images, and comparison with unpatched SciPy."""

import numpy as np
import scipy.ndimage

from tests.oracle import assert_same, noise
from whitecap import ndimage

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]


def blobs(shape, threshold=0.0, sigma=2.0, seed=0):
    smooth = scipy.ndimage.gaussian_filter(noise(shape, seed=seed), sigma)
    return smooth > threshold * smooth.std()


def assert_matches(actual, expected):
    """Integers and booleans are equal; floats agree to rounding."""
    if expected.dtype.kind in "fc":
        assert_same(actual, expected)
    else:
        np.testing.assert_array_equal(actual, expected, strict=True)


def check(kind, name, x, *args, **kwargs):
    """The function of this name gives SciPy's array on this kind, and leaves x alone."""
    actual = kind.call(getattr(ndimage, name), x, *args, **kwargs)
    assert_matches(actual, getattr(scipy.ndimage, name)(x, *args, **kwargs))
