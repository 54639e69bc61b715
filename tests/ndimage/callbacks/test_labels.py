import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.ndimage.comparing import assert_matches, check
from tests.ndimage.measurements.checking import labelled
from tests.oracle import noise
from whitecap import ndimage


def test_comprehension_on_every_kind(kind):
    labels, index = labelled((20, 21))
    x, index = noise(labels.shape, "i4"), [*index[::-1], 99, 1]
    check(kind, "labeled_comprehension", x, labels, index, np.sum, int, -1)
    actual = kind.call(
        ndimage.labeled_comprehension, x, kind.wrap(labels), index, np.dot, float, np.nan, True
    )
    assert_matches(actual, scipy.ndimage.labeled_comprehension(x, labels, index, np.dot, float, np.nan, True))


def test_comprehension_gives_pixels_in_c_order():
    x, labels = np.array([list("abc"), list("def")]), [2.5, 0, 2.5]

    def joined(*selection):
        return ndimage.labeled_comprehension(x, *selection, "".join, object, None)

    assert joined(labels, [[0, 2.5], [7, 0]]).tolist() == [["be", "acdf"], [None, "be"]]
    assert (joined(labels, 0), joined(labels, None), joined(None, None)) == ("be", "acdf", "abcdef")
    assert joined(labels, []).shape == (0,)


@pytest.mark.parametrize("selection", [(None, 1), ([1, 2], [1.5]), ([1, 2, 3], 1)])
def test_bad_selections(selection):
    with pytest.raises(ValueError, match="labels"):
        ndimage.labeled_comprehension([1, 2], *selection, len, int, 0)


def markers_for(shape, seed, dtype="i4"):
    markers = np.zeros(shape, dtype)
    markers.flat[np.random.default_rng(seed).choice(markers.size, 6)] = [1, 2, 3, -1, 4, -2]
    return markers


@kinds.on(*kinds.LEAVES, "torch", "torch_cuda")
def test_watershed_on_every_kind(kind):
    x, markers = noise((12, 13), "u1"), markers_for((12, 13), 0)
    assert_matches(
        kind.call(ndimage.watershed_ift, x, kind.wrap(markers)), scipy.ndimage.watershed_ift(x, markers)
    )


@kinds.on("numpy")
@pytest.mark.parametrize("shape", [(90,), (31, 33), (40, 1), (7, 8, 9)])
@pytest.mark.parametrize("levels", [2, 12, 256, 65536])
def test_watershed_breaks_ties_as_scipy_does(kind, shape, levels):
    for seed in range(6):
        rng = np.random.default_rng(seed)
        x = rng.integers(0, levels, shape).astype("u1" if levels <= 256 else "u2")
        structure = rng.random((3,) * len(shape)) < 0.8 if seed % 2 else None
        check(kind, "watershed_ift", x, markers_for(shape, seed), structure)


def test_watershed_takes_any_layout_and_wide_markers():
    x, markers = noise((9, 11), "u2"), markers_for((9, 11), 1, "i8")
    expected = scipy.ndimage.watershed_ift(x, markers) << 40
    assert_matches(ndimage.watershed_ift(np.asfortranarray(x), np.asfortranarray(markers << 40)), expected)
