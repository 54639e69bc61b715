"""Every function takes the kinds that it only views, and returns them."""

import inspect
import pickle

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import whitecap as wc
from benchmarks.checking import arrays_in
from tests import every_function
from whitecap._interop.exchange.kinds import kind_of_class

from .libraries import HOST, load, sample

GIVEN_NO_ARRAY = ("ndimage.generate_binary_structure", "morlet", "morlet2", "ricker")
STEPPED_IN_PLACE = ("radar.KalmanFilter",)  # which a JAX array cannot be


@pytest.mark.parametrize("name", every_function.NAMES)
def test_every_function_on_jax_arrays(name):
    jax = load("jax")
    with jax.enable_x64(True):  # some of the calls do arithmetic of their own
        found = every_function.call(
            name, lambda x: wc.convert(x, "jax"), fixed=lambda x: wc.convert(x, "jax")
        )
    expected = every_function.call(name)
    every_function.assert_alike(found, expected)
    if name not in GIVEN_NO_ARRAY + STEPPED_IN_PLACE:
        large = [
            x for x, y in zip(arrays_in(found), arrays_in(expected), strict=True) if type(y) is np.ndarray
        ]
        assert all(isinstance(x, jax.Array) for x in large if x.dtype != object)


@pytest.mark.parametrize("name", [name for name in HOST if name not in ("memoryview", "dlpack")])
def test_kind_of_the_data_comes_back_whatever_that_of_the_taps(name):
    library = HOST[name]
    module, values = load(library.module), sample("float32", (4, 6)[: max(library.ranks)])
    x, taps = library.make(module, values), load("jax").numpy.asarray([1.0, 2.0])
    y = wc.signal.upfirdn(taps, x=x)
    assert type(y) is type(x)
    np.testing.assert_array_equal(library.read(module, y), scipy.signal.upfirdn([1, 2], values))


def test_convolution_commutes_and_designs_stay_on_the_host():
    jax = load("jax")
    assert isinstance(wc.signal.convolve([1.0, 2.0], jax.numpy.ones(9)), jax.Array)
    assert type(wc.signal.freqz(load("pyarrow").array([1.0, 2.0]))[1]) is np.ndarray


def test_stream_returns_the_kind_to_the_end():
    jax, block = load("jax"), wc.stream.Resampler(2, 1)
    parts = [block(jax.numpy.ones(50)), pickle.loads(pickle.dumps(block)).flush()]
    assert all(isinstance(part, jax.Array) for part in parts)
    assert sum(map(len, parts)) == 100


def test_image_keeps_its_mode_and_what_it_cannot_hold_is_numpys():
    pixels = sample("uint8", (4, 6, 3))
    image = load("PIL.Image").frombytes("HSV", (6, 4), pixels.tobytes())
    largest = wc.ndimage.maximum_filter(image, (3, 3, 1))
    assert (largest.mode, largest.tobytes()) == (
        "HSV",
        scipy.ndimage.maximum_filter(pixels, (3, 3, 1)).tobytes(),
    )
    assert type(wc.ndimage.maximum_filter(image, 1, output=float)) is np.ndarray


def test_bfloat16_is_computed_as_float32():
    jnp = load("jax").numpy
    y = wc.signal.upfirdn(np.float32([2]), jnp.asarray([1.5, -3], jnp.bfloat16))
    assert (y.dtype, y.tolist()) == (np.float32, [3, -6])


def test_output_is_filled_if_its_library_allows():
    x, ort = sample("float32"), load("onnxruntime")
    out = ort.OrtValue.ortvalue_from_numpy(np.zeros_like(x))
    assert wc.ndimage.laplace(x, out) is out
    np.testing.assert_array_equal(out.numpy(), scipy.ndimage.laplace(x))
    for frozen in (wc.convert(x, "jax"), wc.convert(x, "pil")):
        with pytest.raises(ValueError, match="output cannot be filled"):
            wc.ndimage.laplace(x, output=frozen)


def test_tracers_and_masked_arrays_are_refused():
    jax = load("jax")
    for transform in (jax.jit, jax.vmap, jax.grad):
        with pytest.raises(TypeError, match="tracer"):
            transform(lambda x: wc.signal.medfilt(x).sum())(jax.numpy.ones((2, 3)))
    for function in (wc.signal.medfilt, wc.ndimage.laplace, wc.signal.hilbert, wc.ndimage.label):
        with pytest.raises(TypeError, match="masked array"):
            function(np.ma.masked_array([1.0, 2.0, 3.0]))


def test_functions_keep_their_signatures_pickle_and_warn_at_the_caller():
    assert list(inspect.signature(wc.signal.upfirdn).parameters)[:2] == ["h", "x"]
    assert pickle.loads(pickle.dumps(wc.ndimage.label)) is wc.ndimage.label
    with pytest.warns(UserWarning, match="nperseg") as caught:
        wc.signal.welch(load("jax").numpy.ones(8))
    assert caught[0].filename == __file__


def test_cupy_and_torch_arrays_are_not_converted():
    assert kind_of_class(load("cupy").ndarray).is_native
    assert kind_of_class(load("torch").nn.Parameter).is_native
