import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.learning.signal_checks import check, check_single_precision, check_slopes, torch
from tests.oracle import assert_same, noise
from whitecap import signal, stream

pytestmark = kinds.on("torch", "torch_cuda")

X = noise((2, 30))


def window_of(length, dtype="f8"):
    return scipy.signal.get_window("hamming", length) + 0.01 * noise(length, dtype, seed=1)


@pytest.mark.parametrize("mode", ["psd", "complex", "magnitude", "angle", "phase"])
@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("f8", {"detrend": False, "noverlap": 5}),
        ("f8", {"nfft": 11, "scaling": "spectrum", "fs": 3}),
        ("c16", {"detrend": "linear", "return_onesided": False, "noverlap": -2}),
    ],
)
def test_spectrogram(kind, mode, dtype, options):
    def spectra(x, window):
        found = signal.spectrogram(x, window=window, axis=0, mode=mode, **options)[2]
        return found.sin() if mode in ("angle", "phase") else found  # a real bin may flip by a whole turn

    check(kind, spectra, noise((30, 2), dtype), window_of(8), twice=mode in ("psd", "complex"))


@pytest.mark.parametrize(
    ("window_dtype", "options"),
    [
        ("f8", {}),
        ("f8", {"average": "median", "nfft": 9}),
        ("f8", {"detrend": lambda segment: segment - segment[..., :1], "scaling": "spectrum"}),
        ("f8", {"return_onesided": False, "detrend": False}),
        ("c16", {"return_onesided": False}),
    ],
)
def test_averages(kind, window_dtype, options):
    window = window_of(8, window_dtype)
    check(kind, lambda x, window: signal.welch(x, window=window, **options)[1], X, window)
    check(
        kind, lambda x, y, window: signal.csd(x, y, window=window, **options)[1], X, noise(25, seed=2), window
    )


@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_coherence_and_periodogram(kind, dtype):
    y = noise((2, 30), dtype, seed=2)
    check(kind, lambda x, y, window: signal.coherence(x, y, window=window)[1], X, y, window_of(8), twice=True)
    check(kind, lambda y, window: signal.periodogram(y, window=window, nfft=33)[1], y, window_of(30))
    check(kind, lambda y: signal.periodogram(y, axis=0)[1], y.T)


@pytest.mark.parametrize("boundary", ["zeros", "even", "odd", "constant", None])
def test_stft(kind, boundary):
    check(kind, lambda x, w: signal.stft(x, 1, w, 8, boundary=boundary)[2], X, window_of(8), twice=True)


@pytest.mark.parametrize("scaling", ["spectrum", "psd"])
@pytest.mark.parametrize(("dtype", "count"), [("f8", 2), ("f8", 6), ("c16", 6)])
def test_stft_and_istft(kind, scaling, dtype, count):
    options, is_real = {"noverlap": 5, "nperseg": 8, "nfft": 10, "scaling": scaling, "fs": 3}, dtype == "f8"

    def forward(x, window):
        return signal.stft(x, window=window, return_onesided=is_real, **options)[2]

    def inverse(spectra, window):
        return signal.istft(spectra, window=window, input_onesided=is_real, **options)[1]

    check(kind, forward, noise(20, dtype), window_of(8, dtype))
    check(kind, inverse, noise((2, 6 if is_real else 10, count), "c16"), window_of(8, dtype), twice=True)


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("f8", {}),
        ("f8", {"fft_mode": "onesided2X", "scale_to": "psd", "mfft": 11}),
        ("c16", {"fft_mode": "centered", "scale_to": "magnitude", "phase_shift": 2}),
    ],
)
@pytest.mark.parametrize("given", ["window", "dual", "both"])
def test_short_time_fft(kind, dtype, options, given):
    def made(package, window, dual=None):
        if given == "dual":
            return package.ShortTimeFFT.from_dual(window, 3, 2.0, **options)
        return package.ShortTimeFFT(window, 3, 2.0, dual_win=dual, **options)

    def there_and_back(x, *windows, package=signal):
        transform = made(package, *windows)
        spectra = transform.stft_detrend(x, "linear", padding="odd")
        return transform.istft(spectra**2)

    arrays = [noise((2, 14), dtype), window_of(8, dtype)] + [window_of(8, dtype) ** 2] * (given == "both")
    tensors = [kind.wrap(each).requires_grad_() for each in arrays]
    assert_same(kind.unwrap(there_and_back(*tensors)), there_and_back(*arrays, package=scipy.signal))
    check(kind, there_and_back, *arrays)


