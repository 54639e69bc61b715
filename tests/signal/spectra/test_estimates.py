import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import signal

from .checks import check, results_of

leaves = kinds.on(*kinds.LEAVES)


@pytest.mark.parametrize("name", ["periodogram", "welch", "spectrogram"])
def test_defaults_on_every_kind(kind, name):
    check(kind, name, noise((2, 1500), "f4"), fs=48.0)


@pytest.mark.parametrize("name", ["csd", "coherence"])
def test_pairs_on_every_kind(kind, name):
    check(kind, name, noise((2, 1500), "f4"), noise((2, 1500), "f4", 1))


@leaves
@pytest.mark.parametrize(
    ("dtype", "size"),
    [
        ("f4", 16),
        ("f4", 400),
        ("f4", 8192),
        ("f4", 315),
        ("c8", 1024),
        ("c8", 1000),
        ("c16", 143),
        ("i2", 512),
    ],
)
def test_fused_sizes(kind, any_size_fused, dtype, size):
    x = noise((3, 5 * size + 7), dtype) + 3
    for options in (
        {"nperseg": size},
        {"nperseg": size, "detrend": "linear", "noverlap": size // 3 | 1},
        {"nperseg": size - 5, "nfft": size, "detrend": "linear", "window": "boxcar"},
        {"nperseg": size // 2, "nfft": size, "detrend": False, "noverlap": -3, "scaling": "spectrum"},
    ):
        check(kind, "welch", x, return_onesided=x.dtype.kind != "c", **options)
    check(kind, "welch", x[0, : size + 1], nperseg=size, return_onesided=x.dtype.kind != "c")


@leaves
@pytest.mark.parametrize("mode", ["psd", "complex", "magnitude"])
@pytest.mark.parametrize(("dtype", "one_sided"), [("f4", True), ("f8", False)])
def test_spectrogram_modes(kind, mode, dtype, one_sided):
    for shape in (64, 20011, (5, 700)):
        check(kind, "spectrogram", noise(shape, dtype), nperseg=64, mode=mode, return_onesided=one_sided)


@pytest.mark.parametrize("mode", ["angle", "phase"])
def test_angles(kind, mode):
    x = noise((300, 2), "c16")
    options = {"nperseg": 21, "mode": mode, "axis": 0, "detrend": False, "return_onesided": False}
    actual = results_of(kind, "spectrogram", x, **options)[2]
    np.testing.assert_allclose(actual, scipy.signal.spectrogram(x, **options)[2], atol=1e-11)


@leaves
@pytest.mark.parametrize("dtype", ["f4", "c16"])
@pytest.mark.parametrize("shape", [(9000,), (2, 4100), (23, 500)])
def test_in_batches(kind, small_batches, dtype, shape):
    x, y = noise(shape, dtype) + 2, noise(shape, dtype, 1)
    for options in ({"nperseg": 211, "detrend": "linear"}, {"nperseg": 50, "nfft": 58, "window": "boxcar"}):
        options["return_onesided"] = dtype == "f4"
        check(kind, "welch", x, **options)
        check(kind, "csd", x, y, **options)
        check(kind, "spectrogram", x, **options)
        check(kind, "spectrogram", x, mode="complex", **options)


@leaves
@pytest.mark.parametrize("size", [256, 37])
def test_layouts(kind, size):
    x = noise((3, 1300, 9), "f4")
    check(kind, "welch", x, nperseg=size, axis=1)
    check(kind, "spectrogram", x[::-1, ::-2, 1:], nperseg=size, axis=-2)
    check(kind, "welch", x.reshape(-1)[1::3], nperseg=size)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), "f4", offset=1)
    check(kind, "welch", unaligned, nperseg=size)
    check(kind, "welch", x[0].T.astype(">f4"), nperseg=size)


@leaves
@pytest.mark.parametrize("dtype", ["?", "u1", "i4", "f2"])
def test_dtypes(kind, dtype):
    x = noise(500, dtype)
    actual = results_of(kind, "welch", x, nperseg=30)[1]
    assert_same(actual, scipy.signal.welch(x.astype(np.result_type(x, "f4")), nperseg=30)[1])


@leaves
@pytest.mark.parametrize("size", [256, 37])
def test_csd_pads_and_broadcasts(kind, size):
    x, y = noise((2, 1, 1500), "f4"), noise((3, 1100), "f4", 1)
    actual = results_of(kind, "csd", x, y, nperseg=size)[1]
    padded = np.broadcast_arrays(x, np.pad(y, ((0, 0), (0, 400))))
    assert_same(actual, scipy.signal.csd(*padded, nperseg=size)[1])


