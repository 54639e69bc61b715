"""The primitives' array code, which autograd and Dask follow, and the CUDA sources."""

import numpy as np
import pytest

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.oracle import noise
from whitecap import signal
from whitecap._backends.cuda.compiler import Instance

from .comparing import assert_near

CALLS = {
    "resample": lambda x: signal.resample(x, 10, axis=1, window="hann"),
    "hilbert2": signal.hilbert2,
    "envelope": lambda x: signal.envelope(x, (2, 5), residual="all"),
    "zoom_fft": lambda x: signal.zoom_fft(x, 0.5, 5),
    "detrend": lambda x: signal.detrend(x, bp=5),
    "stft": lambda x: signal.stft(x, nperseg=6, boundary="odd")[2],
    "istft": lambda x: signal.istft(x.T, noverlap=21)[1],
    "class": lambda x: (t := signal.ShortTimeFFT(np.hamming(5), 2, 1, mfft=6)).istft(t.stft(x) ** 2, 1, 12),
    "lombscargle": lambda x: signal.lombscargle(x[0], x[1], [1.0, 2.0], floating_mean=True),
    "sawtooth": lambda x: signal.sawtooth(x, 1),
    "chirp": lambda x: signal.chirp(x, 1, 1, 2, "log"),
}


@kinds.on("torch", "torch_cuda")
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_gradients(kind, call):
    import torch

    x = kind.wrap(noise((2, 14)))
    with torch.inference_mode():  # what this call caches must not reach the next
        plain = kind.unwrap(call(x))
    assert_near(kind.unwrap(call(x.requires_grad_())), plain, 256)
    assert torch.autograd.gradcheck(call, x, fast_mode=True, nondet_tol=1e-12)


@kinds.on("dask", "dask_cupy")
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_dask(kind, call):
    x = noise((2, 14))
    assert_near(kind.call(call, x), call(x), 256)


def test_kernels_compile():
    expressions = {
        "rebin.cu": ["rebin<short, Complex<double>, Complex<double>, 4>"],
        "overlap_add.cu": ["overlap_add<Complex<float>, float, 4>"],
        "remove_trend.cu": ["remove_trend<Complex<float>, float>"],
        "phasors.cu": ["sum_phasors<true>", "join_phasors<false>"],
        "waveform.cu": [
            "waveform<Sawtooth, Half, float, 4>",
            "waveform<Sweep<Exponential, true>, int, double, 4>",
            "waveform<Pulse, float, double, 4>",
        ],
    }
    assert_compiles(
        [Instance(file, each) for file, some in expressions.items() for each in some], *expressions
    )
