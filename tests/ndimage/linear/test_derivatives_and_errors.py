import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.ndimage.comparing import assert_matches, check
from tests.oracle import noise
from whitecap import ndimage

from .checks import EAGER, patchy


@kinds.on(*EAGER)
@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("dtype", ["u1", "i2", "u2", "i4", "f8", "c16"])
@pytest.mark.parametrize("name", ["gaussian_laplace", "gaussian_gradient_magnitude"])
def test_terms_add_up_in_the_dtype_of_the_result(kind, name, dtype):
    x = patchy((9, 10, 31), dtype)
    check(kind, name, x, 0.8, mode=["wrap", "nearest", "constant"], truncate=3)
    check(kind, name, x, 0.8, axes=(2, 0))


@kinds.on(*EAGER)
@pytest.mark.parametrize("dtype", ["u2", "f8"])
@pytest.mark.parametrize("name", ["generic_laplace", "generic_gradient_magnitude"])
def test_callbacks_get_arrays_of_the_callers_kind(kind, name, dtype):
    x, seen = patchy((12, 30), dtype), set()

    def derivative(image, axis, output, mode, cval, weights, package):
        seen.add(type(image))
        result = package.correlate1d(image, weights, axis, np.dtype(dtype), mode, cval)
        if not isinstance(output, np.dtype):
            seen.add(type(output))
            output[...] = result
        return result

    options = {"mode": ["wrap", "constant"], "cval": 2, "extra_arguments": ([1, -3, 2],)}
    actual = kind.call(getattr(ndimage, name), x, derivative, extra_keywords={"package": ndimage}, **options)
    assert seen == {type(kind.wrap(x))}
    theirs = {"package": scipy.ndimage}
    assert_matches(actual, getattr(scipy.ndimage, name)(x, derivative, extra_keywords=theirs, **options))


def test_a_read_only_term_is_not_squared_in_place():
    def slope(image, axis, output, mode, cval):
        if axis:
            return np.broadcast_to(2.0 * axis, image.shape)
        output[...] = 4

    assert (ndimage.generic_gradient_magnitude(np.zeros((3, 4, 5)), slope) == 6).all()


BAD_CALLS = [
    ("correlate", {"weights": np.ones(3)}, RuntimeError, "axes"),
    ("correlate", {"weights": np.ones((3, 3)), "mode": ["wrap"] * 2}, RuntimeError, "mode"),
    ("convolve", {"weights": np.ones((3, 3)), "origin": 2}, ValueError, "origin"),
    ("correlate1d", {"weights": []}, RuntimeError, "weights"),
    ("correlate1d", {"weights": [1], "axis": 2}, np.exceptions.AxisError, "axis"),
    ("correlate1d", {"weights": [1], "cval": 1j}, TypeError, "cval"),
    ("gaussian_filter", {"sigma": 1, "mode": ["wrap", "spiral"]}, RuntimeError, "spiral"),
    ("gaussian_filter", {"sigma": 1, "order": (0, -1)}, ValueError, "order"),
    ("gaussian_filter", {"sigma": (1, 1, 1)}, RuntimeError, "sigma"),
    ("gaussian_filter1d", {"sigma": 1, "radius": 1.5}, ValueError, "radius"),
    ("uniform_filter", {"origin": (0, 2)}, ValueError, "origin"),
    ("uniform_filter1d", {"size": 0}, RuntimeError, "size"),
    ("laplace", {"mode": ["wrap", "spiral"]}, RuntimeError, "spiral"),
]


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize(("name", "options", "error", "cause"), BAD_CALLS)
def test_a_bad_call_leaves_the_output_alone(kind, name, options, error, cause):
    output = kind.wrap(np.full((4, 5), 7.0))
    with pytest.raises(error, match=cause):
        getattr(ndimage, name)(kind.wrap(noise((4, 5))), output=output, **options)
    assert (kind.unwrap(output) == 7).all()
