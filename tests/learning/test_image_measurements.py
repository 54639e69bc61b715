import numpy as np
import pytest

from tests import kinds
from tests.learning.image_checks import check_gradients, torch, tracked
from tests.oracle import noise
from whitecap import ndimage

pytestmark = kinds.on("torch", "torch_cuda")

LABELS = np.array([[0, 1, 1, 2, 2], [0, 1, 4, 2, 2], [4, 4, 4, 0, 7]])
CHOICES = {
    "everything": (None, None),
    "positive": (LABELS - 1, None),
    "one": (LABELS, 4),
    "range": (LABELS.astype("u1"), [1, 2]),
    "listed_twice": (LABELS, [[4, 0], [2, 4]]),
    "fractions": (LABELS / 2, [2, 0.5]),
    "broadcast": (LABELS[0], [2, 1]),
}
MOMENTS = [ndimage.sum_labels, ndimage.mean, ndimage.variance, ndimage.standard_deviation]


def joined(result):
    return torch.stack(result) if isinstance(result, tuple) else result


@pytest.mark.parametrize("choice", CHOICES)
@pytest.mark.parametrize("function", [*MOMENTS, ndimage.minimum, ndimage.maximum, ndimage.center_of_mass])
def test_statistics(kind, function, choice):
    check_gradients(kind, lambda x: joined(function(x, *CHOICES[choice])), noise((3, 5)) + 3, twice=True)


@pytest.mark.parametrize("function", MOMENTS)
def test_complex_images(kind, function):
    check_gradients(kind, lambda x: function(x, LABELS, kind.wrap(np.array([4, 1]))), noise((3, 5), "c16"))


def test_both_extremes(kind):
    check_gradients(kind, lambda x: joined(ndimage.extrema(x, LABELS, [1, 3, 4])[:2]), noise((3, 5)))


@pytest.mark.parametrize("function", [*MOMENTS, ndimage.minimum, ndimage.center_of_mass])
def test_nan_elsewhere_missing_labels_and_single_pixels_spoil_nothing(kind, function):
    (x,) = tracked(kind, np.where(LABELS == 0, np.nan, noise((3, 5)) + 3).astype("f4"))
    function(x, LABELS, [1, 3, 7])[[0, 2]].sum().backward()
    gradient = kind.unwrap(x.grad)
    assert np.isfinite(gradient).all()
    assert gradient[LABELS == 1].any()
    assert not gradient[~np.isin(LABELS, [1, 7])].any()
