import numpy as np
import pytest

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import radar
from whitecap._backends.cuda import fft_tuning

FS = 1e3
on_leaves = kinds.on(*kinds.LEAVES)


def by_definition(x, y, delays=None, shifts=None):
    u, v = (each.astype(complex) / np.linalg.norm(each.astype(complex)) for each in (x, y))
    size = 1 << (len(u) + len(v) - 2).bit_length()
    delays = range(1 - len(v), len(u)) if delays is None else delays
    shifts = (np.arange(size) - size // 2) * FS / size if shifts is None else shifts
    products = [
        [v[n] * u[n + lag].conj() if 0 <= n + lag < len(u) else 0 for n in range(len(v))] for lag in delays
    ]
    return abs(np.array(products) @ np.exp(2j * np.pi * np.outer(np.arange(len(v)), shifts) / FS))


def check_surface(kind, x, y=None):
    expected = by_definition(x, x if y is None else y).astype(x.real.dtype)
    assert_same(kind.call(radar.ambgfun, x, FS, None, y), expected)


def test_surface_of_one_pulse_and_of_two(kind):
    check_surface(kind, noise(27, "c8"))
    check_surface(kind, noise(27, "c8"), noise(27, "c8", 1))


def test_two_ones():
    edge, root = [0.5] * 4, 0.5**0.5
    assert_same(radar.ambgfun([1, 1], 1, 1), np.array([edge, [0, root, 1, root], edge]))


@on_leaves
@pytest.mark.parametrize(("first", "second"), [(5, 50), (50, 15), (1, 1), (3, 1)])
def test_unequal_lengths_and_a_real_y(kind, first, second):
    check_surface(kind, noise(first, "c8")[::-1], noise(second, "f4", 1))


@on_leaves
def test_rows_too_long_for_a_team(kind, retune):
    retune(fft_tuning, LEAST_SIZE=2**30, BATCH_POINTS=50)
    check_surface(kind, noise(7, "c8"))
    check_surface(kind, noise(7, "c8"), noise(9, "c8", 1))


@on_leaves
@pytest.mark.parametrize("scale", [1e-30, 1e30])
def test_squares_beyond_single_precision(kind, scale):
    check_surface(kind, noise(27, "c8") * np.float32(scale))


def test_cuts_lie_on_the_surface(kind):
    x, y = noise(12, "c8"), noise(9, "c8", 1)
    for delay in (-40, -9, -8, -3, 0, 11, 12, 32):
        actual = kind.call(radar.ambgfun, x, FS, 1, y, "Delay", delay / FS)
        assert_same(actual, by_definition(x, y, delays=[delay])[0])
    for shift in (0, 77.7, -310, 2300):
        actual = kind.call(radar.ambgfun, x, FS, 1, kind.wrap(y), "DOPPLER", shift)
        assert_same(actual, by_definition(x, y, shifts=[shift])[:, 0])


def test_a_fractional_delay_interpolates_around_zero_frequency(kind):
    def pulse(n):
        return np.exp(-(((n - 32) / 6) ** 2) - 0.4j * n)

    n = np.arange(64)
    actual = kind.call(radar.ambgfun, pulse(n), FS, 1, cut="delay", cutValue=2.5 / FS)
    np.testing.assert_allclose(actual, by_definition(pulse(n + 2.5), pulse(n), delays=[0])[0], atol=1e-10)


@kinds.on("torch", "torch_cuda")
def test_gradient(kind):
    import torch

    pulses = [kind.wrap(noise(length, "c16", length)).requires_grad_() for length in (4, 3)]
    assert torch.autograd.gradcheck(lambda x, y: radar.ambgfun(x, FS, 1, y), pulses)


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"x": [[1.0]]}, ValueError, "x must be 1-D"),
        ({"y": []}, ValueError, "y must be 1-D"),
        ({"cut": "range"}, ValueError, "choices"),
        ({"fs": 0}, ValueError, "positive"),
        ({"fs": [1, 2]}, TypeError, "fs must be a real number"),
        ({"cutValue": np.nan}, ValueError, "finite"),
    ],
)
def test_errors_name_the_cause(changes, error, words):
    with pytest.raises(error, match=words):
        radar.ambgfun(**{"x": [1.0], "fs": 1, "prf": 1} | changes)
