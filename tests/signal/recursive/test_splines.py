import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import signal

pytestmark = kinds.on(*kinds.LEAVES, "torch", "torch_cuda")


@pytest.mark.parametrize(
    ("name", "shape", "dtype", "arguments"),
    [
        ("symiirorder1", (200,), "f8", (0.7, 0.6)),
        ("symiirorder1", (3, 50), "c8", (1j, 0.2 - 0.3j, 1e-3)),
        ("symiirorder1", (3, 50), "i2", (2, -0.4)),
        ("symiirorder2", (300,), "f8", (0.5, 0.9)),
        ("symiirorder2", (2, 300), "f4", (0.4, 0.0, 1e-2)),
        ("cspline1d", (1,), "f8", ()),
        ("cspline1d", (7,), "i2", ()),
        ("cspline1d", (500,), "c16", ()),
        ("cspline1d", (9,), "f4", (2.0,)),
        ("cspline1d", (500,), "f8", (0.3,)),
        ("qspline1d", (90,), "f8", ()),
        ("cspline2d", (40, 51), "f8", ()),
        ("cspline2d", (70, 61), "f4", (3.0,)),
        ("qspline2d", (40, 51), "c16", (0, 1e-9)),
        ("spline_filter", (70, 61), "f8", ()),
        ("spline_filter", (30, 31), "c8", (0,)),
    ],
)
def test_coefficients(kind, name, shape, dtype, arguments):
    x = noise(shape, dtype)
    assert_same(kind.call(getattr(signal, name), x, *arguments), getattr(scipy.signal, name)(x, *arguments))


def test_poles_on_the_negative_axis(kind):
    """SciPy's result jumps at exactly pi, so the comparison is with its limit."""
    x = noise(300)
    expected = scipy.signal.symiirorder2(x, 0.4, np.pi - 1e-6)
    np.testing.assert_allclose(kind.call(signal.symiirorder2, x, 0.4, np.pi), expected, atol=1e-8)


def test_a_negative_radius_gives_the_same_poles(kind):
    x = noise(300)
    expected = scipy.signal.symiirorder2(x, 0.5, np.pi - 1)
    assert_same(kind.call(signal.symiirorder2, x, -0.5, 1.0), expected)


def test_signal_too_short_for_the_precision(kind):
    with pytest.raises(ValueError, match="5 samples are too few"):
        signal.symiirorder1(kind.wrap(np.ones(5)), 1, 0.9)
