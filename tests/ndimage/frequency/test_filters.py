import numpy as np
import pytest
import scipy.ndimage

from tests import emulator, kinds
from tests.cuda.compiling import assert_compiles
from tests.ndimage.comparing import assert_matches, check
from tests.oracle import noise
from whitecap import ndimage

NAMES = ["fourier_gaussian", "fourier_uniform", "fourier_ellipsoid", "fourier_shift"]
leaves, eager = kinds.on(*kinds.LEAVES), kinds.on(*kinds.LEAVES, "torch", "torch_cuda")


@leaves
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("shape", [(1,), (301,), (9, 130), (1, 8), (70, 3), (5, 6, 100), (7, 40, 3)])
def test_every_shape_and_real_axis(kind, name, shape):
    x, settings = noise(shape, "c16"), [2.5, 1.25, 3.0][: len(shape)]
    if name == "fourier_ellipsoid" and len(shape) == 3:  # SciPy's own formula cancels at small radii
        x = x.astype("c8")
    check(kind, name, x, settings)
    check(kind, name, x, 1.5, 2 * shape[0] - 1, 0)
    check(kind, name, x, settings, 2 * shape[-1])


@eager
@pytest.mark.parametrize("name", ["fourier_gaussian", "fourier_shift"])
@pytest.mark.parametrize("dtype", ["?", "i2", "f4", "f8", "c8", "c16"])
def test_dtypes_and_strides(kind, name, dtype):
    check(kind, name, noise((2, 3, 4, 10), dtype)[..., ::2].swapaxes(0, 2), 0.7)


@leaves
def test_sizes_of_zero_and_below(kind):
    for name in NAMES:
        check(kind, name, noise((6, 7), "c16"), [0, -2.0])
    check(kind, "fourier_ellipsoid", noise(7, "c16"), 0)


@leaves
def test_a_small_ball_passes_everything(kind):
    x = noise((4, 5, 6), "c8")
    assert_matches(kind.call(ndimage.fourier_ellipsoid, x, 1e-9), x)


@eager
def test_output(kind):
    x = noise((6, 7), "c8")
    wrapped = kind.wrap(x.copy())
    assert ndimage.fourier_shift(wrapped, 2.5, output=wrapped) is wrapped
    assert_matches(kind.unwrap(wrapped), scipy.ndimage.fourier_shift(x, 2.5))
    check(kind, "fourier_gaussian", x, 1, output=np.complex128)
    check(kind, "fourier_gaussian", x.real, 1, output=np.complex64)
    check(kind, "fourier_gaussian", noise((6, 7)), 1, output=np.float32)


@pytest.mark.parametrize(
    ("error", "arguments"),
    [
        (RuntimeError, {"output": np.float64}),
        (RuntimeError, {"output": np.zeros((3, 3), complex)}),
        (RuntimeError, {"sigma": [1, 2, 3]}),
        (ValueError, {"n": 0}),
        (np.exceptions.AxisError, {"axis": 2}),
    ],
)
def test_bad_arguments(error, arguments):
    with pytest.raises(error):
        ndimage.fourier_gaussian(np.ones((3, 4), complex), **{"sigma": 1} | arguments)


@kinds.on("torch")
@pytest.mark.parametrize("name", ["fourier_gaussian", "fourier_shift"])
def test_gradient(kind, name):
    import torch

    x = kind.wrap(noise((3, 4), "c16")).requires_grad_()
    assert torch.autograd.gradcheck(lambda x: getattr(ndimage, name)(x, 0.6), x)


def test_kernels_compile(monkeypatch):
    kind, recorder = kinds.kind_named("emulated", monkeypatch), emulator.Emulator()
    recorder.install(monkeypatch)
    for name in NAMES:
        getattr(ndimage, name)(kind.wrap(np.ones((2, 2), complex)), 1)
    ndimage.fourier_ellipsoid(kind.wrap(np.ones((2, 2, 2), "c8")), 1)
    assert_compiles(recorder.launched, "frequency_response.cu")


@kinds.on("cupy")
def test_two_billion_bins(kind):
    import cupy

    x = cupy.broadcast_to(cupy.ones((), np.float32), (2**15 + 1, 2**16))
    last_row = ndimage.fourier_gaussian(x, [0, 1.0])[-1].get()
    assert_matches(last_row, scipy.ndimage.fourier_gaussian(np.ones(2**16, np.float32), 1.0))
