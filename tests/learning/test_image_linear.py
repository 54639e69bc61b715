import numpy as np
import pytest

from tests import kinds
from tests.learning.image_checks import FILTER_MODES, check_gradients, check_transposes, torch, tracked
from tests.oracle import noise
from whitecap import ndimage

pytestmark = kinds.on("torch", "torch_cuda")
every_mode = pytest.mark.parametrize("mode", FILTER_MODES)

SEPARABLE = {
    "gaussian": lambda x, **k: ndimage.gaussian_filter(x, (0.6, 0, 1.0), **k),
    "gaussian_derivatives": lambda x, **k: ndimage.gaussian_filter(x, 0.7, (1, 2), axes=(2, 0), **k),
    "wide_gaussian": lambda x, **k: ndimage.gaussian_filter1d(x, 4, axis=1, order=1, **k),
    "box": lambda x, **k: ndimage.uniform_filter(x, (4, 3, 2), origin=(1, 0, -1), **k),
    "wide_box": lambda x, **k: ndimage.uniform_filter1d(x, 23, axis=0, origin=-9, **k),
    "sobel": lambda x, **k: ndimage.sobel(x, 0, **k),
    "prewitt": lambda x, **k: ndimage.prewitt(x, **k),
    "laplace": ndimage.laplace,
    "gaussian_laplace": lambda x, **k: ndimage.gaussian_laplace(x, 0.8, axes=(0, 2), **k),
    "magnitude": lambda x, **k: ndimage.gaussian_gradient_magnitude(x, 0.8, **k),
    "generic_laplace": lambda x, **k: ndimage.generic_laplace(x, ndimage.sobel, **k),
    "generic_magnitude": lambda x, **k: ndimage.generic_gradient_magnitude(x, ndimage.sobel, **k),
    "correlate1d": lambda x, **k: ndimage.correlate1d(x, [1, -2, 0.5, 3], 0, origin=1, **k),
    "convolve1d": lambda x, **k: ndimage.convolve1d(x, [1, -2, 0.5, 3], origin=-2, **k),
}


@every_mode
@pytest.mark.parametrize("name", SEPARABLE)
def test_separable_filters(kind, name, mode):
    x = noise((5, 3, 4))
    check_gradients(kind, lambda x: SEPARABLE[name](x, mode=mode, cval=1.5), x, twice=True)


@pytest.mark.parametrize("name", SEPARABLE)
def test_separable_filters_of_complex_images(kind, name):
    mode = FILTER_MODES[list(SEPARABLE).index(name) % len(FILTER_MODES)]
    check_gradients(kind, lambda x: SEPARABLE[name](x, mode=mode, cval=1j), noise((5, 3, 4), "c16"))


@pytest.mark.parametrize("shape", [(1, 2, 6), (2, 1, 1)])
@pytest.mark.parametrize("name", ["gaussian", "box", "sobel", "laplace", "magnitude"])
def test_a_mode_for_each_axis(kind, name, shape):
    for modes in (["mirror", "wrap", "nearest"], ["constant", "mirror", "reflect"]):
        check_gradients(kind, lambda x, modes=modes: SEPARABLE[name](x, mode=modes), noise(shape))


@every_mode
@pytest.mark.parametrize("function", [ndimage.correlate, ndimage.convolve])
@pytest.mark.parametrize(
    ("shape", "taps", "options"),
    [
        ((5, 6), (2, 3), {"origin": (-1, 1)}),
        ((2, 3), (9, 8), {"origin": (3, -2)}),
        ((3, 1, 4), (3, 2, 3), {}),
        ((3, 2, 4), (2, 3), {"axes": (0, 2)}),
    ],
)
def test_stencils_and_their_weights(kind, function, mode, shape, taps, options):
    def filtered(x, weights):
        return function(x, weights, mode=mode, cval=1.5, **options)

    check_gradients(kind, filtered, noise(shape), noise(taps, seed=1), twice=True)


@pytest.mark.parametrize("mode", ["mirror", "constant"])
@pytest.mark.parametrize(
    ("dtype", "weight_dtype"), [("f8", "f8"), ("c16", "f8"), ("f8", "c16"), ("c16", "c16")]
)
@pytest.mark.parametrize("function", [ndimage.correlate1d, ndimage.convolve1d])
def test_weights_along_one_axis(kind, function, dtype, weight_dtype, mode):
    def filtered(x, weights):
        return function(x, weights, 0, mode=mode, cval=2j if dtype == "c16" else 2, origin=1)

    check_gradients(kind, filtered, noise((4, 2), dtype), noise(6, weight_dtype, seed=1), twice=True)


def test_weights_in_a_list(kind):
    check_gradients(kind, lambda x, w: ndimage.convolve1d(x, [w, 1, -w]), noise(6), noise(()))


@pytest.mark.parametrize("method", ["gaussian", "mean", "median"])
def test_local_thresholds_and_their_offset(kind, method):
    check_gradients(kind, lambda x, c: ndimage.threshold_local(x, 3, method, c), noise((4, 5)), noise(()))
    check_gradients(kind, lambda x: ndimage.threshold_local(x, 3, method, 2, "nearest"), noise((4, 5)))


@every_mode
def test_transposes_at_full_size(kind, mode):
    x = noise((300, 517), "f4")
    check_transposes(kind, lambda x: ndimage.gaussian_filter(x, 3, mode=mode), x)
    check_transposes(kind, lambda x: ndimage.uniform_filter(x, (20, 7), mode=mode), x)
    check_transposes(kind, lambda x, w: ndimage.convolve(x, w, mode=mode), x, noise((5, 4), "f4"))
    check_transposes(kind, lambda x, w: ndimage.correlate1d(x, w, mode=mode), x, noise(45, "f4"))


def test_a_flat_region_has_no_gradient_of_magnitude(kind):
    (x,) = tracked(kind, np.zeros((4, 5)))
    for y in (
        ndimage.gaussian_gradient_magnitude(x, 1),
        ndimage.generic_gradient_magnitude(x, ndimage.sobel),
    ):
        assert not torch.autograd.grad(y.sum(), x)[0].any()


def test_output_dtypes_and_arrays(kind):
    (x,) = tracked(kind, noise((4, 5), "f4"))
    filled = kind.wrap(np.zeros((4, 5)))
    for output in (None, np.float64, np.complex128, filled):
        y = ndimage.gaussian_filter(x, 1, output=output)
        y += 1
        torch.testing.assert_close(torch.autograd.grad(y.real.sum(), x)[0], torch.ones_like(x))
    assert filled.requires_grad
    assert not ndimage.gaussian_filter(x, 1, output=np.int16).requires_grad
