"""Gradients of image functions against finite differences, and against the functions themselves."""

import pytest

from tests.oracle import assert_same, noise

torch = pytest.importorskip("torch")

FILTER_MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]
SPLINE_MODES = [*FILTER_MODES, "grid-wrap", "grid-constant"]
ATOMICS = 1e-12  # a GPU adds in any order


def tracked(kind, *arrays):
    return [kind.wrap(array).requires_grad_() for array in arrays]


def check_gradients(kind, function, *arrays, twice=False):
    """Tracking must not change the values. Random projections stand in for whole Jacobians."""
    tensors = tracked(kind, *arrays)
    with torch.no_grad():
        plain = kind.unwrap(function(*tensors))
    assert_same(kind.unwrap(function(*tensors)), plain)
    options = {"fast_mode": True, "nondet_tol": ATOMICS, "atol": 1e-7, "rtol": 1e-6}
    assert torch.autograd.gradcheck(function, tensors, **options)
    assert not twice or torch.autograd.gradgradcheck(function, tensors, **options)


def check_transposes(kind, function, *arrays):
    """For a function that is linear in each operand, <gradient, operand> gives back <weights, result>."""
    tensors = tracked(kind, *arrays)
    y = function(*tensors)
    weights = kind.wrap(noise(tuple(y.shape), arrays[0].dtype, seed=9))
    products = y.detach().double() * weights
    # Rounding errors add up as a random walk does, and so does the sum itself.
    tolerance = 100 * torch.finfo(y.dtype).eps * products.norm().item()
    for operand, gradient in zip(tensors, torch.autograd.grad(y, tensors, weights), strict=True):
        assert (gradient.shape, gradient.dtype) == (operand.shape, operand.dtype)
        assert abs((operand.detach().double() * gradient).sum() - products.sum()).item() <= tolerance
