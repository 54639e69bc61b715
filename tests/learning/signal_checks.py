"""Checks of a function's gradients, for the tests of `signal`, `radar` and `stream`."""

import numpy as np
import pytest

from tests.oracle import noise

torch = pytest.importorskip("torch")

# Some of torch's own backward passes add atomically on a GPU.
_OPTIONS = {"fast_mode": True, "nondet_tol": 1e-10, "atol": 1e-6, "rtol": 1e-5, "check_undefined_grad": False}


def results_of(found):
    return found if isinstance(found, tuple) else (found,)


def check(kind, function, *arrays, twice=False):
    """Gradients must be right, and the same for each array alone; tracking them must not change values."""
    tensors = [kind.wrap(array).requires_grad_() for array in arrays]
    assert torch.autograd.gradcheck(function, tensors, **_OPTIONS)
    assert not twice or torch.autograd.gradgradcheck(function, tensors, **_OPTIONS)

    def pulled_back(inputs, sources):
        results = results_of(function(*inputs))
        torch.testing.assert_close(results, plain, rtol=1e-9, atol=1e-10)
        loss = sum((each * weights_for(kind, each)).real.sum() for each in results)
        return torch.autograd.grad(loss, sources)

    fixed = [each.detach() for each in tensors]
    plain = results_of(function(*fixed))
    together = pulled_back(tensors, tensors)
    for place, tensor in enumerate(tensors if len(tensors) > 1 else ()):
        (alone,) = pulled_back([*fixed[:place], tensor, *fixed[place + 1 :]], tensor)
        torch.testing.assert_close(alone, together[place], rtol=1e-8, atol=1e-9)


def weights_for(kind, y):
    return kind.wrap(noise(tuple(y.shape), kind.unwrap(y).dtype, seed=7))


def check_slopes(kind, function, *arrays, step=1e-6, tolerance=1e-6):
    """For large arrays: the gradient's product with a direction is the slope along that direction."""
    tensors = [kind.wrap(array).requires_grad_() for array in arrays]
    y = function(*tensors)
    weights = weights_for(kind, y)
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
        weights = weights_for(kind, y)
        found.append([kind.unwrap(each) for each in torch.autograd.grad(y, tensors, weights)])
    for single, double in zip(*found, strict=True):
        np.testing.assert_allclose(single, double, rtol=0, atol=tolerance * np.abs(double).max())
