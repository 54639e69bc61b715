"""Stream blocks fed in a few chunks, beside their own one-shot calls on the whole."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.signal

import whitecap

from ..row import Row, noise

_CHUNKS, _COMPARED = 4, 1024
_TAPS = scipy.signal.firwin(1025, 0.1).astype("f4")
_SHORT_TAPS = scipy.signal.firwin(63, 0.1).astype("f4")
_SEGMENTS = {"window": "hann", "nperseg": 1024, "noverlap": 512, "detrend": False, "return_onesided": False}


def _row(name: str, dtype: str, make: Callable[[Any], Any], one_shot: Callable[[Any, Any], Any]) -> Row:
    """The answer is the end of the last chunk's outputs, or of the tail if the chunks gave none."""

    def call(stream: Any, x: Any) -> Any:
        block, step = make(stream), len(x) // _CHUNKS + 1
        last = [block(x[first : first + step]) for first in range(0, len(x), step)][-1]
        return (last if last.size else block.flush())[..., -_COMPARED:]

    peer = {"one shot": lambda x: functools.partial(one_shot, whitecap.signal, x)}
    return Row(
        f"stream: {name}",
        call,
        (noise(dtype, -1),),
        targets={},
        peers={"cpu": peer, "cuda": peer},
        package="stream",
        reference=lambda x: np.asarray(one_shot(scipy.signal, x))[..., -_COMPARED:],
        in_cupy=False,
    )


HEADLINE: list[Row] = []
FAMILIES = [
    _row(
        "FIR, 63 taps",
        "f4",
        lambda stream: stream.FIR(_SHORT_TAPS),
        lambda signal, x: signal.convolve(x, _SHORT_TAPS)[: len(x)],
    ),
    _row(
        "FIR, 1025 taps",
        "c8",
        lambda stream: stream.FIR(_TAPS),
        lambda signal, x: signal.oaconvolve(x, _TAPS)[: len(x)],
    ),
    _row(
        "Spectrogram",
        "c8",
        lambda stream: stream.Spectrogram(**_SEGMENTS),
        lambda signal, x: signal.spectrogram(x, **_SEGMENTS)[2],
    ),
    _row(
        "Welch",
        "c8",
        lambda stream: stream.Welch(**_SEGMENTS),
        lambda signal, x: signal.welch(x, **_SEGMENTS)[1],
    ),
]
NAMESAKES: dict[str, Any] = {}
