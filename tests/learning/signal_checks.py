"""Checks of a function's gradients, for the tests of `signal`, `radar` and `stream`."""

import itertools

import numpy as np
import pytest

from tests.oracle import noise

torch = pytest.importorskip("torch")

# Some of torch's own backward passes add atomically on a GPU.
_OPTIONS = {"fast_mode": True, "nondet_tol": 1e-10, "atol": 1e-6, "rtol": 1e-5}


def results_of(found):
    return found if isinstance(found, tuple) else (found,)


def check(kind, function, *arrays, twice=False):
    """Tracking must not change the values, and gradients must be right together and for each array alone."""
    with torch.no_grad():
        plain = results_of(function(*map(kind.wrap, arrays)))
    everything = tuple(range(len(arrays)))
    for chosen in dict.fromkeys([everything, *itertools.combinations(everything, 1)]):
        tensors = [kind.wrap(array).requires_grad_(place in chosen) for place, array in enumerate(arrays)]
        for ours, expected in zip(results_of(function(*tensors)), plain, strict=True):
            torch.testing.assert_close(ours, expected, rtol=1e-9, atol=1e-10)
        assert torch.autograd.gradcheck(function, tensors, **_OPTIONS)
        if twice and chosen == everything:
            assert torch.autograd.gradgradcheck(function, tensors, **_OPTIONS)


def check_slopes(kind, function, *arrays, step=1e-6, tolerance=1e-6):
    """For large arrays: the gradient's product with a direction is the slope along that direction."""
    tensors = [kind.wrap(array).requires_grad_() for array in arrays]
    y = function(*tensors)
    weights = kind.wrap(noise(tuple(y.shape), kind.unwrap(y).dtype, seed=7))
    gradients = torch.autograd.grad(y, tensors, weights)
    for place, gradient in enumerate(gradients):
        direction = kind.wrap(noise(arrays[place].shape, arrays[place].dtype, seed=8))
        ahead, behind = (
            function(*(each + move * direction if at == place else each for at, each in enumerate(tensors)))
            for move in (step, -step)
        )
        slope = (weights.conj() * (ahead - behind)).real.sum().item() / (2 * step)
        assert (gradient.conj() * direction).real.sum().item() == pytest.approx(slope, rel=tolerance)


def check_single_precision(kind, function, *arrays, tolerance=2e-5):
    """The gradients in single precision are those in double, to a fraction of the largest."""
    found = []
    for dtypes in ({"f": "f4", "c": "c8"}, {"f": "f8", "c": "c16"}):
        tensors = [kind.wrap(array.astype(dtypes[array.dtype.kind])).requires_grad_() for array in arrays]
        y = function(*tensors)
        weights = kind.wrap(noise(tuple(y.shape), kind.unwrap(y).dtype, seed=7))
        found.append([kind.unwrap(each) for each in torch.autograd.grad(y, tensors, weights)])
    for single, double in zip(*found, strict=True):
        np.testing.assert_allclose(single, double, rtol=0, atol=tolerance * np.abs(double).max())
