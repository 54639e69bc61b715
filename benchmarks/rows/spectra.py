"""Spectra, the analytic signal and FFT convolution."""

import os
from collections.abc import Callable
from typing import Any

from ..row import Maker, Row, noise, odd


def _filtering(make: Maker, taps: int, dtype: str = "f4", mode: str = "same") -> dict[str, Any]:
    def whole_on_the_gpu(x: Any, h: Any) -> Callable[[], Any]:
        import cupyx.scipy.signal

        return lambda: cupyx.scipy.signal.fftconvolve(x, h, mode)

    return {
        "call": lambda signal, x, h: signal.oaconvolve(x, h, mode),
        "inputs": (make, noise(dtype, taps)),
        "peers": {"cuda": {"cupyx fftconvolve": whole_on_the_gpu}},
    }


def _averaging(make: Maker, **options: Any) -> dict[str, Any]:
    def with_jax(x: Any) -> Callable[[], Any]:
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # or JAX takes most of the GPU
        import jax
        import jax.scipy.signal

        array = jax.dlpack.from_dlpack(x)
        if array.dtype != x.dtype:
            raise TypeError("JAX is set to single precision")
        estimate = jax.jit(lambda x: jax.scipy.signal.welch(x, **options))
        return lambda: jax.block_until_ready(estimate(array))

    return {
        "call": lambda signal, x: signal.welch(x, **options),
        "inputs": (make,),
        "peers": {"cuda": {"jax": with_jax}},
    }


def _over_time(make: Maker, length: int, overlap: int) -> dict[str, Any]:
    def with_torch(x: Any) -> Callable[[], Any]:
        import torch

        tensor = torch.from_dlpack(x)
        window = torch.hann_window(length, dtype=tensor.dtype, device=tensor.device)
        options = {"window": window, "center": False, "return_complex": True}
        return lambda: torch.stft(tensor, length, length - overlap, **options).abs().square()

    return {
        "call": lambda signal, x: signal.spectrogram(
            x, window="hann", nperseg=length, noverlap=overlap, detrend=False
        ),
        "inputs": (make,),
        "peers": {"cuda": {"torch": with_torch}},
    }


def _analytic(make: Maker, axis: int = -1) -> dict[str, Any]:
    return {"call": lambda signal, x: signal.hilbert(x, axis=axis), "inputs": (make,)}


_fir = Row("fir_long", targets={"cuda": 3.5, "cpu": 3}, **_filtering(noise("c8", -1), 1025))
_welch = Row(
    "welch",
    targets={"cuda": 3.5, "cpu": 12},
    **_averaging(noise("c8", -1), nperseg=1024, return_onesided=False),
)
_spectrogram = Row("spectrogram", targets={"cuda": 3.5, "cpu": 3}, **_over_time(noise("f4", -1), 512, 256))
_hilbert = Row("hilbert", targets={"cuda": 3, "cpu": 2}, **_analytic(noise("f4", -1, 4096)))

HEADLINE = [_fir, _welch, _spectrogram, _hilbert]
FAMILIES = [
    _fir.variant("float32, 513 taps, odd length", **_filtering(odd(noise("f4", -1)), 513, mode="full")),
    _fir.variant("4001 complex taps", **_filtering(noise("c8", -1), 4001, "c8")),
    _fir.variant("float64", **_filtering(noise("f8", -1), 1025, "f8")),
    _welch.variant("float32, 4096", **_averaging(noise("f4", -1), nperseg=4096)),
    _welch.variant("float64, 1000, 64 rows", **_averaging(noise("f8", 64, -1), nperseg=1000)),
    _welch.variant("1021, a prime", **_averaging(noise("c8", -1), nperseg=1021, return_onesided=False)),
    _spectrogram.variant("510 with 255", **_over_time(noise("f4", -1), 510, 255)),
    _hilbert.variant("rows of 4097", **_analytic(noise("f4", -1, 4097))),
    _spectrogram.variant("400 with 240, odd length", **_over_time(odd(noise("f4", -1)), 400, 240)),
    _spectrogram.variant("float64, 2048", **_over_time(noise("f8", -1), 2048, 1024)),
    _hilbert.variant("rows of 1000", **_analytic(noise("f4", -1, 1000))),
    _hilbert.variant("float64, rows of 3003", **_analytic(noise("f8", -1, 3003))),
    _hilbert.variant("first axis", **_analytic(noise("f4", 1024, -1), 0)),
]
NAMESAKES = {
    "coherence": lambda signal, data: signal.coherence(data("f4", -1), data("f4", 1, -1)[0]),
    "csd": lambda signal, data: signal.csd(data("f4", -1), data("f4", 1, -1)[0]),
    "fftconvolve": lambda signal, data: signal.fftconvolve(data("f4", -1), data("f4", 1025)),
    "hilbert": lambda signal, data: signal.hilbert(data("f4", -1)),
    "oaconvolve": lambda signal, data: signal.oaconvolve(data("f4", -1), data("f4", 1025)),
    "periodogram": lambda signal, data: signal.periodogram(data("f4", -1)),
    "spectrogram": lambda signal, data: signal.spectrogram(data("f4", -1)),
    "welch": lambda signal, data: signal.welch(data("f4", -1)),
}