def test_short_time_fft_follows_its_window(kind):
    window = kind.wrap(window_of(8)).requires_grad_()
    transform = signal.ShortTimeFFT(window, 3, 2.0, scale_to="psd")
    with torch.no_grad():
        window[2] = 3
    expected = scipy.signal.ShortTimeFFT(kind.unwrap(window), 3, 2.0, scale_to="psd").stft(X)
    assert_same(kind.unwrap(transform.stft(kind.wrap(X))), expected)


@pytest.mark.parametrize("block", [stream.Spectrogram, stream.Welch])
def test_across_stream_chunks(kind, block):
    def streamed(x, window):
        running = block(window=window, noverlap=3)
        return torch.cat([*map(running, x.split([4, 0, 17, 9], dim=1)), running.flush()], dim=-1)

    check(kind, streamed, X, window_of(8))


@pytest.mark.parametrize("count", [None, 7, 12])
def test_hilbert(kind, count):
    check(kind, lambda x: signal.hilbert(x, count, axis=0), noise((9, 2)), twice=True)


@pytest.mark.parametrize(("old", "new"), [(8, 12), (8, 5), (9, 6), (7, 7), (8, 1)])
@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_resample(kind, old, new, dtype):
    x = noise((old, 2), dtype)
    check(
        kind, lambda x, window: signal.resample(x, new, window=window), x, window_of(old, dtype), twice=True
    )


@pytest.mark.parametrize(
    ("function", "dtype"),
    [
        (lambda x: signal.resample(x, 9, domain="freq", window="hann"), "c16"),
        (signal.hilbert2, "f8"),
        (lambda x: signal.czt(x, 5, 0.9j, 1.1, axis=0), "c16"),
        (lambda x: signal.zoom_fft(x, 0.3), "f8"),
        (lambda x: signal.detrend(x, axis=0, bp=3), "c16"),
        (lambda x: signal.detrend(x, type="constant"), "f8"),
        (lambda x: signal.envelope(x, (1, 3), n_out=5), "f8"),
        (lambda x: signal.envelope(x, (-2, 3), axis=0), "c16"),
    ],
)
def test_whole_lines(kind, function, dtype):
    check(kind, function, noise((7, 8), dtype), twice=True)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, window: signal.spectrogram(x, window=window)[2],
        lambda x, window: signal.csd(x[0], x[1], window=window, detrend=False)[1],
        lambda x, window: signal.istft(signal.stft(x, window=window)[2] ** 2, window=window)[1],
    ],
    ids=["spectrogram", "csd", "istft"],
)
def test_at_full_size(kind, function):
    arrays = noise((2, 150_001)), window_of(256)
    check_slopes(kind, function, *arrays)
    check_single_precision(kind, function, *arrays, tolerance=1e-4)


def test_many_analytic_signals(kind):
    check_slopes(kind, signal.hilbert, noise((300, 512)), step=1)


@pytest.mark.parametrize(
    "call",
    [
        lambda x, window: signal.welch(x, window=window, nperseg=8),
        lambda x, window: signal.istft(x * 1j, window=window, nperseg=2),
        lambda x, window: signal.resample(x, 5, window=window),
        lambda x, window: signal.resample_poly(x, 2, 3, window=window),
        lambda x, window: signal.ShortTimeFFT.from_window(window, 1, 8, 4),
    ],
)
def test_parameters_of_named_windows_are_refused(kind, call):
    beta = kind.wrap(np.array(4.0)).requires_grad_()
    with pytest.raises(
        NotImplementedError, match=r"no gradient flows to (a parameter of the window|win_param)"
    ):
        call(kind.wrap(X), ("kaiser", beta))
