"""The GPU's kernel that takes a volume's three filters in one pass."""

import numpy as np
import pytest
import scipy.ndimage

from tests import emulator, kinds
from tests.ndimage.comparing import check
from tests.oracle import noise
from whitecap import ndimage
from whitecap._backends.cuda import runtime, separable, separable_volume_tuning

GAUSS, BOX = "gaussian_filter", "uniform_filter"
PROBLEMS = {
    "the longest filters": (GAUSS, (40, 33, 65), "f4", {"sigma": 2}),
    "a mode for each axis": (GAUSS, (9, 70, 129), "f4", {"sigma": 1, "mode": ["wrap", "constant", "mirror"]}),
    "zeros all around": (GAUSS, (23, 31, 63), "f8", {"sigma": 0.7, "mode": "constant"}),
    "halos longer than the axes": (GAUSS, (3, 2, 5), "f4", {"sigma": 2, "mode": "mirror"}),
    "derivatives": (GAUSS, (20, 40, 70), "f4", {"sigma": (0.5, 1, 2), "order": (1, 2, 1), "mode": "nearest"}),
    "even boxes off centre": (BOX, (20, 35, 40), "f8", {"size": (4, 2, 7), "origin": (-2, 0, 3)}),
    "a batch": (BOX, (2, 11, 1, 33, 20, 1), "f4", {"size": 3, "axes": (4, 1, 3)}),
    "terms that add up": ("gaussian_gradient_magnitude", (12, 20, 70), "f4", {"sigma": 0.6}),
    "sobel": ("sobel", (12, 40, 70), "f4", {"axis": 0}),
}


@pytest.fixture(params=["least", "most"])
def launched(kind, request, monkeypatch):
    """The files of all launches, while every volume that can takes one pass, in several slabs."""
    files, launch = [], runtime.launch
    monkeypatch.setattr(
        runtime, "launch", lambda plan, job: files.append(plan.instance.file) or launch(plan, job)
    )
    monkeypatch.setattr(separable_volume_tuning, "TWO_PASSES", np.inf)
    monkeypatch.setattr(separable_volume_tuning, "MOST_SLAB_PLANES", 15)
    if request.param == "least":
        monkeypatch.setattr(runtime, "limits", lambda: runtime.Limits(2, 64 << 10))
    else:
        monkeypatch.setattr(emulator, "LIMITS", runtime.Limits(2, 227 << 10))
    separable._plan.cache_clear()
    yield files
    separable._plan.cache_clear()


@kinds.on(*kinds.GPUS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_tiles_and_slabs_in_any_shared_memory(kind, problem, launched):
    name, shape, dtype, options = PROBLEMS[problem]
    check(kind, name, noise(shape, dtype), **options)
    assert set(launched) == {"separable_volume.cu"}


@kinds.on(*kinds.GPUS)
def test_any_layout(kind, launched):
    x = noise((12, 40, 70), "f4")
    for view in (x.T, x[::-1, ::-1, ::-1], x[1::2, :, 3::2], np.broadcast_to(x[0], x.shape)):
        check(kind, BOX, view, 3)
    assert set(launched) == {"separable_volume.cu"}


@kinds.on(*kinds.GPUS)
def test_filters_whose_order_shows_keep_it(kind, launched):
    check(kind, GAUSS, noise((9, 20, 30), "f4"), 1, order=(1, 0, 0), mode="constant", cval=5)
    check(kind, GAUSS, noise((9, 20, 30), "u2"), 1)
    assert "separable_volume.cu" not in launched


@kinds.on(*kinds.GPUS)
def test_a_nan_reaches_only_its_own_box_and_a_flat_volume_has_no_slope(kind, launched):
    x = np.full((20, 40, 70), 0.3, "f4")
    assert not kind.call(ndimage.gaussian_filter, x, (0.5, 1, 2), (1, 2, 1)).any()
    x[14, 31, 64] = np.nan
    reached = np.isnan(kind.call(ndimage.uniform_filter, x, 3))
    np.testing.assert_array_equal(reached, scipy.ndimage.maximum_filter(np.isnan(x), 3))


@kinds.on("cupy")
def test_a_volume_that_fills_the_gpu(kind):
    check(kind, GAUSS, noise((150, 380, 700), "f4"), 2)
