"""Filters on Dask arrays in random chunks give the answer in memory."""

import numpy as np
import pytest

from tests.chunking import chunked, computed
from whitecap import ndimage


@pytest.mark.parametrize("dtype", ["u1", "f8"])
@pytest.mark.parametrize(
    "name", ["white_tophat", "black_tophat", "morphological_gradient", "morphological_laplace"]
)
def test_arithmetic_in_place_reaches_the_result(name, dtype):
    rng = np.random.default_rng(0)
    x, function = rng.integers(0, 200, (9, 11)).astype(dtype), getattr(ndimage, name)
    np.testing.assert_array_equal(computed(function(chunked(x, rng), 3)), function(x, 3), strict=True)
