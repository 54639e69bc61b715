"""Correlation with the caller's weights."""

import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.ndimage.comparing import MODES, assert_matches, check
from tests.oracle import noise
from whitecap import ndimage
from whitecap._backends.cuda import correlate, correlate_tuning

from .checks import EAGER, patchy


def mean_of(*shape):
    weights = abs(noise(shape, seed=1))
    return weights / weights.sum()


@pytest.fixture
def stencil_tiles(monkeypatch):
    monkeypatch.setattr(correlate_tuning, "LEAST_TILED_MULTIPLIES", 0)
    correlate._plan.cache_clear()
    yield
    correlate._plan.cache_clear()


PROBLEMS = {
    "fractions of bytes": ((70, 392), "u1", np.full((3, 3), 1 / 9), {}),
    "whole weights wrap around": ((70, 391), "u1", np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]]), {}),
    "halves": ((70, 391), "i2", np.array([[0.5, -1], [2, 0.25]]), {"output": "i4", "origin": -1}),
    "wide weights keep their order": ((70, 250), "u2", mean_of(3, 15), {"mode": "wrap"}),
    "several passes keep their order": ((70, 250), "u2", mean_of(2, 37), {"mode": "constant", "cval": 0.3}),
    "channels keep their order": ((80, 70, 3), "u2", mean_of(3, 3, 3), {}),
    "colour": ((80, 70, 3), "u1", mean_of(3, 4), {"axes": (0, 1), "output": "f4"}),
}


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_tiles(kind, problem, stencil_tiles):
    shape, dtype, weights, options = PROBLEMS[problem]
    for name in ("correlate", "convolve"):
        check(kind, name, patchy(shape, dtype), weights, **options)


@kinds.on(*EAGER)
def test_random_small_problems(kind):
    rng = np.random.default_rng(0)
    dtypes = ["?", "u1", "i2", "u4", "i8", "f8", "c16"]
    for seed in range(70):
        rank, dtype = seed % 2 + 1, dtypes[seed % 7]
        x, sizes = patchy(tuple(rng.integers(1, 30, rank)), dtype, seed), rng.integers(1, 6, rank)
        weights = noise(sizes, "c16") if seed % 7 > 3 and seed % 3 == 0 else mean_of(*sizes)
        origins = rng.integers(sizes) - sizes // 2
        options = {"mode": MODES[seed % 5], "cval": 1.5 + 1j if dtype == "c16" else 1.5}
        name = ["correlate", "convolve"][seed // 2 % 2]
        check(kind, name, x, weights, origin=origins, **options)
        check(kind, name + "1d", x, weights.reshape(-1, sizes[-1])[0], 0, origin=origins[-1], **options)


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("shape", [(9, 20), (70, 392)])
def test_weights_of_zero_spread_no_nan(kind, shape, stencil_tiles):
    x, ring = noise(shape, "f4"), 1 - np.eye(3)
    x[4, 10] = np.nan
    check(kind, "correlate", x, ring)
    assert_matches(kind.call(ndimage.convolve, x, kind.wrap(ring)), scipy.ndimage.convolve(x, ring))


@kinds.on(*EAGER)
@pytest.mark.parametrize("dtype", ["u1", "f8"])
def test_weights_may_lie_beside_the_data(kind, dtype):
    x, weights = patchy((30, 40), dtype), mean_of(3, 4)
    for name, each in (("correlate", weights), ("convolve1d", weights[0])):
        actual = kind.call(getattr(ndimage, name), x, kind.wrap(each))
        assert_matches(actual, getattr(scipy.ndimage, name)(x, each))


@kinds.on(*EAGER)
def test_wrap(kind):
    actual = kind.call(ndimage.correlate, np.array([1, 2, 3, 4]), np.ones(3), mode="grid-wrap")
    np.testing.assert_array_equal(actual, [7, 6, 9, 8])


@kinds.on(*EAGER)
def test_empty_and_scalar_inputs(kind):
    check(kind, "correlate", np.ones((0, 3)), np.ones((2, 2)))
    check(kind, "gaussian_filter", np.ones((3, 0), "u1"), 1)
    check(kind, "correlate", np.array(2.0), 3.0)
    check(kind, "laplace", np.array(2.0))


@kinds.on("torch")
@pytest.mark.parametrize("mode", ["reflect", "constant"])
def test_gradients_reach_the_data_and_the_weights(kind, mode):
    import torch

    operands = [kind.wrap(noise(shape)).requires_grad_() for shape in ((5, 6), (2, 3))]
    assert torch.autograd.gradcheck(
        lambda x, weights: ndimage.convolve(x, weights, mode=mode, cval=2), operands
    )
