"""Bad arguments get SciPy's type of error, with a message that names them."""

import numpy as np
import pytest
import scipy.signal

from tests.oracle import noise
from whitecap import signal

X = noise(300)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda m: m.welch(X, detrend=["linear"]), ValueError, "detrend is"),
        (lambda m: m.ShortTimeFFT(np.hanning(8), 2, 1).stft(X, padding=[]), ValueError, "padding is"),
        (lambda m: m.chirp(X, 1, 0, 5), ZeroDivisionError, "t1 is 0"),
        (lambda m: m.zoom_fft(X, [0.1, 0.2], fs=0), ZeroDivisionError, "fs is 0"),
        (lambda m: m.filtfilt([1, 1], [2, 0.5], X, method="gust", irlen=0), ValueError, "irlen must"),
        (lambda m: m.find_peaks_cwt(X, [[1, 2]]), ValueError, "widths must"),
    ],
)
def test_error_names_the_argument(call, error, cause):
    with pytest.raises(error):
        call(scipy.signal)
    with pytest.raises(error, match=cause):
        call(signal)
