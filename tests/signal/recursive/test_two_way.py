import numpy as np
import pytest
import scipy.signal
from scipy.signal import butter

from tests import kinds
from tests.oracle import noise
from whitecap import signal

pytestmark = kinds.on(*kinds.LEAVES, "torch", "torch_cuda")
SOS = butter(6, 0.2, output="sos")


def check(kind, name, coefficients, x, *args, digits_lost=3, **options):
    """SciPy cannot run these in long double, so results are allowed the filter's usual loss of digits."""
    expected = getattr(scipy.signal, name)(*coefficients, x, *args, **options)
    actual = kind.call(lambda x: getattr(signal, name)(*coefficients, x, *args, **options), x)
    allowed = 10**digits_lost * np.finfo(expected.dtype).eps * np.abs(expected).max()
    np.testing.assert_allclose(actual, expected, rtol=0, atol=allowed, strict=True)


@pytest.mark.parametrize("padtype", ["odd", "even", "constant", None])
@pytest.mark.parametrize(("shape", "axis"), [((22,), 0), ((1501,), 0), ((2, 50_001), 1), ((1100, 70), 0)])
def test_padding(kind, padtype, shape, axis):
    x = noise(shape) + 5
    check(kind, "sosfiltfilt", [SOS], x, axis, padtype)
    check(kind, "filtfilt", butter(3, 0.3), x, axis, padtype, padlen=shape[axis] - 1)


@pytest.mark.parametrize(("x_dtype", "dtype"), [("f4", "f4"), ("c8", "f4"), ("i2", "f8"), ("f8", "c16")])
def test_dtypes(kind, x_dtype, dtype):
    check(kind, "sosfiltfilt", [SOS.astype(dtype)], noise((2, 40_000), x_dtype), digits_lost=2)


def test_long_memory(kind):
    check(
        kind,
        "sosfiltfilt",
        [butter(4, [0.002, 0.08], "band", output="sos")],
        noise((2, 60_001)),
        digits_lost=5,
    )


def test_filters_that_take_several_passes(kind):
    x = noise((400, 2)) + 5
    check(kind, "sosfiltfilt", [butter(21, 0.3, output="sos")], x, axis=0)
    check(kind, "filtfilt", [noise(30), [1]], x, axis=0)
    check(kind, "filtfilt", [noise(30), [2, -1]], x, axis=0)


@pytest.mark.parametrize("irlen", [None, 80, 1000])
def test_gustafsson(kind, irlen):
    check(kind, "filtfilt", butter(3, 0.3), noise((2, 300, 3)), axis=1, method="gust", irlen=irlen)


@pytest.mark.parametrize(
    "ftype", ["iir", "fir", scipy.signal.dlti(*butter(3, 0.2))], ids=["iir", "fir", "dlti"]
)
@pytest.mark.parametrize("zero_phase", [True, False])
def test_decimate(kind, ftype, zero_phase):
    check(kind, "decimate", [], noise((301, 2)), 4, ftype=ftype, axis=0, zero_phase=zero_phase)
