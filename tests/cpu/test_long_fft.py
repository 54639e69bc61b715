"""Transforms of lines that outgrow the cache."""

import numpy as np
import pytest
import scipy.fft
import scipy.signal

from tests.oracle import assert_same, noise
from whitecap import signal
from whitecap._backends.cpu import long_fft
from whitecap._core.transforms import LEAST_LONG_LINE

NAMES = ("fft", "ifft", "rfft", "irfft")
# Sides that fill their last tile or not, odd sizes, an odd half, and a large prime alone and doubled.
SIZES = (2**13, 2**14, 65 * 77, 2 * 65 * 77, 99 * 100, 3**8, 13**3 * 3, 4099, 2 * 4099, 4 * 2053)


@pytest.fixture
def short_is_long(monkeypatch):
    monkeypatch.setattr(long_fft, "LEAST_LONG_LINE", 4096)


def check(name, x, size, norm=None):
    before = x.copy()
    assert_same(long_fft.line_fft(name, x, size, norm), getattr(scipy.fft, name)(x, size, norm=norm))
    np.testing.assert_array_equal(x, before)


def line_for(name, shape, real="f8"):
    return noise(shape, real if name == "rfft" else np.result_type(real, "c8"))


@pytest.mark.parametrize("real", ["f4", "f8"])
@pytest.mark.parametrize("name", NAMES)
def test_every_kind_of_size(name, real, short_is_long):
    for size in SIZES:
        assert long_fft._gains(size)
        check(name, line_for(name, size, real), size)


@pytest.mark.parametrize("size", [2 * 65 * 77, 4099])
@pytest.mark.parametrize("name", NAMES)
def test_padding_scales_and_layouts(name, size, short_is_long):
    for norm, length in (("forward", 3), ("ortho", size // 3), ("backward", size + 5)):
        check(name, line_for(name, (2, 1, length)), size, norm)
    check(name, line_for(name, (size, 3)).T[:, ::-1], size)
    check(name, noise(size), size)  # real, whatever the transform
    x = line_for(name, size)
    misaligned = np.ndarray(size, x.dtype, bytearray(x.nbytes + 1), 1)
    misaligned[...] = x
    check(name, misaligned, size)


@pytest.mark.parametrize("size", [2**13, 4099, 2 * 4099])
def test_the_real_bins_have_no_imaginary_part(size, short_is_long):
    alone = [0] if size % 2 else [0, size // 2]
    bins = long_fft.line_fft("rfft", noise(size), size)
    assert not bins.imag[alone].any()
    expected = long_fft.line_fft("irfft", bins, size)
    bins.imag[alone] = 1e30
    np.testing.assert_array_equal(long_fft.line_fft("irfft", bins, size), expected)


CALLS = {
    "resample": lambda signal, x: signal.resample(x, len(x) + 2**17),
    "hilbert": lambda signal, x: signal.hilbert(x),
    "envelope": lambda signal, x: signal.envelope(x, (10, 200_000), residual="all"),
    "periodogram": lambda signal, x: signal.periodogram(x)[1],
    "fftconvolve": lambda signal, x: signal.fftconvolve(x, x[::-1]),
}


@pytest.mark.parametrize("length", [LEAST_LONG_LINE, LEAST_LONG_LINE + 21])
@pytest.mark.parametrize("name", CALLS)
def test_through_the_public_functions(name, length):
    x = noise(length, "f4")
    assert_same(CALLS[name](signal, x), CALLS[name](scipy.signal, x))
    x[1234] = np.nan
    assert_same(*(np.isnan(CALLS[name](each, x)) * 1.0 for each in (signal, scipy.signal)))
