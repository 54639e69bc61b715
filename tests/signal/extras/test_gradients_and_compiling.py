import numpy as np
import pytest

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.oracle import noise
from tests.signal.fourier.comparing import assert_near
from whitecap import signal
from whitecap._backends.cuda.compiler import Instance

CALLS = {
    "firfilter2": lambda x: signal.firfilter2([1.0, 2, 4], x),
    "firfilter_zi": signal.firfilter_zi,
    "qmf": signal.qmf,
    "real_cepstrum": signal.real_cepstrum,
    "complex_cepstrum": lambda x: signal.complex_cepstrum(x, 15)[0],
    "inverse_complex_cepstrum": lambda x: signal.inverse_complex_cepstrum(x / 10, 2),
    "convolve1d2o": lambda x: signal.convolve1d2o(x, x[:6].reshape(2, 3)),
    "convolve1d3o": lambda x: signal.convolve1d3o(x, np.arange(8.0).reshape(2, 2, 2)),
    "cwt": lambda x: signal.cwt(x, signal.morlet2, [1, 8]),
    "cubic": signal.cubic,
    "quadratic": signal.quadratic,
}


@kinds.on("torch", "torch_cuda")
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_gradients(kind, call):
    import torch

    x = kind.wrap(noise(14))
    plain = kind.unwrap(call(x))
    assert_near(kind.unwrap(call(x.requires_grad_())), plain, 256)
    assert torch.autograd.gradcheck(call, x, fast_mode=True, nondet_tol=1e-12)


def test_kernels_compile():
    expressions = {
        "cepstrum.cu": [
            "count_turns<float>",
            "carry_turns<float>",
            "log_spectrum<double>",
            "exp_spectrum<float>",
        ],
        "quadrature_mirror.cu": ["quadrature_mirror<Half, 4>"],
        "volterra.cu": [
            "fold_taps<u64, u64, u64, 3>",
            "volterra<Complex<double>, double, Complex<double>, 3, 2>",
        ],
        "waveform.cu": ["wavelet<Morlet, 2>", "waveform<Cubic, short, double, 2>"],
    }
    assert_compiles(
        [Instance(file, each) for file, some in expressions.items() for each in some], *expressions
    )
