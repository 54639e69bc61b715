import math

import numpy as np
import pytest

from tests import emulator
from tests.cuda.compiling import assert_compiles
from tests.oracle import noise
from whitecap import signal
from whitecap._backends.cuda.block_fft import block_fft


@pytest.mark.filterwarnings("ignore:overflow")  # nothing runs, so the arrays hold poison
def test_kernels_compile(monkeypatch):
    gpu = emulator.Emulator()
    gpu.install(monkeypatch)
    monkeypatch.setattr(
        "whitecap._backends.cuda.runtime.launch", lambda plan, job: gpu.launched.append(plan.instance)
    )
    x = noise(300_000, "f4").view(emulator.EmulatedArray)
    signal.welch(x)
    signal.welch(x, nperseg=2003)
    signal.hilbert(x, 64)
    signal.hilbert(x, 67)
    signal.oaconvolve(x, x[:9])
    signal.oaconvolve(x, x[:13_000])
    patterns = "segment_*.cu", "sum_shares.cu", "analytic_signal.cu", "overlap_save.cu"
    assert_compiles(set(gpu.launched), *patterns)


@pytest.mark.parametrize("real", ["f4", "f8"])
def test_plans_fit_the_smallest_gpu(real):
    for size in (*range(8, 1100), 2000, 2048):
        plan = block_fft(size, np.dtype(real), None, 4, emulator.LIMITS)
        has_small_factors = math.gcd(size, 30030**12) == size
        assert (plan is not None) == has_small_factors, size
        if plan is not None:
            assert plan.size == size
            assert plan.threads % 32 == 0
            assert plan.shared_bytes <= emulator.LIMITS.shared_bytes
