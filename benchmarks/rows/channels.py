"""The polyphase channelizer."""

from typing import Any

import numpy as np
import scipy.fft

from ..row import Array, Maker, Row, noise, odd


def by_branches(x: Array, h: Array, width: int) -> Array:
    """`channelize_poly` in plain NumPy: one pass for each tap of a branch."""
    rows = x[..., : x.shape[-1] // width * width].reshape(*x.shape[:-1], -1, width)[..., ::-1]
    sums = np.zeros(rows.shape, np.result_type(x, h, np.complex64))
    for age, taps in enumerate(np.pad(h, (0, -len(h) % width)).reshape(-1, width)):
        sums[..., age:, :] += rows[..., : rows.shape[-2] - age, :] * taps
    return scipy.fft.ifft(sums, norm="forward", overwrite_x=True).swapaxes(-1, -2)


def _splitting(make: Maker, width: int, taps: int, tap_dtype: str = "f4") -> dict[str, Any]:
    return {
        "call": lambda signal, x, h: signal.channelize_poly(x, h, width),
        "inputs": (make, noise(tap_dtype, taps)),
        "reference": lambda x, h: by_branches(x, h, width),
        "peers": {"cpu": {"numpy": lambda x, h: lambda: by_branches(x, h, width)}},
    }


_channelize = Row("channelize", targets={"cuda": 8}, **_splitting(noise("c8", -1), 64, 1024))

HEADLINE = [_channelize]
FAMILIES = [
    _channelize.variant("4 channels, 48 taps", **_splitting(noise("c8", -1), 4, 48)),
    _channelize.variant("10 channels, 320 taps, odd length", **_splitting(odd(noise("c8", -1)), 10, 320)),
    _channelize.variant("100 channels, 1200 taps", **_splitting(noise("c8", -1), 100, 1200)),
    _channelize.variant("101 channels, a prime", **_splitting(noise("c8", -1), 101, 1616)),
    _channelize.variant("1024 channels, 8192 taps", **_splitting(noise("c8", -1), 1024, 8192)),
    _channelize.variant("16384 channels, 65536 taps", **_splitting(noise("c8", -1), 16384, 65536)),
    _channelize.variant("float32, 256 channels", **_splitting(noise("f4", -1), 256, 2048)),
    _channelize.variant("complex128", **_splitting(noise("c16", -1), 64, 1024, "f8")),
    _channelize.variant("complex taps", **_splitting(noise("c8", -1), 32, 512, "c8")),
    _channelize.variant("64 rows, 1025 taps", in_cupy=False, **_splitting(noise("c8", 64, -1), 64, 1025)),
]
NAMESAKES = {
    "channelize_poly": lambda signal, data: signal.channelize_poly(
        data("c8", -1), data.fixed(np.hanning(1024).astype("f4")), 64
    ),
}
