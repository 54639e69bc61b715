"""Every array function gives the answer in memory, on random chunks, and computes nothing until asked."""

import numpy as np
import pytest

from tests import every_function, kinds
from tests.chunking import chunked, computed, nothing_computed

REFUSED = ("find_peaks_cwt", "ndimage.watershed_ift", "radar.KalmanFilter", "whittaker_henderson")


def as_in_memory(found, expected):
    """Lazy coordinates are one array, where SciPy has a list of tuples."""
    if isinstance(expected, list) and hasattr(found, "shape"):
        return [tuple(row) for row in found.tolist()]
    if isinstance(expected, tuple):
        return tuple(map(as_in_memory, found, expected))
    if isinstance(found, dict):
        return {key: as_in_memory(found[key], expected[key]) for key in expected}
    return found.get() if hasattr(found, "__cuda_array_interface__") else found


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize("name", [name for name in every_function.NAMES if name not in REFUSED])
def test_random_chunks(kind, name):
    rng = np.random.default_rng(every_function.NAMES.index(name))
    with nothing_computed():
        lazy = every_function.call(name, lambda x: chunked(x, rng, kind.wrap))
    expected = every_function.call(name)
    every_function.assert_alike(as_in_memory(computed(lazy), expected), expected)


@pytest.mark.parametrize("name", REFUSED)
def test_the_few_that_cannot_be_chunked_say_so(name):
    rng = np.random.default_rng(1)
    with nothing_computed(), pytest.raises(NotImplementedError, match="Dask array"):
        every_function.call(name, lambda x: chunked(x, rng))
