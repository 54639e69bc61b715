"""Each argument of each image function, if it requires a gradient, gets one or is refused by name."""

import functools
import inspect
import numbers

import numpy as np
import pytest

from tests import every_function, kinds
from tests.learning.image_checks import torch, tracked
from tests.oracle import noise
from whitecap import ndimage

pytestmark = kinds.on("torch", "torch_cuda")

NAMES = [name.removeprefix("ndimage.") for name in every_function.NAMES if name.startswith("ndimage.")]
# Only whole numbers make sense for these, and those cannot require a gradient.
WHOLE = {"axis", "axes", "order", "origin", "rank", "iterations", "radius", "n", "bins", "output_shape"}
WHOLE |= {"filter_size", "size", "batch_memory"}
X, LABELS = noise((6, 7)) + 3, np.arange(42.0).reshape(6, 7) % 3
# What the usual calls leave out, or would have no use for.
EXTRAS = {
    "mode": "constant",
    "cval": 0.5,
    "footprint": 1 - np.eye(3),
    "structure": np.ones((3, 3)),
    "mask": LABELS,
    "labels": LABELS,
    "index": np.array([1.0, 2.0]),
    "sampling": 1.5,
    "param": 1.5,
}


class Recorder:
    """Stands in for the module, and hands back a call's arguments by name."""

    def __init__(self):
        self.__name__ = ndimage.__name__

    def __getattr__(self, name):
        @functools.wraps(getattr(ndimage, name))
        def recorded(*args, **kwargs):
            return inspect.signature(recorded).bind(*args, **kwargs)

        return recorded


def small_arguments(name):
    """The function's usual call, on a small image of floats, with every optional number filled in."""
    usual = every_function.NAMESAKES[f"ndimage.{name}"](Recorder(), every_function.Data(np.asarray, 4096))
    usual.apply_defaults()
    arguments = {key: getattr(each, "__wrapped__", each) for key, each in usual.arguments.items()}
    arguments.pop("kwargs", None)
    arguments |= {key: each for key, each in EXTRAS.items() if key in arguments}
    arguments |= {"size": None} if "footprint" in arguments else {}
    arguments |= {key: LABELS.astype("i4") for key in ("markers", "label_image") if key in arguments}
    arguments |= {"coordinates": noise((2, 5)) + 3} if "coordinates" in arguments else {}
    image = LABELS.astype("u1") if name in ("watershed_ift", "find_objects", "value_indices") else X
    return arguments | {next(iter(arguments)): image}


def floats_in(result):
    if isinstance(result, tuple | list):
        return [each for part in result for each in floats_in(part)]
    if isinstance(result, torch.Tensor):
        return [result] if result.is_floating_point() or result.is_complex() else []
    return [result] if np.asarray(result).dtype.kind in "fc" else []


def is_numeric(key, value):
    is_array = isinstance(value, numbers.Real | np.ndarray | list | tuple) and not isinstance(value, bool)
    return is_array and key not in WHOLE and np.size(value) and np.asarray(value).dtype.kind in "if"


@pytest.mark.parametrize("name", [name for name in NAMES if not name.endswith("_structure")])
def test_every_argument(kind, name):
    function, arguments = getattr(ndimage, name), small_arguments(name)
    first = next(iter(arguments))
    plain = arguments | {first: kind.wrap(arguments[first])}
    if not floats_in(function(**plain)):
        plain[first].requires_grad_(plain[first].is_floating_point())
        assert not floats_in(function(**plain))
        return
    for key in [key for key, value in arguments.items() if is_numeric(key, value)]:
        (tensor,) = tracked(kind, np.array(arguments[key], "f8"))
        try:
            results, refusal = floats_in(function(**plain | {key: tensor})), None
        except NotImplementedError as error:
            refusal = str(error)
        if refusal:
            assert "gradient" in refusal
            assert key in refusal
        else:
            assert all(getattr(each, "requires_grad", False) for each in results), key
            torch.autograd.grad(
                sum(each.real.sum() for each in results), tensor
            )  # which must be in the graph


def test_callbacks_and_lists(kind):
    x, (scale,) = kind.wrap(X), tracked(kind, 1.5)
    for call, culprit in [
        (lambda: ndimage.geometric_transform(x, lambda at: (at[0], scale * at[1])), "result of mapping"),
        (
            lambda: ndimage.labeled_comprehension(x, LABELS, [1], lambda v: scale * v.sum(), float, 0),
            "result of func",
        ),
        (lambda: ndimage.gaussian_filter(x, [1, scale]), "sigma"),
        (lambda: ndimage.gaussian_laplace(x, 1, truncate=scale), "truncate"),
        (lambda: ndimage.fourier_uniform(x, scale), "size"),
        (lambda: ndimage.uniform_filter1d(x, scale), "size"),
        (lambda: ndimage.mean(x, LABELS, [scale]), "index"),
        (lambda: ndimage.map_coordinates(X, scale.expand(2, 1).cpu()), "coordinates"),
    ]:
        with pytest.raises(NotImplementedError, match=f"no gradient flows to (the )?{culprit}"):
            call()
    for y in (
        ndimage.vectorized_filter(x, lambda windows, axis: scale * windows.sum(axis), size=3),
        ndimage.generic_laplace(x, lambda x, *rest: ndimage.sobel(scale * x, *rest)),
    ):
        assert torch.autograd.grad(y.sum(), scale)[0].item() == pytest.approx(y.sum().item() / 1.5)
