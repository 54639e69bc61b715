import math

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_array_equal

from tests import emulator, kinds
from tests.cuda.compiling import assert_compiles
from tests.ndimage.comparing import assert_matches
from tests.oracle import noise
from whitecap import ndimage
from whitecap._backends.cpu import pool
from whitecap._backends.cuda import tally_tuning

from .checking import EAGER, ORDERS, POINTS, SUMS, check, labelled, measured

leaves, eager = kinds.on(*kinds.LEAVES), kinds.on(*EAGER)
ALL = SUMS + POINTS + ORDERS


def weights(shape, dtype="f8"):
    """Positive, so that no centre of mass is ill-conditioned, and without ties."""
    size = math.prod(shape)
    return (1 + np.random.default_rng(1).permutation(size).reshape(shape) / size).astype(dtype)


@eager
@pytest.mark.parametrize("name", ALL)
def test_every_form_of_index(kind, name):
    labels, index = labelled((37, 45))
    x = weights(labels.shape)
    check(kind, name, x)
    for chosen in (None, 3, np.int8(0), index, [5, 2, 5, 0], range(2, 5)):
        check(kind, name, x, labels, chosen)
    assert_matches(
        measured(kind, name, x, labels, kind.wrap(index[::-1].copy())),
        measured(kind, name, x, labels, index)[::-1],
    )


@leaves
@pytest.mark.parametrize("shape", [(1,), (1001,), (300, 1), (21, 131), (9, 50, 3), (3, 4, 1, 5, 6)])
def test_coordinates_in_any_rank_and_width(kind, shape):
    labels = noise(shape, "u1") % 3
    labels.flat[0] = 1
    for name in POINTS:
        check(kind, name, weights(shape), labels, np.unique(labels))


@leaves
@pytest.mark.parametrize(("dtype", "label_dtype"), [("f4", "i4"), ("u1", "u2")])
def test_large_images_have_kernels_of_their_own_types(kind, dtype, label_dtype):
    labels, index = labelled((259, 257))
    assert labels.size >= tally_tuning.LEAST_TYPED_PIXELS
    x = weights(labels.shape, dtype) if dtype == "f4" else noise(labels.shape, dtype)
    for name in ["mean", "center_of_mass", "maximum"]:
        check(kind, name, x, labels.astype(label_dtype), np.append(index, 0))
    check(
        kind, "mean", x.ravel()[1:], labels.astype(label_dtype).ravel()[1:], index
    )  # not aligned for vectors


@pytest.mark.parametrize("name", ALL)
def test_threads_share_a_label(name, monkeypatch):
    monkeypatch.setattr(pool, "threads_for", lambda multiplies: 3)
    labels = noise((40, 31), "u1") % 4
    check(kinds.kind_named("numpy", monkeypatch), name, weights(labels.shape), labels, [3, 1, 0])


@leaves
@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4"])
def test_every_dtype_gives_scipys_dtype(kind, dtype):
    labels, index = labelled((20, 21))
    x = noise(labels.shape, dtype)
    for name in ["sum_labels", "mean", *ORDERS]:
        check(kind, name, x, labels, index)
    for name in ["sum_labels", *ORDERS]:
        check(kind, name, x, labels)


@eager
def test_half_precision_and_complex_input(kind):
    labels, index = labelled((20, 21))
    for name in ["sum_labels", "maximum", "median"]:
        check(kind, name, noise(labels.shape, "f2"), labels.astype("f2"), 2)
    for name in SUMS:
        check(kind, name, noise(labels.shape, "c16"), labels)
    with pytest.raises(TypeError, match="must be real"):
        measured(kind, "minimum", noise(labels.shape, "c8"), labels, index)


@leaves
@pytest.mark.parametrize(
    "names",
    [
        np.array([-3, 0, 7, -(2**63), 2**63 - 1]),
        np.array([2**64 - 1, 2**63, 5, 2**40, 0], "u8"),
        np.array([2**64 - 1, 2**64 - 3, 2**64 - 4, 2**64 - 5, 2**64 - 9], "u8"),
        np.array([-128, 127, 0, 1, -1], "i1"),
        np.array([0.5, -2.25, 1e30, 0.0, np.inf], "f4"),
    ],
    ids=["signed", "sparse", "huge", "bytes", "floating"],
)
def test_labels_far_from_counting_numbers(kind, names):
    plain, x = noise((12, 13), "u1") % 5, weights((12, 13))
    assert_matches(measured(kind, "sum", x, names[plain], names), scipy.ndimage.sum(x, plain, range(5)))
    check(kind, "sum", x, names[plain])


