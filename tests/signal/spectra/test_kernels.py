import numpy as np
import pytest
import scipy.signal

from tests import emulator, kinds
from tests.cuda.compiling import assert_compiles
from tests.oracle import assert_same, noise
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
    signal.welch(x, nperseg=211)
    signal.welch(x, nperseg=20_011)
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
        if plan is None:
            assert size > 1024  # convolving with a chirp takes twice the room
        else:
            assert plan.size == size
            assert plan.threads % 32 == 0
            assert plan.shared_bytes <= emulator.LIMITS.shared_bytes


@kinds.on(*kinds.GPUS)
@pytest.mark.parametrize(("size", "dtype"), [(37, "c8"), (2 * 83, "f8"), (331, "f4"), (2 * 31, "f4")])
def test_sizes_with_a_large_prime_factor(kind, any_size_fused, size, dtype):
    x, options = noise((3, 5 * size + 7), dtype), {"nperseg": size, "return_onesided": dtype != "c8"}
    actual = kind.call(lambda x: signal.welch(x, detrend="linear", **options)[1], x)
    assert_same(actual, scipy.signal.welch(x, detrend="linear", **options)[1])
    assert_same(kind.call(signal.hilbert, x.real, size), scipy.signal.hilbert(x.real, size))
