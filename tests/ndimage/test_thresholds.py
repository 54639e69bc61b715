import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import ndimage

_LEVELS = {
    "gaussian": lambda x, **options: scipy.ndimage.gaussian_filter(x, (4 / 6, 1), **options),
    "mean": lambda x, **options: scipy.ndimage.generic_filter(x, np.mean, (5, 7), **options),
    "median": lambda x, **options: scipy.ndimage.median_filter(x, (5, 7), **options),
    "generic": lambda x, **options: scipy.ndimage.generic_filter(x, np.ptp, (5, 7), **options),
}


@kinds.on("numpy", "cupy", "torch", "torch_cuda")
@pytest.mark.parametrize("method", _LEVELS)
@pytest.mark.parametrize(
    ("dtype", "mode"), [("u1", "reflect"), ("u1", "constant"), ("f4", "wrap"), ("f2", "nearest")]
)
def test_level_is_that_of_the_image_in_float64(kind, method, dtype, mode):
    x, param = noise((20, 31), dtype), np.ptp if method == "generic" else None
    actual = kind.call(ndimage.threshold_local, x, (5, 7), method, 2.5, mode, param, 30.5)
    assert_same(actual, _LEVELS[method](x.astype("f8"), mode=mode, cval=30.5) - 2.5)


def test_param_is_the_gaussians_sigma():
    x = noise((20, 31))
    assert_same(ndimage.threshold_local(x, 3, param=2), scipy.ndimage.gaussian_filter(x, 2))


@pytest.mark.parametrize(
    ("arguments", "cause"), [((3, "mode"), "method"), ((0,), "block_size"), ((3, "generic"), "param")]
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        ndimage.threshold_local(noise((4, 4)), *arguments)
