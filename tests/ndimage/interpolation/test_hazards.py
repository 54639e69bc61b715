import ctypes

import numpy as np
import pytest
import scipy
import scipy.ndimage

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.ndimage.comparing import check
from tests.oracle import assert_same, noise
from whitecap import ndimage
from whitecap._backends.cuda.compiler import Instance

from .cases import MODES, on_arrays, on_leaves


def assert_gives(kind, expected, function, x, *args, **kwargs):
    actual = kind.call(function, np.array(x, float), *args, **kwargs)
    assert_same(actual, np.array(expected, float))


@on_arrays
def test_cases_that_other_libraries_get_wrong(kind):
    assert_gives(kind, np.ones(26), ndimage.zoom, np.ones(8), 26 / 8, order=1)
    assert_gives(kind, [0, 0, 6, 0, 0], ndimage.affine_transform, [0, 0, 6, 0, 0], [[1]])
    assert_gives(kind, [[0, 1], [2, 3]], ndimage.affine_transform, [[0, 1], [2, 3]], [1, 1], order=1)
    assert_gives(kind, np.ones(8), ndimage.affine_transform, np.ones(2), [[0.1]], 0.3, (8,), order=1)
    assert_gives(kind, [3], ndimage.map_coordinates, np.arange(8), [[-3]], order=1, mode="mirror")
    assert_gives(kind, [4, 1], ndimage.map_coordinates, [1, 2, 3, 4], [[-1, 0]], order=1, mode="grid-wrap")
    x = noise((6, 4))
    assert_gives(kind, x, ndimage.map_coordinates, x, kind.wrap(np.indices(x.shape)))


@on_leaves
def test_a_zero_on_the_diagonal_repeats_one_place(kind):
    assert_gives(kind, [2, 2, 2], ndimage.affine_transform, [1, 2, 4], [0], 1)


@on_leaves
def test_complex_zoom_honours_grid_mode(kind):
    x, options = noise(30, "c16"), {"mode": "mirror", "grid_mode": True}
    expected = scipy.ndimage.zoom(x.real, 2, **options) + 1j * scipy.ndimage.zoom(x.imag, 2, **options)
    assert_same(kind.call(ndimage.zoom, x, 2, **options), expected)


@on_leaves
def test_a_mask_survives_a_cubic_shift(kind):
    mask = noise((20, 20), "?")
    np.testing.assert_array_equal(
        kind.call(ndimage.shift, mask, (0, 1), mode="grid-wrap"), np.roll(mask, 1, 1)
    )


@on_leaves
@pytest.mark.parametrize("side", [9, 140])
@pytest.mark.parametrize("cval", [0.1, np.inf, np.nan])
def test_cval_survives_later_passes_exactly(kind, side, cval):
    moved = kind.call(ndimage.shift, noise((side, side), "f4"), (2.3, 1.7), cval=cval)
    np.testing.assert_array_equal(moved[:3], np.float32(cval))
    np.testing.assert_array_equal(moved[:, :2], np.float32(cval))
    assert np.isfinite(moved[3:, 2:]).all()


@on_leaves
@pytest.mark.parametrize("repeats", [1, 4000])
@pytest.mark.parametrize("mode", MODES)
def test_wild_coordinates(kind, mode, repeats):
    points = np.tile([[np.nan, np.inf, -np.inf, 1e300, -1e300]], repeats)
    expected = {"nearest": [np.nan, 4, 1, 4, 1], "grid-constant": [np.nan, 7, 7, 7, 7]}.get(mode, [7] * 5)
    options = {"order": 1, "mode": mode, "cval": 7}
    assert_gives(kind, np.tile(expected, repeats), ndimage.map_coordinates, [1, 2, 4], points, **options)


@on_leaves
def test_wide_integers_saturate_and_nan_becomes_zero(kind):
    x = np.array([1e30, -1e30, np.nan])
    assert kind.call(ndimage.shift, x, 0, "i8", order=0).tolist() == [2**63 - 1, -(2**63), 0]
    assert kind.call(ndimage.shift, x, 0, "u8", order=0).tolist() == [2**64 - 1, 0, 0]
    assert kind.call(ndimage.shift, x, 0, "i1", order=0).tolist() == [127, -128, 0]


@on_arrays
def test_matrices_may_be_on_the_device_and_output_may_be_the_input(kind):
    x, matrix, offset = noise((9, 8)), np.array([[0.9, 0.2], [-0.1, 1.1]]), np.array([0.5, -1])
    both = kind.wrap(x.copy())
    assert ndimage.affine_transform(both, kind.wrap(matrix), kind.wrap(offset), output=both, order=1) is both
    assert_same(kind.unwrap(both), scipy.ndimage.affine_transform(x, matrix, offset, order=1))


