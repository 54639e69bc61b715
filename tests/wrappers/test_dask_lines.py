"""Work that needs whole lines rechunks within Dask's chunk size, and refuses a line far beyond it."""

import math

import numpy as np
import pytest
import scipy.signal

from tests.chunking import chunked, computed, da, dask, nothing_computed
from whitecap import signal


@pytest.mark.parametrize("seed", range(6))
def test_other_axes_shrink_to_keep_chunks_bounded(seed):
    rng = np.random.default_rng(seed)
    x, axis = rng.normal(size=(12, 20, 9)), seed % 3
    given = chunked(x, rng)
    with dask.config.set({"array.chunk-size": 2000}), nothing_computed():
        lazy = signal.hilbert(given, axis=axis)
    assert math.prod(lazy.chunksize) <= max(2000 // 16, math.prod(given.chunksize))
    np.testing.assert_allclose(computed(lazy), scipy.signal.hilbert(x, axis=axis), atol=1e-12)


def test_a_line_far_beyond_the_chunk_size_names_the_rechunk_that_allows_it():
    x = da.ones((2, 2**32), chunks=(1, 2**24))
    with pytest.raises(ValueError, match=r"64.00 GiB.*rechunk\(\{0: 1, 1: -1\}\)"):
        signal.hilbert(x)
    assert signal.hilbert(x.rechunk({0: 1, 1: -1})).shape == x.shape
