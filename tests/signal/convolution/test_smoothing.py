"""`sepfir2d`, `savgol_filter` and `wiener`."""

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import signal

from .checks import check, in_memory


@pytest.mark.parametrize("dtype", ["f4", "u1", "i8", "c8"])
@pytest.mark.parametrize("lengths", [(3, 5), (11, 7)])
def test_sepfir2d(kind, dtype, lengths):
    row, column = (noise(n, "c8" if dtype == "c8" else "f4", seed=n) for n in lengths)
    check(kind, "sepfir2d", noise((24, 31), dtype), row, column)


@in_memory
def test_sepfir2d_mirrors_a_small_image_again_and_again(kind):
    x, h = noise((2, 3)), noise(9, seed=1)
    expected = scipy.ndimage.convolve1d(scipy.ndimage.convolve1d(x, h, 1), h, 0)
    assert_same(kind.call(signal.sepfir2d, x, kind.wrap(h), h), expected)


@pytest.mark.parametrize("mode", ["interp", "mirror", "nearest", "wrap", "constant"])
def test_savgol(kind, mode):
    x = noise((12, 20, 13))
    for axis, window, order, deriv in [
        (-1, 5, 2, 0),
        (0, 8, 3, 1),
        (1, 11, 3, 2),
        (1, 1, 0, 0),
        (2, 3, 1, 2),
    ]:
        arguments = window, order, deriv, 0.5, axis, mode, 1.5
        expected = scipy.signal.savgol_filter(x, *arguments)
        # SciPy fits the ends in powers of the index, which costs it some digits.
        np.testing.assert_allclose(
            kind.call(signal.savgol_filter, x, *arguments), expected, rtol=0, atol=1e-12
        )


@in_memory
@pytest.mark.parametrize("dtype", ["f4", "i2", "f2"])
def test_savgol_dtypes(kind, dtype):
    check(kind, "savgol_filter", noise(300, dtype), 5, 1)
    check(kind, "savgol_filter", noise(0, dtype), 5, 1, mode="wrap")


def test_savgol_keeps_a_nan_local_and_drops_an_imaginary_part():
    x = noise(30)
    with pytest.warns(np.exceptions.ComplexWarning):
        assert_same(signal.savgol_filter(x + 1j, 5, 2), signal.savgol_filter(x, 5, 2))
    x[0] = np.nan
    assert np.flatnonzero(np.isnan(signal.savgol_filter(x, 5, 2))).tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("shape", "size", "level"),
    [
        ((300,), None, None),
        ((20, 30), (4, 5), 0.7),
        ((20, 30), 9, None),
        ((8, 9, 10), 3, np.linspace(0, 1, 10)),
    ],
)
def test_wiener(kind, shape, size, level):
    check(kind, "wiener", noise(shape), size, level)


@in_memory
@pytest.mark.parametrize("size", [2, 3, (1, 61), (9, 9), (3, 401)])
def test_wiener_overwrites_only_its_own_arrays(kind, size):
    x, level = noise((12, 900)), np.array(0.8)
    given = kind.wrap(x.copy()), kind.wrap(level.copy())
    assert_same(kind.unwrap(signal.wiener(given[0], size, given[1])), scipy.signal.wiener(x, size, level))
    np.testing.assert_array_equal(kind.unwrap(given[0]), x)
    assert kind.unwrap(given[1]) == level


@in_memory
def test_wiener_dtypes(kind):
    x = noise((20, 30), "c16")
    np.testing.assert_allclose(kind.call(signal.wiener, x), scipy.signal.wiener(x), rtol=1e-11)
    pixels = noise((20, 30), "u1")  # SciPy squares them in their own type, which overflows
    assert_same(kind.call(signal.wiener, pixels), scipy.signal.wiener(pixels.astype(float)))
    assert kind.call(signal.wiener, np.ones((0, 3), "f4")).shape == (0, 3)


@kinds.on("torch", "torch_cuda")
@pytest.mark.parametrize(
    "function",
    [
        signal.wiener,
        lambda x: signal.savgol_filter(x, 5, 2),
        lambda x: signal.sepfir2d(x, [1, 2, 4], [3, 1, 1]),
    ],
)
def test_gradients(kind, function):
    import torch

    x = kind.wrap(noise((6, 7)))
    plain = function(x)
    assert_same(kind.unwrap(function(x.requires_grad_())), kind.unwrap(plain))
    assert torch.autograd.gradcheck(function, [x], fast_mode=True)


@pytest.mark.parametrize(
    ("name", "arguments", "error", "cause"),
    [
        ("sepfir2d", ([1], [1], [1]), ValueError, "2 dimensions"),
        ("sepfir2d", ([[1]], [1], [1, 2]), ValueError, "hcol must be 1-D and of odd length"),
        ("sepfir2d", ([[1]], [1j], [1]), TypeError, "hrow is complex"),
        ("savgol_filter", ([1, 2, 3], 3, 3), ValueError, "polyorder"),
        ("savgol_filter", ([1, 2, 3], 3, 1, -1), ValueError, "deriv"),
        ("savgol_filter", ([1, 2, 3], 5, 1), ValueError, "fits 5 samples"),
        ("savgol_filter", ([1, 2, 3], 3, 1, 0, 1, 1), IndexError, "axis"),
        ("savgol_filter", ([1, 2, 3], 3, 1, 0, 1, 0, "reflect"), ValueError, "mode is 'reflect'"),
        ("wiener", ([1, 2, 3], (3, 3)), ValueError, "mysize"),
        ("wiener", ([1, 2, 3], 0), ValueError, "mysize"),
        ("wiener", ([1, 2, 3], 3, [[1], [2]]), ValueError, "noise"),
    ],
)
def test_bad_arguments(name, arguments, error, cause):
    with pytest.raises(error, match=cause):
        getattr(signal, name)(*arguments)