def low_level(function):
    arguments = ctypes.POINTER(ctypes.c_ssize_t), ctypes.POINTER(ctypes.c_double), *[ctypes.c_int] * 2
    prototype = ctypes.CFUNCTYPE(ctypes.c_int, *arguments, ctypes.c_void_p)
    return scipy.LowLevelCallable(prototype(function), ctypes.c_void_p(8))


@on_arrays
def test_mappings(kind):
    def in_c(index, point, length, rank, data):
        point[0], point[1] = index[0] / data + index[2], index[1] * length / rank
        return 1

    x = noise((9, 8))
    check(kind, "geometric_transform", x, low_level(in_c), (3, 4, 5))
    extras = {"extra_arguments": (0.5,), "extra_keywords": {"right": 2}}
    check(kind, "geometric_transform", x, lambda i, down, right: (i[1] + down, i[0] / right), **extras)


BAD_CALLS = [
    (RuntimeError, "order", lambda x, y: ndimage.shift(x, 1, y, order=6)),
    (RuntimeError, "order", lambda x, y: ndimage.spline_filter(x, 1, y)),
    (RuntimeError, "mode", lambda x, y: ndimage.shift(x, 1, y, mode="edge")),
    (RuntimeError, "shift has 3", lambda x, y: ndimage.shift(x, (1, 2, 3), y)),
    (RuntimeError, "shape", lambda x, y: ndimage.zoom(x, 2, y)),
    (ValueError, "negative", lambda x, y: ndimage.zoom(x, -1, y)),
    (TypeError, "cval", lambda x, y: ndimage.shift(x, 1, y, cval=1j)),
    (RuntimeError, "float16", lambda x, y: ndimage.shift(x.astype("f2"), 1, y)),
    (RuntimeError, "matrix", lambda x, y: ndimage.affine_transform(x, np.ones((3, 2)), output=y)),
    (ValueError, "homogeneous", lambda x, y: ndimage.affine_transform(x, np.ones((3, 3)), output=y)),
    (ValueError, "twice", lambda x, y: ndimage.rotate(x, 5, (0, -2), False, y)),
    (ValueError, "finite", lambda x, y: ndimage.rotate(x, np.nan, output=y)),
    (RuntimeError, "coordinates", lambda x, y: ndimage.map_coordinates(x, np.ones((3, 4, 4)), y)),
    (ValueError, "empty", lambda x, y: ndimage.map_coordinates(x[:0], np.ones((2, 4, 4)), y, mode="wrap")),
    (ValueError, "callable", lambda x, y: ndimage.geometric_transform(x, 3, output=y)),
    (TypeError, "2 numbers", lambda x, y: ndimage.geometric_transform(x, lambda i: (1,), output=y)),
    (RuntimeError, "failure", lambda x, y: ndimage.geometric_transform(x, low_level(lambda *_: 0), output=y)),
]


@pytest.mark.parametrize(("error", "cause", "call"), BAD_CALLS)
def test_a_bad_argument_is_named_and_leaves_the_output_alone(error, cause, call):
    output = np.full((4, 4), 5.0)
    with pytest.raises(error, match=cause):
        call(noise((4, 4)), output)
    assert (output == 5).all()


@kinds.on("cupy")
def test_two_billion_elements(kind):
    import cupy

    side, corner = 46400, noise((64, 64), "f4")
    x = cupy.zeros((side, side), "f4")
    x[-64:, -64:] = cupy.asarray(corner)
    coefficients = ndimage.spline_filter(x, output="f4")
    assert_same(coefficients[-32:, -32:].get(), scipy.ndimage.spline_filter(corner, output="f4")[32:, 32:])
    matrix, offset = [[0, 1], [1, 0]], (-0.25, -0.5)
    ndimage.affine_transform(coefficients, matrix, offset, output=x, prefilter=False)
    assert_same(x[-32:, -32:].get(), scipy.ndimage.affine_transform(corner, matrix, offset)[32:, 32:])
    ndimage.shift(coefficients, (0, 0.5), x, order=1)
    expected = scipy.ndimage.shift(coefficients[-9:, -9:].get(), (0, 0.5), order=1)
    assert_same(x[-8:, -8:].get(), expected[1:, 1:])


def test_kernels_compile():
    names = {
        "prefilter.cu": [
            "filter_lines<short, double, 20, 0, 32>",
            "filter_planes<float, float, 12, 0, IMAGE, 256, 4>",
        ],
        "sample_any.cu": ["sample_any<float, 4>", "sample_any<float, 4, true>"],
        "sample_tiles.cu": [
            "sample_tiles<float, float, float, 3, 2, 0, 1, 256, 4>",
            "sample_tiles<short, double, unsigned short, 1, 2, 1, -1, 256, 4, true>",
        ],
    }
    instances = [Instance(file, name) for file, each in names.items() for name in each]
    assert_compiles(instances, "prefilter.cu", "sample_*.cu")
