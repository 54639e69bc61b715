"""What no emulator can show: streams and huge arrays."""

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import signal

CALLS = {
    "welch": lambda module, x: module.welch(x, nperseg=1024)[1],
    "welch by cuFFT": lambda module, x: module.welch(x, nperseg=20_011)[1],
    "spectrogram": lambda module, x: module.spectrogram(x)[2],
    "hilbert": lambda module, x: module.hilbert(x),
    "oaconvolve": lambda module, x: module.oaconvolve(x, x[:200]),
}


@kinds.on("torch_cuda")
@pytest.mark.parametrize("name", CALLS)
def test_a_side_stream_is_followed_and_not_awaited(kind, name):
    import torch

    host = noise(50_000, "f4")
    source, x = kind.wrap(host), torch.zeros(len(host), device="cuda")
    side = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        CALLS[name](signal, x)  # compiles and uploads, so that the stream is still busy after the real call
        torch.cuda._sleep(400_000_000)
        x.copy_(source)
        result = CALLS[name](signal, x)
        assert not side.query()
        assert_same(kind.unwrap(result), CALLS[name](scipy.signal, host))


@kinds.on("cupy")
def test_over_two_billion_samples(kind):
    import cupy

    kinds.need_gpu_memory(24)
    tail = noise(4096, "f2")
    x = cupy.zeros(2**31 + len(tail), "f2")
    x[2**31 :] = cupy.asarray(tail)
    tail, taps, options = tail.astype("f4"), noise(65, "f4", 1), {"nperseg": 256, "noverlap": 0}

    filtered = signal.oaconvolve(x, taps)[2**31 :].get()
    assert_same(filtered, scipy.signal.oaconvolve(tail, taps))
    spectra = signal.spectrogram(x, **options)[2][:, -16:].get()
    assert_same(spectra, scipy.signal.spectrogram(tail, **options)[2])
    power = signal.welch(x, **options)[1].get() * np.float32(len(x) / len(tail))
    assert_same(power, scipy.signal.welch(tail, **options)[1])
    cupy.get_default_memory_pool().free_all_blocks()
