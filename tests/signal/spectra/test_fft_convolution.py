import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import signal

from .checks import check

leaves = kinds.on(*kinds.LEAVES)
MODES = ["full", "same", "valid"]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    "shapes", [((900,), (31,)), ((8,), (500,)), ((20, 17), (4, 5)), ((3, 1, 80), (1, 2, 7))]
)
def test_on_every_kind(kind, mode, shapes):
    x, h = noise(shapes[0]), noise(shapes[1], seed=1)
    check(kind, "fftconvolve", x, h, mode=mode)
    assert_same(kind.call(signal.oaconvolve, x, h, mode), scipy.signal.oaconvolve(x, h, mode))


@leaves
@pytest.mark.parametrize(
    ("dtype", "tap_dtype", "taps"),
    [("c8", "f4", 1025), ("f4", "f4", 1000), ("f4", "c8", 2), ("c16", "c16", 130), ("i2", "f8", 65)],
)
def test_blocks(kind, dtype, tap_dtype, taps):
    h = noise(taps, tap_dtype, 1)
    for length in (taps, 9216, 9217, 20011):
        check(kind, "oaconvolve", noise(length, dtype), h, mode="same")
    check(kind, "oaconvolve", noise(9000, dtype), h, mode="full")
    check(kind, "oaconvolve", noise(9000, dtype), h, mode="valid")


@leaves
@pytest.mark.parametrize("dtype", ["f4", "c16"])
@pytest.mark.parametrize("filters", [1, 5])
@pytest.mark.parametrize("length", [150, 5000])
def test_in_batches(kind, small_batches, dtype, filters, length):
    x, h = noise((5, length), dtype), noise((filters, 40), dtype, 1)
    check(kind, "fftconvolve", x, h, axes=1)
    check(kind, "fftconvolve", x.T, h.T, axes=0, mode="same")


@leaves
def test_filter_too_long_for_shared_memory(kind):
    check(kind, "oaconvolve", noise(250_000, "f4"), noise(13_000, "f4", 1), mode="same")


@leaves
def test_layouts(kind):
    x = noise((3, 700, 9), "f4")
    check(kind, "oaconvolve", x, noise((1, 20, 1), "f4", 1))
    check(kind, "oaconvolve", x[:, ::-2], noise((3, 20, 1), "f4", 1)[:, ::-1], axes=[-2], mode="valid")


@kinds.on("numpy")
def test_random_shapes_modes_and_axes(kind):
    rng = np.random.default_rng(0)
    for _ in range(400):
        ndim = rng.integers(1, 4)
        x, h = (rng.standard_normal(rng.integers(1, 5, ndim)) for _ in range(2))
        options = {"mode": rng.choice(MODES), "axes": [None, 0, -1][rng.integers(3)]}
        try:
            scipy.signal.fftconvolve(x, h, **options)
        except ValueError:
            with pytest.raises(ValueError, match=r"broadcast|valid"):
                signal.fftconvolve(x, h, **options)
        else:
            check(kind, "fftconvolve", x, h, **options)


@kinds.on("torch", "torch_cuda")
def test_gradient(kind):
    import torch

    x, h = (kind.wrap(noise(length)).requires_grad_() for length in (40, 5))
    assert torch.autograd.gradcheck(lambda x, h: signal.oaconvolve(x, h, "same"), (x, h), nondet_tol=1e-12)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mode": "all"}, "mode"),
        ({"axes": []}, "empty"),
        ({"axes": 1}, "dimensions"),
        ({"axes": [0, -1]}, "twice"),
    ],
)
def test_errors_name_the_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        signal.fftconvolve([1, 2], [3, 4], **options)


@leaves
def test_misaligned_inputs(kind):
    x = np.frombuffer(b"\0" + noise(600, "f4").tobytes(), "f4", offset=1)
    check(kind, "fftconvolve", x.reshape(20, 30), x[:12].reshape(3, 4))
    check(kind, "welch", x, nperseg=60, detrend=lambda segment: segment - segment[..., :1])


@kinds.on(*kinds.GPUS)
def test_real_inputs_that_start_between_complex_numbers(kind):
    x = noise((2, 9, 15), "f4")[1]
    check(kind, "fftconvolve", x, noise((3, 4), "f4", 1), mode="valid")
    check(kind, "hilbert", x)