def test_csd_of_real_and_complex(kind):
    check(kind, "csd", noise(900), noise(900, "c16", 1), nperseg=64, return_onesided=False)


@pytest.mark.parametrize("length", [330, 360])
def test_median(kind, length):
    x, y = noise((2, length)), noise((2, length), seed=1)
    check(kind, "welch", x, nperseg=60, average="median")
    check(kind, "csd", x, y, nperseg=60, average="median")


def test_window_as_an_array_of_the_same_kind(kind):
    x, window = noise(1000, "f4"), scipy.signal.get_window("hamming", 256)
    expected = scipy.signal.welch(x, window=window)[1]
    for given in (list(window), kind.wrap(window)):
        assert_same(results_of(kind, "welch", x, window=given)[1], expected)


def test_complex_window(kind):
    x, window = noise(400, "c16"), noise(30, "c16", 1)
    actual = results_of(
        kind, "spectrogram", x, window=window, detrend=False, return_onesided=False, noverlap=0
    )[2]
    expected = np.abs(np.fft.fft(x[:390].reshape(-1, 30) * window)) ** 2 / np.sum(np.abs(window) ** 2)
    assert_same(actual, expected.T)


def test_welch_with_a_complex_window(kind):
    check(kind, "welch", noise(400, "c16"), window=noise(30, "c16", 1), return_onesided=False)


def test_detrend_as_a_function(kind):
    x = noise((2, 300)) + 5
    for name in ("welch", "spectrogram"):
        check(kind, name, x, nperseg=60, detrend=lambda segment: segment - segment[..., :1])
    check(kind, "csd", x, x[::-1].copy(), nperseg=60, detrend=lambda segment: segment - segment[..., :1])


@leaves
@pytest.mark.parametrize("nfft", [None, 900, 4000])
def test_periodogram_cuts_and_pads(kind, nfft):
    check(kind, "periodogram", noise((2, 2503)) + 1, nfft=nfft, detrend="linear")


@leaves
def test_a_segment_knows_nothing_of_its_neighbours(kind):
    x = noise(64 * 8, "f4")
    x[64:128] *= 1e12
    x[200], x[256:320] = np.nan, 0
    actual = results_of(kind, "spectrogram", x, nperseg=64, noverlap=0, detrend=False)[2]
    expected = scipy.signal.spectrogram(x, nperseg=64, noverlap=0, detrend=False)[2]
    for segment in range(8):
        assert_same(actual[:, segment], expected[:, segment])


def test_empty(kind):
    for result in results_of(kind, "welch", np.zeros((3, 0))):
        assert result.shape == (3, 0)
    assert results_of(kind, "csd", np.zeros((3, 0)), np.zeros((3, 5)))[1].shape == (3, 0)


@kinds.on("torch", "torch_cuda")
def test_gradient(kind):
    import torch

    x = kind.wrap(noise(50)).requires_grad_()
    assert torch.autograd.gradcheck(
        lambda x: signal.welch(x, nperseg=16, detrend="linear")[1], x, nondet_tol=1e-12
    )


def test_a_short_signal_warns_at_the_caller():
    for function in (signal.welch, signal.spectrogram):
        with pytest.warns(UserWarning, match="nperseg=256") as caught:
            function(noise(20))
        assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"nperseg": 0}, "nperseg"),
        ({"noverlap": 256}, "noverlap"),
        ({"nfft": 255}, "nfft"),
        ({"scaling": "psd"}, "scaling"),
        ({"detrend": "cubic"}, "detrend"),
        ({"fs": 0}, "fs"),
        ({"window": np.ones((2, 2))}, "1-D"),
        ({"window": np.ones(301)}, "only 300"),
        ({"window": np.ones(8), "nperseg": 9}, "nperseg"),
    ],
)
@pytest.mark.parametrize("function", [signal.welch, signal.spectrogram])
def test_errors_name_the_cause(function, options, cause):
    with pytest.raises(ValueError, match=cause):
        function(noise(300), **options)


@leaves
def test_a_caller_may_change_the_frequencies_and_times_it_was_given(kind):
    x = noise(1500, "f4")
    for coordinates in signal.spectrogram(kind.wrap(x), 48.0)[:2]:
        coordinates *= 0
    check(kind, "spectrogram", x, fs=48.0)
