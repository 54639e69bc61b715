"""Tuning and demodulation. Their target is that of the whole receiver, in `paths`."""

import importlib
from collections.abc import Callable
from typing import Any

import numpy as np

from ..row import Peer, Row, noise

_FREQ, _FS = 250e3, 2.4e6
_MODULES = {"cpu": ("numpy", "scipy.signal"), "cuda": ("cupy", "cupyx.scipy.signal")}


def _shifted(xp: Any, signal: Any, x: Any) -> Any:
    return x * xp.exp(xp.arange(len(x)) * _FREQ % _FS * (-2j * np.pi / _FS))


def _demodulated(xp: Any, signal: Any, x: Any) -> Any:
    return xp.angle(x[1:] * x[:-1].conj())


def _tuned(xp: Any, signal: Any, raw: Any, taps: Any) -> Any:
    """For 201 taps and a factor of 10, without the outputs that wait for `flush()`."""
    iq = (raw.astype(np.float32) / 128 - 1).view(np.complex64)[:, 0]
    return signal.upfirdn(taps, _shifted(xp, signal, iq).astype(np.complex64), 1, 10)[10 : -(-len(iq) // 10)]


def _beside(array_code: Callable[..., Any]) -> dict[str, Any]:
    """The same in the array code of each device, which on the host is the reference too."""

    def peer(device: str) -> Peer:
        return lambda *inputs: lambda: array_code(*map(importlib.import_module, _MODULES[device]), *inputs)

    peers = {device: {modules[0]: peer(device)} for device, modules in _MODULES.items()}
    return {"targets": {}, "peers": peers, "reference": lambda *inputs: peer("cpu")(*inputs)()}


HEADLINE: list[Row] = []
FAMILIES = [
    Row(
        "freq_shift",
        lambda signal, x: signal.freq_shift(x, _FREQ, _FS),
        (noise("c8", -1),),
        roundings=1e5,  # 64 bits of phase, over 2**26 samples
        **_beside(_shifted),
    ),
    Row(
        "fm_demod",
        lambda signal, x: signal.fm_demod(x),
        (noise("c8", -1),),
        in_cupy=False,
        **_beside(_demodulated),
    ),
    Row(
        "Mixer: cu8, 1/10, 201 taps",
        lambda stream, raw, taps: stream.Mixer(_FREQ, _FS, down=10, taps=taps, raw=True)(raw),
        (noise("u1", -1, 2), noise("f4", 201)),
        package="stream",
        in_cupy=False,
        **_beside(_tuned),
    ),
]
NAMESAKES = {
    "freq_shift": lambda signal, data: signal.freq_shift(data("c8", -1), _FREQ, _FS),
    "fm_demod": lambda signal, data: signal.fm_demod(data("c8", -1)),
}
