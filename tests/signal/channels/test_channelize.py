import numpy as np
import pytest
import scipy.signal

from tests import emulator, kinds
from tests.cuda.compiling import assert_compiles
from tests.oracle import assert_same, noise
from whitecap import signal
from whitecap._backends.cpu import fft_tuning
from whitecap._backends.cuda import channelize, runtime
from whitecap._core.channels import Channels
from whitecap._ops.channelize import channelize as primitive

from .formula import channels_by_formula


def check(kind, x, h, width):
    assert_same(kind.call(signal.channelize_poly, x, h, width), channels_by_formula(x, h, width))


def test_cusignals_example():
    expected = [[20, 60], [-2 + 2j, -10 - 6j], [0, -8], [-2 - 2j, -10 + 6j]]
    assert_same(signal.channelize_poly(np.arange(1, 9), [1, 2, 3, 4], 4), np.array(expected))


def test_a_tone_lands_in_its_own_channel():
    tone = np.exp(2j * np.pi * -3 / 16 * np.arange(4096))
    levels = np.abs(signal.channelize_poly(tone, scipy.signal.firwin(256, 1 / 16), 16)[:, 16:])
    np.testing.assert_allclose(levels[-3], 1)
    assert np.delete(levels, -3, axis=0).max() < 1e-3


@pytest.mark.parametrize("shape", [(0,), (63,), (64,), (5000,), (2, 3, 2200), (0, 200)])
def test_batches_and_leftover_samples(kind, shape):
    check(kind, noise(shape, "c8"), noise(1024, "f4"), 64)


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize(
    ("width", "taps", "dtype", "tap_dtype"),
    [
        (8, 65, "c8", "f4"),  # the last tap is alone in its row
        (3, 121, "i2", "f4"),  # more than 32 taps a branch
        (100, 70, "f4", "c8"),  # fewer taps than channels
        (1024, 2100, "c8", "f4"),
        (37, 400, "c16", "c16"),  # no tile has this size
        (1, 5, "f8", "f8"),
    ],
)
def test_no_tap_is_dropped(kind, width, taps, dtype, tap_dtype):
    check(kind, noise((2, 20_011), dtype), noise(taps, tap_dtype), width)


@pytest.mark.parametrize("real", ["f4", "f8"])
def test_any_sizes_on_the_cpu(real, monkeypatch):
    monkeypatch.setattr(fft_tuning, "BATCH_BYTES", 1)
    monkeypatch.setattr(fft_tuning, "MULTIPLIES_PER_POINT", 10**6)
    rng = np.random.default_rng(1)
    for width in (*range(1, 36), 48, 250):
        dtype, tap_dtype = rng.choice([real, np.result_type(real, "c8").str], 2)
        x, h = noise((2, rng.integers(1, 400 * width)), dtype), noise(rng.integers(1, 20 * width), tap_dtype)
        assert_same(signal.channelize_poly(x, h, width), channels_by_formula(x, h, width))


@kinds.on(*kinds.LEAVES)
def test_any_layout(kind):
    x, h = noise((3, 6000), "c8"), noise(2048, "f4")[::-2]
    unaligned = np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)
    for view in (x[:, ::2], x[::-1, ::-1], x[:, 1:], np.asfortranarray(x), x.astype(">c8"), unaligned):
        check(kind, view, h, 64)


@kinds.on(*kinds.LEAVES)
def test_a_nan_spoils_only_the_rows_over_it(kind):
    x = noise(2000, "c8")
    x[803] = np.nan
    spoiled = np.isnan(kind.call(signal.channelize_poly, x, noise(65, "f4"), 8))
    assert np.flatnonzero(spoiled.any(axis=0)).tolist() == list(range(100, 109))


@kinds.on("numpy", "cupy")
def test_indices_past_32_bits(kind):
    """Only the last rows are computed, and only their pages are ever touched."""
    if kind.name == "cupy":
        kinds.need_gpu_memory(5)
    tail, h, length = noise(64 * 40, "i1"), noise(1024, "f4"), 2**32 + 64 * 20
    x = kind.wrap(tail)
    x = np.zeros_like(x, shape=length) if kind.name == "cupy" else np.zeros(length, np.int8)
    x[-len(tail) :] = kind.wrap(tail)
    actual = primitive(x, h, Channels(64, length - len(tail), 40, len(h), np.dtype("c8")))
    assert_same(kind.unwrap(actual), channels_by_formula(tail, h, 64))


@kinds.on("torch", "torch_cuda")
@pytest.mark.parametrize(("dtype", "tap_dtype"), [("c16", "f8"), ("f8", "c16")])
def test_gradients(kind, dtype, tap_dtype):
    import torch

    operands = [kind.wrap(each).requires_grad_() for each in (noise((2, 14), dtype), noise(7, tap_dtype))]
    assert torch.autograd.gradcheck(lambda x, h: signal.channelize_poly(x, h, 3), operands)
    assert torch.autograd.gradgradcheck(
        lambda x, h: signal.channelize_poly(x, h, 3), operands, fast_mode=True
    )


def test_dask_chunks_of_any_size_stay_apart():
    array = pytest.importorskip("dask.array")
    x, h = noise((2, 1000), "c8"), noise(65, "f4")
    lazy = signal.channelize_poly(array.from_array(x, (1, (3, 0, 1, 400, 9, 585, 2))), h, 8)
    assert lazy.chunks == ((1, 1), (8,), (50, 1, 73, 1))
    assert_same(lazy.compute(scheduler="sync"), channels_by_formula(x, h, 8))


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        (([1.0], [1.0], 0), ValueError, "n_chans must be from 1"),
        (([1.0], [1.0], 2.5), ValueError, "n_chans must be a whole number"),
        (([1.0], [], 2), ValueError, "h is empty"),
        (([1.0], [[1.0]], 2), ValueError, "h must be a 1-D"),
        ((1.0, [1.0], 2), ValueError, "single number"),
        ((["a"], [1.0], 2), TypeError, "x must hold numbers"),
    ],
)
def test_bad_arguments(arguments, error, cause):
    with pytest.raises(error, match=cause):
        signal.channelize_poly(*arguments)


@kinds.on("emulated")
def test_kernels_compile(kind, monkeypatch):
    launched = set()
    monkeypatch.setattr(runtime, "launch", lambda plan, job: launched.add(plan.instance))
    for width, dtype in ((64, "c8"), (1, "f2")):
        signal.channelize_poly(kind.wrap(noise(64, dtype)), noise(16 * width, "f4"), width)
    assert_compiles(launched, "channelize.cu")


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_tiles_fit_the_smallest_gpu(dtype):
    for width in (width for width in range(2, 130) if pow(2 * 3 * 5 * 7, 8, width) == 0):
        tile = channelize._tile(width, 8, np.dtype(dtype), emulator.LIMITS)
        assert tile.shared_bytes <= emulator.LIMITS.shared_bytes
        assert tile.fft.threads % 32 == 0
        assert tile.pitch >= tile.fft.pitch
