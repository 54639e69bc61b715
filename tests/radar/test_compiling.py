"""NVRTC and the planners, neither of which needs a GPU."""

import numpy as np
import pytest

from tests import emulator
from tests.cuda.compiling import assert_compiles
from tests.oracle import noise
from whitecap import radar


@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # nothing runs, so the arrays hold poison
def test_kernels_compile(monkeypatch):
    launched = set()
    emulator.Emulator().install(monkeypatch)
    monkeypatch.setattr(
        "whitecap._backends.cuda.runtime.launch", lambda plan, job: launched.add(plan.instance)
    )
    x = noise((16, 301), "c8").view(emulator.EmulatedArray)
    radar.pulse_compression(x, x[0, :9], normalize=True)
    radar.pulse_doppler(x, "hann")
    radar.ambgfun(x[0, :8], 1, 1)
    radar.ambgfun(x[0, :2], 1, 1)
    radar.ca_cfar(x.real, (1, 1), (2, 2))
    radar.ca_cfar(np.ones((1024, 1024), "f4").view(emulator.EmulatedArray), (1, 1), (2, 2))
    radar.mvdr(x, np.ones(16))
    for dim_x in (2, 12):
        filters = radar.KalmanFilter(dim_x, 2)
        filters.update(x[0, :2].real)
    filters.predict()
    files = (
        "circular_correlation",
        "column_spectra",
        "ambiguity",
        "cfar",
        "covariance",
        "distortionless",
        "kalman",
        "unit_energy",
    )
    assert_compiles(launched, *(f"{file}.cu" for file in files))
