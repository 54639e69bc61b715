import numpy as np
import pytest

from tests import kinds
from tests.oracle import noise
from tests.signal.fourier.comparing import assert_near, misaligned, without_dask
from whitecap import signal
from whitecap._backends.cuda import extras_tuning


def by_definition(x, n=None):
    """Along the last axis, from the whole spectrum. Unwrapping adds up roundings, hence the long doubles."""
    spectrum, pi = np.fft.fft(x.astype(np.clongdouble), n), np.arccos(np.longdouble(-1))
    n = spectrum.shape[-1]
    if x.dtype.kind != "c":
        spectrum.imag[..., 0] = 0
    phase = np.angle(spectrum)
    phase += 2 * pi * np.round((np.unwrap(phase) - phase) / (2 * pi))
    ndelay = np.round(phase[..., (n + 1) // 2] / pi).astype(np.int64)
    phase -= 2 * pi * ndelay[..., None] * np.arange(n) / n
    magnitude = np.log(abs(spectrum))
    return *(np.fft.ifft(each).real.astype(float) for each in (magnitude, magnitude + 1j * phase)), ndelay


def echo(length, delay, dtype="f8"):
    """Its spectrum stays far from zero, so every precision unwraps it alike."""
    x = 0.1 * noise(length, dtype) / length**0.5
    x[delay] += 1
    x[delay + 3] += 0.3
    return x.astype(dtype)


def cepstrum_on(kind, x, *args, **kwargs):
    wrapped = kind.wrap(x)
    ceps, ndelay = signal.complex_cepstrum(wrapped, *args, **kwargs)
    assert type(ceps) is type(wrapped)
    return kind.unwrap(ceps), np.asarray(kind.unwrap(ndelay))


@pytest.mark.parametrize(
    ("shape", "dtype", "n"),
    [(64, "f8", None), (1025, "f8", None), ((3, 700), "c16", 601), ((2, 2, 9), "f8", 16), (30, "i2", 31)],
)
def test_definitions(kind, shape, dtype, n):
    x = noise(shape, dtype)
    real, whole, delays = by_definition(x, n)
    assert_near(kind.call(signal.real_cepstrum, x, n), real, 256)
    ceps, ndelay = cepstrum_on(kind, x, n)
    np.testing.assert_array_equal(ndelay, delays, strict=True)
    assert_near(ceps, whole, 256)


@without_dask
@pytest.mark.parametrize("length", [8, 9, 510, 512, 514, 20_001])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_delay_is_found_and_put_back(kind, length, dtype):
    x = echo(length, length // 4, dtype)
    ceps, ndelay = cepstrum_on(kind, x)
    assert (ndelay.shape, ndelay) == ((), -(length // 4))
    assert_near(ceps, by_definition(x)[1].astype(dtype), 64)
    assert_near(kind.call(signal.inverse_complex_cepstrum, ceps, int(ndelay)), x)


def test_each_line_has_its_own_delay_along_any_axis(kind):
    x = np.stack([echo(40, delay) for delay in range(6)], axis=1).reshape(40, 2, 3).swapaxes(0, 1)
    ceps, ndelay = signal.complex_cepstrum(kind.wrap(x), axis=1)
    np.testing.assert_array_equal(kind.unwrap(ndelay), -np.arange(6).reshape(2, 3))
    assert_near(kind.unwrap(signal.inverse_complex_cepstrum(ceps, ndelay, axis=1)), x)
    shifted = kind.unwrap(signal.inverse_complex_cepstrum(ceps, [-1, -2, -3], axis=1))
    np.testing.assert_array_equal(shifted.argmax(axis=1), [[1, 2, 3]] * 2)


def test_inverse_of_a_complex_array(kind):
    ceps = 0.1 * noise(12, "c16")
    expected = np.fft.ifft(np.exp(np.fft.fft(ceps) + 2j * np.pi * 3 * np.arange(12) / 12)).real
    assert_near(kind.call(signal.inverse_complex_cepstrum, ceps, 3), expected)


@kinds.on(*kinds.GPUS)
def test_spans_longer_than_the_least(kind, monkeypatch):
    monkeypatch.setattr(extras_tuning, "MOST_SPANS", 3)
    x = noise((2, 2222))  # no other test has this size, whose plan is remembered
    ceps, ndelay = cepstrum_on(kind, x)
    np.testing.assert_array_equal(ndelay, by_definition(x)[2])
    assert_near(ceps, by_definition(x)[1], 256)


@kinds.on(*kinds.LEAVES)
def test_odd_layouts(kind):
    x = echo(48, 2)
    for view in (x[::-1].copy()[::-1], misaligned(x), x.astype(">f8"), np.repeat(x, 2)[::2]):
        assert_near(kind.call(signal.real_cepstrum, view), by_definition(x)[0])


@without_dask
def test_tiny_and_empty(kind):
    ceps, ndelay = cepstrum_on(kind, np.array([np.e]))
    assert (ceps.tolist(), ndelay) == ([pytest.approx(1)], 0)
    ceps, ndelay = cepstrum_on(kind, np.zeros((0, 8), "f4"))
    assert (ceps.shape, ceps.dtype, ndelay.shape) == ((0, 8), "f4", (0,))
    assert kind.call(signal.inverse_complex_cepstrum, ceps, ndelay).shape == (0, 8)


@kinds.on(*kinds.LEAVES)
@pytest.mark.filterwarnings("error")
def test_a_zero_bin_or_a_nan_spoils_only_its_line(kind):
    x = np.stack([np.zeros(16), echo(16, 1), np.full(16, np.nan)])
    ceps, ndelay = cepstrum_on(kind, x)
    assert np.isfinite(ceps).any(axis=1).tolist() == [False, True, False]
    assert ndelay.tolist() == [0, -1, 0]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: signal.real_cepstrum([]), ValueError, "no samples"),
        (lambda: signal.real_cepstrum([1.0], 0), ValueError, "n must be at least 1"),
        (lambda: signal.complex_cepstrum([1.0], axis=1), np.exceptions.AxisError, "axis 1"),
        (lambda: signal.real_cepstrum(np.ones(3, np.longdouble)), TypeError, "long double"),
        (lambda: signal.inverse_complex_cepstrum(np.ones(4), np.ones(4)), ValueError, "one for each line"),
        (lambda: signal.inverse_complex_cepstrum(np.ones((2, 4)), [1] * 3), ValueError, "one for each line"),
        (lambda: signal.inverse_complex_cepstrum(np.ones(4), 1j), TypeError, "counts samples"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()
