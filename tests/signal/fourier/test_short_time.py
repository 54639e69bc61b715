"""stft, istft and ShortTimeFFT."""

import itertools

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import noise
from whitecap import signal

from .comparing import assert_near, check, misaligned, without_dask

WINDOW = np.hamming(11) + np.linspace(0, 0.3, 11)


@without_dask
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"boundary": "even", "nfft": 25, "scaling": "psd", "fs": 3.0},
        {"boundary": "odd", "noverlap": 13, "detrend": "linear"},
        {"boundary": "constant", "padded": False, "return_onesided": False, "detrend": "constant"},
        {"boundary": None, "noverlap": -3},
        {"boundary": None, "padded": False, "axis": 0},
        {"window": np.hanning(16) + 0.3j, "axis": -2},
        {"detrend": lambda segments: segments - segments[:1], "axis": 0},
    ],
    ids=lambda options: ",".join(options),
)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_stft_options(kind, dtype, options):
    check(kind, lambda s, x: s.stft(x, nperseg=16, **options), noise((37, 70), dtype))


@without_dask
def test_stft_dtypes_and_layouts(kind):
    x = noise((3, 90))
    for each in (noise(90, "i2"), noise(90, "c8"), x.astype(">f8"), x[::-1, ::-2], misaligned(x), x[:0]):
        check(kind, lambda s, x: s.stft(x, nperseg=9, return_onesided=False), each)


@without_dask
@pytest.mark.parametrize("dtype", ["c8", "c16"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"nperseg": 17, "noverlap": 14, "scaling": "psd", "fs": 7},
        {"nperseg": 11, "window": WINDOW, "nfft": 14, "boundary": False},
        {"input_onesided": False, "noverlap": 8},
        {"input_onesided": False, "nperseg": 11, "nfft": 11, "window": WINDOW + 0.2j},
    ],
    ids=lambda options: ",".join(options),
)
def test_istft_of_any_spectra(kind, dtype, options):
    for count in (2, 3, 12):
        spectra = noise((2, 9, count), dtype)
        check(kind, lambda s, z: s.istft(z, **options), spectra)
    check(kind, lambda s, z: s.istft(z, time_axis=0, freq_axis=1, **options), spectra.T)


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize(("width", "overlap"), [(256, 128), (100, 93), (5000, 3000)])
def test_round_trip_across_tiles(kind, width, overlap):
    x, options = noise((2, 20_001), "f4"), {"nperseg": width, "noverlap": overlap}
    back = kind.call(lambda x: signal.istft(signal.stft(x, **options)[2], **options)[1], x)
    assert_near(back[:, : x.shape[1]], x)


def test_warnings():
    with pytest.warns(UserWarning, match="cut to 20"):
        assert signal.stft(noise(20))[2].shape == (11, 3)
    with pytest.warns(UserWarning, match="two-sided"):
        assert signal.stft(noise(300, "c8"))[2].shape == (256, 4)
    for options in ({"boundary": False}, {"noverlap": 0}):
        with pytest.warns(UserWarning, match="NOLA"):
            check(
                kinds.Kind("numpy", np.asarray, np.asarray),
                lambda s, z, o=options: s.istft(z, **o),
                noise((9, 5), "c16"),
            )


@without_dask
@pytest.mark.parametrize("mode", ["onesided", "onesided2X", "twosided", "centered"])
@pytest.mark.parametrize(("size", "shift"), [(11, 0), (14, None), (16, -3)])
def test_class_modes(kind, mode, size, shift):
    window = WINDOW if mode.startswith("one") else WINDOW * np.exp(0.1j * np.arange(11))

    def made(s):
        return s.ShortTimeFFT(window, 3, 2.0, fft_mode=mode, mfft=size, phase_shift=shift, scale_to="psd")

    x = noise((40, 2))
    check(kind, lambda s, x: made(s).stft(x, axis=0), x)
    spectra = noise((2, made(signal).f_pts, 15), "c16")
    check(kind, lambda s, z: made(s).istft(z), spectra)
    check(kind, lambda s, z: made(s).istft(z, 7, 23, f_axis=1, t_axis=0), spectra.T)


@without_dask
def test_class_paddings_trends_and_spectrograms(kind):
    def made(s):
        return s.ShortTimeFFT(WINDOW, 4, 1.0)

    for padding, length in itertools.product(["zeros", "edge", "even", "odd"], [6, 31]):
        check(kind, lambda s, x, p=padding: made(s).stft(x, padding=p, k_offset=-1), noise((2, length)))
    x, y = noise((2, 50)), noise((2, 50), seed=1)
    check(kind, lambda s, x: made(s).stft(x, 3, 6), noise(50, "i2"))
    check(kind, lambda s, x: made(s).stft_detrend(x, "linear"), x)
    check(kind, lambda s, x: made(s).spectrogram(x, detr=lambda each: each - each.mean()), x)
    check(kind, lambda s, x, y: made(s).spectrogram(x, y, "constant", p0=1), x, y)


@without_dask
def test_class_takes_its_window_from_any_kind(kind):
    for make in (
        signal.ShortTimeFFT,
        signal.ShortTimeFFT.from_dual,
        signal.ShortTimeFFT.from_win_equals_dual,
    ):
        transform, x = make(kind.wrap(WINDOW), 4, 1.0), noise(50)
        assert isinstance(transform, signal.ShortTimeFFT)
        assert_near(kind.call(lambda x, t=transform: t.istft(t.stft(x), k1=50), x), x)


def test_slices_do_not_depend_on_the_range_asked_for():
    transform, x = signal.ShortTimeFFT(WINDOW, 2, 1.0), noise(30)
    whole = scipy.signal.ShortTimeFFT(WINDOW, 2, 1.0).stft(x, padding="even")
    assert_near(transform.stft(x, transform.p_max(30) - 1, padding="even"), whole[:, -1:])
    assert_near(transform.istft(whole, -1, 30)[1:], x)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: signal.stft(x, nperseg=8, noverlap=8), "noverlap"),
        (lambda x: signal.stft(x, nperseg=8, nfft=7), "nfft"),
        (lambda x: signal.stft(x, window=WINDOW), "nperseg"),
        (lambda x: signal.stft(x, boundary="wrap"), "boundary"),
        (lambda x: signal.istft(x), "axis of frequency"),
        (lambda x: signal.istft(x.reshape(5, 4), time_axis=1, freq_axis=-1), "both"),
        (lambda x: signal.ShortTimeFFT(WINDOW, 2, 1).stft(x[:5]), "half of the window"),
        (lambda x: signal.ShortTimeFFT(WINDOW, 2, 1).stft(x + 0j), "complex"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(noise(20))
