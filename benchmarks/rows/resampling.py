"""Polyphase resampling."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..row import Array, Maker, Row, noise, odd

_CHIRP_SAMPLES = {"cuda": 10**8, "cpu": 10**7}


def _chirp_signal(device: str) -> Array:
    return np.cos(-(np.linspace(0, 10, _CHIRP_SAMPLES[device], endpoint=False) ** 2) / 6)


def _operations(taps: int, up: int) -> Callable[[Array], float]:
    return lambda y: 2 * y.size * taps / up * (2 if y.dtype.kind == "c" else 1)


def _poly(make: Maker, up: int, down: int, **options: Any) -> dict[str, Any]:
    return {
        "call": lambda signal, x: signal.resample_poly(x, up, down, **options),
        "inputs": (make,),
        "operations": _operations(20 * max(up, down) + 1, up),
    }


def _fir(make: Maker, up: int, down: int, taps: int, axis: int = -1) -> dict[str, Any]:
    return {
        "call": lambda signal, x, h: signal.upfirdn(h, x, up, down, axis),
        "inputs": (make, noise("f4", taps)),
        "operations": _operations(taps, up),
    }


def _sound(make: Maker, up: int = 160, down: int = 147, axis: int = -1) -> dict[str, Any]:
    def with_soxr(x: Any) -> Callable[[], Any]:
        import soxr

        return lambda: soxr.resample(x if axis == 0 else x.T, down, up, quality="LQ")

    def with_torchaudio(x: Any) -> Callable[[], Any]:
        import torch
        import torchaudio

        tensor = torch.from_dlpack(x).movedim(axis, -1)
        resample = torchaudio.transforms.Resample(down, up, dtype=tensor.dtype).to(tensor.device)
        return lambda: resample(tensor.contiguous())

    peers = {"cpu": {"soxr": with_soxr}, "cuda": {"torchaudio": with_torchaudio}}
    return _poly(make, up, down, axis=axis) | {"peers": peers}


_KAISER = ("kaiser", 0.5)
_chirp = Row("resample_chirp", targets={"cuda": 5.5, "cpu": 5}, **_poly(_chirp_signal, 2, 3, window=_KAISER))
_audio = Row("resample_audio", targets={"cuda": 8, "cpu": 4}, **_sound(noise("f4", 64, -1)))
_iq = Row("decimate_iq", targets={"cuda": 5, "cpu": 25}, **_fir(noise("c8", -1), 1, 10, 201))
_small = Row("small_resample", targets={"cuda": 20, "cpu": 8}, **_poly(noise("c8", 4096), 2, 3))

HEADLINE = [_chirp, _audio, _iq, _small]
FAMILIES = [
    _chirp.variant("3/2, odd length", **_poly(odd(noise("f8", -1)), 3, 2, window=_KAISER)),
    _chirp.variant("5/7, Hann", **_poly(noise("f8", -1), 5, 7, window="hann")),
    _chirp.variant("float32", **_poly(noise("f4", -1), 2, 3, window=_KAISER)),
    _chirp.variant("complex128", **_poly(noise("c16", -1), 2, 3, window=_KAISER)),
    _chirp.variant("int16", **_poly(noise("i2", -1), 2, 3, window=_KAISER)),
    _chirp.variant("8/1, float32", **_poly(lambda device: noise("f4", -1)(device)[::8].copy(), 8, 1)),
    _chirp.variant("rows of 100", **_poly(noise("f8", -1, 100), 2, 3, axis=1)),
    _chirp.variant("first axis, 1000 columns", **_poly(noise("f8", -1, 1000), 2, 3)),
    _chirp.variant("reflect", **_poly(noise("f8", -1), 2, 3, padtype="reflect")),
    _chirp.variant("mean", **_poly(noise("f8", -1), 2, 3, padtype="mean")),
    _audio.variant("147/160, 61 odd rows", **_sound(odd(noise("f4", 61, -1)), 147, 160)),
    _audio.variant("160/441", **_sound(noise("f4", 64, -1), 160, 441)),
    _audio.variant("float64", **_sound(noise("f8", 64, -1))),
    _audio.variant("first axis", **_sound(noise("f4", -1, 64), axis=0)),
    _audio.variant("interleaved stereo", **_sound(noise("f4", -1, 2), axis=0)),
    _iq.variant("1/8, 127 taps, odd length", **_fir(odd(noise("c8", -1)), 1, 8, 127)),
    _iq.variant("1/100, 2001 taps", **_fir(noise("c8", -1), 1, 100, 2001)),
    _iq.variant("1/4, 1025 taps", **_fir(noise("c8", -1), 1, 4, 1025)),
    _iq.variant("400/1333, 26661 taps", **_fir(noise("c8", -1), 400, 1333, 26661)),
    _iq.variant("147/8000, 160001 taps", **_fir(noise("c8", -1), 147, 8000, 160001)),
    _iq.variant("float32", **_fir(noise("f4", -1), 1, 10, 201)),
    _iq.variant("first axis, 16 columns", **_fir(noise("c8", -1, 16), 1, 10, 201, axis=0)),
    _small.variant("3/2, float32, 5001", **_poly(noise("f4", 5001), 3, 2)),
    _small.variant("160/147, float64", **_poly(noise("f8", 4096), 160, 147)),
]
NAMESAKES = {
    "resample_poly": lambda signal, data: signal.resample_poly(data("f4", -1), 3, 2),
    "upfirdn": lambda signal, data: signal.upfirdn(data("f4", 31), data("f4", -1), 2, 5),
}
