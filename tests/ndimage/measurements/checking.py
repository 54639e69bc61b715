"""Labelled images, and the comparison of results that come in several forms."""

import numpy as np
import scipy.ndimage

from tests import kinds
from tests.ndimage.comparing import assert_matches, blobs
from whitecap import ndimage

EAGER = (*kinds.LEAVES, "torch", "torch_cuda")
SUMS = ["sum_labels", "mean", "variance", "standard_deviation"]
POINTS = ["center_of_mass", "minimum_position", "maximum_position"]
ORDERS = ["minimum", "maximum", "median"]


def labelled(shape):
    """An image of blobs, and all their labels."""
    labels, count = scipy.ndimage.label(blobs(shape, 0.3, 1.5))
    return labels, np.arange(1, count + 1)


def measured(kind, name, x, labels=None, index=None):
    """The result as NumPy arrays, with a tuple of coordinates or a list of them as one."""
    wrapped = kind.wrap(x)
    result = getattr(ndimage, name)(wrapped, None if labels is None else kind.wrap(labels), index)
    np.testing.assert_array_equal(kind.unwrap(wrapped), x)

    def unwrapped(part):
        if isinstance(part, tuple | list):
            return np.array([unwrapped(each) for each in part])
        assert isinstance(part, type(wrapped) | np.generic)
        return np.asarray(part if isinstance(part, np.generic) else kind.unwrap(part))

    return tuple(map(unwrapped, result)) if name == "extrema" else unwrapped(result)


def check(kind, name, x, labels=None, index=None):
    with np.errstate(all="ignore"):
        expected = np.array(getattr(scipy.ndimage, name)(x, labels, index))
    assert_matches(measured(kind, name, x, labels, index), expected)
