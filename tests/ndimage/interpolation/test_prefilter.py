import numpy as np
import pytest
import scipy.ndimage

from tests.ndimage.comparing import check
from tests.oracle import assert_same, noise
from whitecap import ndimage
from whitecap._core.splines import reaches

from .cases import MODES, on_arrays, on_leaves


@on_leaves
@pytest.mark.parametrize("order", [2, 3, 4, 5])
def test_every_mode(kind, order):
    for mode in MODES:
        check(kind, "spline_filter", noise((26, 29)), order, mode=mode)


@on_leaves
@pytest.mark.parametrize(("dtype", "order"), [("f4", 3), ("f8", 3), ("f4", 5)])
def test_tile_edges(kind, dtype, order):
    for shape, mode in [((97, 233), "mirror"), ((33, 465), "reflect"), ((2, 31, 232), "grid-wrap")]:
        check(kind, "spline_filter", noise(shape, dtype), order, dtype, mode)


@on_leaves
@pytest.mark.parametrize(
    "shape", [(23001,), (5, 700), (40, 300), (140, 35, 3), (3, 270, 21), (8300, 2), (3, 9000)]
)
def test_each_axis_of_any_layout(kind, shape):
    x = noise(shape, "f4")
    for axis in range(len(shape)):
        check(kind, "spline_filter1d", x, 3, axis, np.float32)
    check(kind, "spline_filter", x.T[::-1], 3, np.float32)


@on_leaves
@pytest.mark.parametrize("mode", ["mirror", "reflect", "grid-wrap"])
def test_short_axes_are_exact(kind, mode):
    """SciPy 1.17 is not, in reflect mode."""
    for length in (1, 2, 3, 7):
        x = noise((length, 2))
        coefficients = kind.call(ndimage.spline_filter, x, 5, mode=mode)
        assert_same(scipy.ndimage.shift(coefficients, 0, order=5, mode=mode, prefilter=False), x)


@on_leaves
@pytest.mark.parametrize("order", [3, 5])
def test_a_nan_spoils_only_its_reach(kind, order):
    x = noise((100, 300), "f4")
    x[50, 228] = x[0, 40] = 0
    expected, reach = scipy.ndimage.spline_filter(x, order, "f4"), reaches(order, x.dtype)[0]
    x[50, 228], x[0, 40] = np.nan, np.inf
    expected[50 - reach : 51 + reach, 228 - reach : 229 + reach] = np.nan
    expected[: reach + 1, 40 - reach : 41 + reach] = np.nan
    assert_same(kind.call(ndimage.spline_filter, x, order, "f4"), expected)


@on_arrays
def test_dtypes(kind):
    check(kind, "spline_filter", noise((130, 140), "u1"))
    check(kind, "spline_filter1d", noise((130, 140), "u1"))
    check(kind, "spline_filter", noise((9, 8), "i2"), output="i2")
    check(kind, "spline_filter", noise((9, 8), "?"))
    check(kind, "spline_filter", noise((9, 8), "c16"), output=np.complex128)
    check(kind, "spline_filter1d", noise((9, 8), "f4"), 1)
    check(kind, "spline_filter", noise((0, 8)))


@on_arrays
def test_whole_coefficients_are_not_cut_to_the_integer_below(kind):
    for value in (1, -7, 100):
        flat = np.full((4, 40), value, "i2")
        np.testing.assert_array_equal(kind.call(ndimage.spline_filter, flat, output="i2"), flat)


@on_arrays
def test_output_may_be_the_input(kind):
    x = noise((40, 300))
    both = kind.wrap(x.copy())
    assert ndimage.spline_filter(both, output=both) is both
    assert_same(kind.unwrap(both), scipy.ndimage.spline_filter(x))
