"""Wavelets and their transform, the B-splines, and sorting."""

import numpy as np
import pytest
import scipy.interpolate

from tests import kinds
from tests.oracle import noise
from tests.signal.fourier.comparing import assert_near, without_dask
from whitecap import signal
from whitecap.signal._extras import wavelets


def ricker(points, a):
    t = np.arange(points) - (points - 1) / 2
    return 2 / (np.sqrt(3 * a) * np.pi**0.25) * (1 - t**2 / a**2) * np.exp(-(t**2) / (2 * a**2))


def morlet(points, w=5.0, s=1.0, complete=True):
    t = np.linspace(-2 * np.pi * s, 2 * np.pi * s, points)
    return np.pi**-0.25 * (np.exp(1j * w * t) - complete * np.exp(-(w**2) / 2)) * np.exp(-(t**2) / 2)


def morlet2(points, s, w=5):
    t = (np.arange(points) - (points - 1) / 2) / s
    return np.pi**-0.25 * s**-0.5 * np.exp(1j * w * t - t**2 / 2)


def cwt(x, wavelet, widths):
    rows = []
    for width in widths:
        taps = np.conj(wavelet(min(10 * width, len(x)), width))[::-1]
        rows.append(np.convolve(x, taps)[(len(taps) - 1) // 2 :][: len(x)])
    return np.array(rows)


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        (ricker, (513, 40)),
        (ricker, (12.5, 1.25)),
        (ricker, (0, 1)),
        (morlet, (100,)),
        (morlet, (33, 1.5, 0.5)),
        (morlet, (33, 1.5, 0.5, False)),
        (morlet, (1, 5, 0.1)),
        (morlet2, (1000, 70.5, 6)),
        (morlet2, (1, 1)),
    ],
)
def test_wavelets(kind, formula, arguments, monkeypatch):
    if kind.name == "emulated":
        monkeypatch.setattr(wavelets, "_array_on", lambda number: kind.wrap(np.empty(1)))
        monkeypatch.setattr(wavelets, "_maker", wavelets._maker.__wrapped__)
    samples = getattr(signal, formula.__name__)(*arguments, device="cuda" if kind.name == "cupy" else None)
    assert type(samples) is type(kind.wrap(np.empty(1)))
    assert_near(kind.unwrap(samples), formula(*arguments))


@pytest.mark.parametrize(("formula", "dtype"), [(ricker, "f4"), (morlet2, "f8"), (ricker, "c16")])
def test_cwt(kind, formula, dtype):
    x, widths = noise(200, dtype), [0.5, 1.5, 2.35, 7, 30]
    actual = kind.call(signal.cwt, x, getattr(signal, formula.__name__), widths)
    assert_near(actual, cwt(x, formula, widths))


@kinds.on("numpy", "cupy", "torch")
@pytest.mark.parametrize("widths", [np.uint8([1, 30]), range(1, 40, 6)])
def test_cwt_asks_a_wavelet_of_ones_own_for_whole_lengths_each_time(kind, widths):
    x, gains = noise(90), [1]

    def slope(points, width):
        return kind.wrap(gains[-1] * np.linspace(0, width, points))

    expected = cwt(x, lambda points, width: np.linspace(0, width, points), list(map(int, widths)))
    assert_near(kind.call(signal.cwt, x, slope, widths), expected)
    gains.append(2)
    assert_near(kind.call(signal.cwt, x, slope, widths), 2 * expected)


def test_cwt_of_nothing():
    assert_near(signal.cwt([], signal.ricker, [1, 2]), np.empty((2, 0)))
    assert_near(signal.cwt([1], signal.morlet2, []), np.empty((0, 1), complex))


@pytest.mark.parametrize(("spline", "degree"), [(signal.quadratic, 2), (signal.cubic, 3)])
def test_b_splines(kind, spline, degree):
    element = scipy.interpolate.BSpline.basis_element(np.arange(degree + 2) - (degree + 1) / 2, False)
    for x in (np.linspace(-3, 3, 601, dtype="f4").reshape(1, -1), np.arange(-3, 4)):
        expected = np.nan_to_num(element(x)).astype(x.dtype if x.dtype.kind == "f" else float)
        assert_near(kind.call(spline, x), expected, 4)
    np.testing.assert_array_equal(kind.call(spline, np.float32([np.nan, np.inf, -1e30])), [np.nan, 0, 0])


def test_b_splines_of_one_number():
    assert (signal.cubic(1), signal.quadratic(-0.5)) == (1 / 6, 0.5)
    assert np.isscalar(signal.cubic(1))


@without_dask
@pytest.mark.parametrize(
    ("p", "order"), [([3, -5, 1, 3], [1, 2, 0, 3]), ([-3, 1j, 2 + 0j, -1, 0.5j], [4, 1, 3, 2, 0])]
)
def test_cmplx_sort(kind, p, order):
    values, indices = map(kind.unwrap, signal.cmplx_sort(kind.wrap(np.array(p))))
    assert (values.tolist(), indices.tolist()) == ([p[i] for i in order], order)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: signal.ricker(-1, 1), ValueError, "points is a number of samples"),
        (lambda: signal.ricker(5, 0), ValueError, "a is a width"),
        (lambda: signal.morlet2(5, np.nan), ValueError, "s is a width"),
        (lambda: signal.morlet(5, [1, 2]), TypeError, "w must be one real number"),
        (lambda: signal.morlet(5, device="gpu"), ValueError, "device is 'gpu'"),
        (lambda: signal.cwt([[1.0]], signal.ricker, [1]), ValueError, "data must be a 1-D"),
        (lambda: signal.cwt([1.0], "ricker", [1]), TypeError, "wavelet must be a function"),
        (lambda: signal.cwt([1.0], signal.ricker, [1, 0]), ValueError, "but one is 0"),
        (lambda: signal.cwt([1.0], signal.ricker, [[1]]), ValueError, "widths must be a list"),
        (lambda: signal.cwt([1.0], lambda *_: [], [1]), ValueError, "wavelet of width 1"),
        (lambda: signal.cubic([1j]), TypeError, "real places"),
        (lambda: signal.cmplx_sort([[1]]), ValueError, "p must be a 1-D"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()