@leaves
def test_an_entry_that_no_label_can_equal_matches_none(kind):
    x = np.array([1.0, 2.0, 4.0])
    for labels, index, expected in [
        (np.array([255, 1, 0], "u1"), [-1, 257, 255], [0, 0, 1]),
        (np.array([2**64 - 1, 1, 0], "u8"), [-1, 1], [0, 2]),
        (np.array([-1, 1, 0]), np.array([2**64 - 1, 1], "u8"), [0, 2]),
        (np.array([2, 1, 0]), [1.5, 1.0, np.nan, 1e30, -0.0], [0, 2, 0, 0, 4]),
        (np.array([np.nan, 1, -0.0]), [np.nan, 0, 1], [0, 4, 2]),
        (np.array([0.1, 1, 0], "f4"), [0.1, 1], [0, 2]),
        (np.array([0.1, 1, 0], "f4"), 0.1, 1),
        (np.array([True, False, True]), [2, 1], [0, 5]),
        (np.array([np.nan, 1, -1]), None, 2),
    ]:
        assert_array_equal(measured(kind, "sum", x, labels, index), expected)


@eager
def test_absent_labels(kind):
    x, labels, index = weights((4, 5)), np.ones((4, 5), int), [9, 1, -2]
    for name in [*SUMS, *POINTS, "minimum", "maximum"]:
        check(kind, name, x, labels, index)
    assert_array_equal(measured(kind, "median", x, labels, index), [np.nan, np.median(x), np.nan])
    assert np.isnan(measured(kind, "median", x, labels, 9))
    with pytest.raises(ValueError, match="no pixel is selected"):
        measured(kind, "maximum", x, labels, 9)


@eager
def test_empty_and_many_dimensional_indices(kind):
    labels, _ = labelled((20, 21))
    x = weights(labels.shape)
    for name in ["mean", "minimum", "median", "maximum_position"]:
        check(kind, name, x, labels, [[1, 2, 3], [3, 0, 1]])
    assert measured(kind, "mean", x, labels, []).shape == (0,)
    assert len(measured(kind, "center_of_mass", x, labels, [])) == 0


@eager
def test_empty_and_0d_images(kind):
    empty = np.zeros((0, 3))
    assert_array_equal(measured(kind, "sum", empty, empty.astype(int), [1, 2]), [0, 0])
    assert_array_equal(measured(kind, "minimum_position", empty, empty.astype(int), [1]), [[0, 0]])
    assert np.isnan(measured(kind, "median", empty))
    for name in ["mean", "median", "minimum"]:
        check(kind, name, np.array(2.5))
    assert ndimage.center_of_mass(kind.wrap(np.array(2.5))) == ()


@eager
def test_broadcast_labels_and_odd_layouts(kind):
    x = weights((14, 18))
    for labels in (np.arange(18) % 4, np.arange(14)[:, None] % 3):
        check(kind, "center_of_mass", x, labels, [1, 2])
    labels, index = labelled((18, 7))
    check(kind, "center_of_mass", x[::2].T, labels.astype(">i2"), index)
    with pytest.raises(ValueError, match="do not broadcast"):
        measured(kind, "sum", x, labels)


@leaves
def test_more_labels_than_the_cache_holds(kind):
    labels = np.random.default_rng(0).permutation(3000).reshape(30, 100) // 3 * 7
    for name in ["mean", "median", "minimum_position"]:
        check(kind, name, weights(labels.shape), labels, np.unique(labels))


@leaves
def test_variance_beside_a_huge_mean(kind):
    labels, index = labelled((30, 30))
    small = noise(labels.shape, "i2") / 64
    actual = measured(kind, "variance", small + 2.0**30, labels, index)
    np.testing.assert_allclose(actual, scipy.ndimage.variance(small, labels, index), rtol=1e-11)


@leaves
def test_integer_sums_are_exact(kind):
    x, labels = (
        np.array([2**62, 1, -(2**62), 2**62, 2**62, 2**62, -1, -(2**31)]),
        np.array([1, 1, 1, 2, 2, 2, 3, 3]),
    )
    assert_array_equal(measured(kind, "sum", x, labels, [1, 2, 3]), [1, 3 * 2.0**62, -1 - 2**31])
    assert measured(kind, "sum", x[:2]) == 2**62 + 1
    assert measured(kind, "mean", np.full(4, 2**64 - 2**11, "u8")) == 2.0**64 - 2**11


@leaves
@pytest.mark.parametrize("dtype", ["u1", "f4", "i8", "f8"])
def test_the_first_of_tied_pixels_wins(kind, dtype):
    x = np.array([[3, 0, 5, 0], [5, 0, 3, 5]], dtype)
    x[1, 1] = -x[1, 1]  # for floats, a zero that is no less
    for labels, index in [(None, None), (np.ones(4, int), [1])]:
        found = measured(kind, "extrema", x, labels, index)
        assert [each.ravel().tolist() for each in found] == [[0], [5], [0, 1], [0, 2]]


