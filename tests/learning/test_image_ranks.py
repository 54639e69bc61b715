import numpy as np
import pytest

from tests import kinds
from tests.learning.image_checks import FILTER_MODES, check_gradients, check_transposes, torch, tracked
from tests.oracle import noise
from whitecap import ndimage, signal

pytestmark = kinds.on("torch", "torch_cuda")
every_mode = pytest.mark.parametrize("mode", FILTER_MODES)

KNIGHT = np.array([[1, 0, 0], [1, 0, 1]], bool)
FILTERS = {
    "median": lambda x, **k: ndimage.median_filter(x, (3, 2, 3), origin=(1, 0, -1), **k),
    "rank": lambda x, **k: ndimage.rank_filter(x, 1, footprint=KNIGHT, axes=(0, 2), **k),
    "wide_percentile": lambda x, **k: ndimage.percentile_filter(x, 30, 15, axes=1, origin=5, **k),
    "top_rank": lambda x, **k: ndimage.rank_filter(x, -1, 2, **k),
    "minimum": lambda x, **k: ndimage.minimum_filter(x, footprint=KNIGHT, axes=(0, 1), **k),
    "large_box": lambda x, **k: ndimage.maximum_filter(x, (2, 9, 7), origin=(0, 4, -3), **k),
    "minimum1d": lambda x, **k: ndimage.minimum_filter1d(x, 13, 0, origin=6, **k),
    "maximum1d": lambda x, **k: ndimage.maximum_filter1d(x, 2, **k),
}
MORPHOLOGY = [
    ndimage.grey_erosion,
    ndimage.grey_dilation,
    ndimage.grey_opening,
    ndimage.grey_closing,
    ndimage.morphological_gradient,
    ndimage.morphological_laplace,
    ndimage.white_tophat,
    ndimage.black_tophat,
]


@every_mode
@pytest.mark.parametrize("name", FILTERS)
def test_filters(kind, name, mode):
    check_gradients(kind, lambda x: FILTERS[name](x, mode=mode, cval=0.3), noise((5, 4, 6)), twice=True)


def test_a_mode_for_each_axis(kind):
    modes = ["wrap", "constant", "mirror"]
    for size in (2, (3, 4, 5)):
        check_gradients(kind, lambda x, n=size: ndimage.minimum_filter(x, n, mode=modes), noise((5, 4, 6)))


@every_mode
@pytest.mark.parametrize("function", MORPHOLOGY)
def test_morphology_and_its_structure(kind, function, mode):
    x, heights, options = noise((4, 5)), noise((2, 3), seed=1), {"mode": mode, "cval": 0.3}
    check_gradients(kind, lambda x: function(x, (2, 3), **options), x)
    check_gradients(kind, lambda x: function(x, structure=heights, **options), x)
    check_gradients(kind, lambda x, h: function(x, None, KNIGHT, h, origin=(0, 1), **options), x, heights)


def test_a_structure_may_start_flat_and_on_the_host(kind):
    x, heights = (
        kind.wrap(noise((40, 1100), "f4")),
        torch.zeros(3, 3, dtype=torch.float64, requires_grad=True),
    )
    y = ndimage.grey_dilation(x, structure=heights)
    assert torch.equal(y, ndimage.grey_dilation(x, 3))
    y.sum().backward()
    assert heights.grad.sum() == x.numel()
    assert heights.grad.min() > x.numel() / 12
    with pytest.raises(TypeError, match="structure requires a gradient, so the input must hold floats"):
        ndimage.grey_erosion(x.int(), structure=heights)


def test_the_filters_of_signal(kind):
    x = noise((5, 6))
    check_gradients(kind, lambda x: signal.medfilt(x, (3, 5)), x)
    check_gradients(kind, signal.medfilt2d, x)
    for rank in (0, 3):
        check_gradients(kind, lambda x, rank=rank: signal.order_filter(x, 1 - np.eye(3), rank), x)


@pytest.mark.parametrize("size", [3, 9])
@pytest.mark.parametrize("function", [ndimage.median_filter, ndimage.minimum_filter, ndimage.maximum_filter])
def test_ties_go_to_the_nearest_sample_and_lose_nothing(kind, function, size):
    flat, coarse = tracked(kind, np.ones((12, 13)), noise((12, 13)).round())
    weights = kind.wrap(noise((12, 13), "i8").astype("f8"))
    assert torch.equal(torch.autograd.grad(function(flat, size), flat, weights)[0], weights)
    assert torch.autograd.grad(function(coarse, size), coarse, weights)[0].sum() == weights.sum()


def test_a_nan_takes_the_gradient_of_the_outputs_that_it_makes(kind):
    (x,) = tracked(kind, np.array([np.nan, 1, 3, -np.inf, np.inf, 2]))
    for y in (ndimage.minimum_filter1d(x, 3), ndimage.maximum_filter1d(x, 3), ndimage.median_filter(x, 4)):
        copies = torch.isclose(*torch.broadcast_tensors(x[:, None], y), equal_nan=True).sum(1)
        assert torch.equal(torch.autograd.grad(y.sum(), x)[0], copies.double())


@pytest.mark.parametrize("shape", [(150, 1100), (130, 140, 3)])
def test_every_output_is_traced_at_full_size(kind, shape):
    x = noise(shape, "f4")
    check_transposes(kind, lambda x: ndimage.median_filter(x, 3, axes=(0, 1)), x)
    check_transposes(kind, lambda x: ndimage.maximum_filter(x, (15, 31), axes=(0, 1), mode="wrap"), x)
