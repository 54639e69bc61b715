"""The CPU's FFT across vector lanes, which serves calls with enough rows."""

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import signal
from whitecap._backends.cpu.lane_fft import lane_fft

from .checks import check

pytestmark = kinds.on("numpy")
SIZES = [64, 66, 70, 78, 128, 225, 256, 286, 1000, 1001, 2048, 6144]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_every_radix(kind, size, dtype):
    assert lane_fft(size if size % 2 else size // 2, np.dtype(dtype), 19) is not None
    x = noise((19, size), dtype)
    check(kind, "hilbert", x)
    check(kind, "spectrogram", x.reshape(-1), nperseg=size, mode="complex", detrend="linear")
    check(kind, "periodogram", x[:, 7:], nfft=size, return_onesided=False)
    check(kind, "csd", x * 1j, noise(x.shape, dtype, 1) + 0j, nperseg=size, return_onesided=False)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("shapes", [((70_001,), (100,)), ((21, 300), (1, 30)), ((3, 40_000), (3, 200))])
def test_filters(kind, dtype, shapes):
    x, h = noise(shapes[0], dtype), noise(shapes[1], dtype, 1)
    check(kind, "fftconvolve", x, h, axes=-1)
    check(kind, "fftconvolve", x.T.copy(), h.T, axes=0, mode="valid")


def test_a_large_level_leaves_no_rounding_behind(kind):
    x = noise(2**16, "f4") + np.float32(10_000)
    expected = scipy.signal.welch(x.astype("f8"), nperseg=4096)[1]
    assert_same(signal.welch(x, nperseg=4096)[1], expected.astype("f4"))