@leaves
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_nan_stays_in_its_label(kind, dtype):
    x = np.array([np.nan, 2, 1, 3, np.nan, np.nan, -np.inf, 4, 5, np.nan, 6], dtype)
    labels = np.array([1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 4])
    for name in ["sum_labels", *ORDERS]:
        for index in ([1, 2, 3, 4], 1, 3, 4):
            check(kind, name, x, labels, index)
    assert_array_equal(measured(kind, "minimum_position", x, labels, 4), [9])
    assert_array_equal(measured(kind, "minimum_position", x, labels, [4, 2, 1]), [[8], [4], [2]])


@leaves
@pytest.mark.parametrize("free_counts", [0, 64, 2**19])
def test_medians_with_repeats_and_digits_of_any_width(kind, free_counts, monkeypatch):
    monkeypatch.setattr(tally_tuning, "FREE_DIGIT_COUNTS", free_counts)
    size = 60 + free_counts % 7  # plans are cached by shape
    check(kind, "median", noise(size, "i2") // 20, np.arange(size) % 4, range(4))


@leaves
def test_median_of_large_labels(kind):
    for size in (4000, 4002):
        check(kind, "median", noise(size, "f4"), np.arange(size) % 2, [0, 1])


@eager
def test_histogram_bins_are_numpys(kind):
    labels, index = labelled((30, 31))
    x = np.round(noise(labels.shape), 1)  # on the edges, to rounding
    x[labels == 2], x[0, 0] = 50, np.nan
    index = [*index, 1, 999]
    expected = scipy.ndimage.histogram(x, -1, 1.3, 23, labels, index)
    actual = ndimage.histogram(kind.wrap(x), -1, 1.3, 23, kind.wrap(labels), index)
    if kind.name == "numpy":
        assert (actual.dtype, actual.shape, actual[-1]) == (object, expected.shape, None)
    else:
        actual = kind.unwrap(actual)
        assert not actual[-1].any()
    assert_matches(np.stack(actual[:-1]), np.stack(expected[:-1]))
    for arguments in [(0, 0, 3), (-2, 2, 3000, labels), (-2, 2, 1, labels, 1)]:
        assert_matches(kind.call(ndimage.histogram, x, *arguments), scipy.ndimage.histogram(x, *arguments))


@eager
def test_histogram_keeps_fractional_bounds(kind):
    x = np.array([0.1, 0.6, 0.9, 1.2])
    assert_array_equal(kind.call(ndimage.histogram, x, 0.5, 1.5, 2, np.ones(4, int), 1), [2, 1])


@pytest.mark.parametrize("arguments", [(1, 0, 2), (0, 1, 0), (0, np.inf, 2), (0, 1, 2, None, [1])])
def test_bad_histograms_are_refused(arguments):
    with pytest.raises(ValueError, match=r"must be|no labels"):
        ndimage.histogram(np.ones(3), *arguments)


@eager
def test_area(kind):
    labels, index = labelled((20, 21))
    x = noise(labels.shape)
    assert_matches(
        measured(kind, "area", x, labels, [*index, 99]), np.append(np.bincount(labels.ravel())[1:], 0)
    )
    assert measured(kind, "area", x, labels) == np.count_nonzero(labels)
    assert measured(kind, "area", x) == x.size


def test_kernels_compile(monkeypatch):
    kind, recorder = kinds.kind_named("emulated", monkeypatch), emulator.Emulator()
    recorder.install(monkeypatch)
    monkeypatch.setattr(emulator.runtime, "launch", lambda plan, job: recorder.launched.append(plan.instance))
    x = kind.wrap(np.ones((256, 256)))
    for function in (ndimage.variance, ndimage.center_of_mass, ndimage.extrema, ndimage.median):
        function(x, x, [2, 1])
    ndimage.histogram(x[:2], 0, 1, 2)
    ndimage.sum(x[:2].astype(int))
    assert_compiles(set(recorder.launched), "tally*.cu")


@kinds.on("cupy")
def test_two_billion_pixels(kind):
    import cupy

    x = cupy.zeros((2**15 + 1, 2**16), np.uint8)
    x[0, 1], x[-1, -2] = 1, 2
    last = (2**15, 2**16 - 2)
    assert ndimage.area(x, x, [0, 1, 2]).tolist() == [x.size - 2, 1, 1]
    assert ndimage.center_of_mass(x, x, [2, 1]).tolist() == [list(last), [0, 1]]
    assert tuple(map(int, ndimage.maximum_position(x))) == last
    assert ndimage.find_objects(x)[1] == tuple(slice(each, each + 1) for each in last)
