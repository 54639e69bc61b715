"""Direct convolution, and the filters made of it."""

import math
from collections.abc import Callable
from typing import Any

from ..row import ELEMENTS, Array, Maker, Row, gaussian, noise, odd


def _image(dtype: str, trimmed: int = 0) -> Maker:
    def make(device: str) -> Array:
        side = math.isqrt(ELEMENTS[device]) - trimmed
        return gaussian((side, side), dtype)

    return make


def _fir(
    make: Maker, taps: int, dtype: str = "f4", name: str = "convolve", mode: str = "same"
) -> dict[str, Any]:
    def with_torch(x: Any, h: Any) -> Callable[[], Any]:
        import torch

        samples, weights = (torch.from_dlpack(each)[None, None] for each in (x, h[::-1].copy()))
        return lambda: torch.nn.functional.conv1d(samples, weights, padding=taps // 2)

    def in_blocks_by_scipy(x: Any, h: Any) -> Callable[[], Any]:
        import scipy.signal

        return lambda: scipy.signal.oaconvolve(x, h, mode)

    def in_blocks_by_cupy(x: Any, h: Any) -> Callable[[], Any]:
        import cupyx.scipy.signal

        return lambda: cupyx.scipy.signal.oaconvolve(x, h, mode)

    return {
        "call": lambda signal, x, h: getattr(signal, name)(x, h, mode, "direct"),
        "inputs": (make, noise(dtype, taps)),
        "operations": lambda y: 2 * y.size * taps,
        "peers": {
            "cpu": {"oaconvolve": in_blocks_by_scipy},
            "cuda": {"torch": with_torch, "oaconvolve": in_blocks_by_cupy},
        },
    }


def _stencil(make: Maker, side: int, dtype: str = "f4", boundary: str = "fill") -> dict[str, Any]:
    def with_opencv(x: Any, k: Any) -> Callable[[], Any]:
        import cv2

        border = {"fill": cv2.BORDER_CONSTANT, "symm": cv2.BORDER_REFLECT}[boundary]
        flipped = k[::-1, ::-1].copy()
        return lambda: cv2.filter2D(x, -1, flipped, borderType=border)

    def with_cucim(x: Any, k: Any) -> Callable[[], Any]:
        from cucim.skimage._vendored import ndimage

        return lambda: ndimage.convolve(x, k, mode={"fill": "constant", "symm": "reflect"}[boundary])

    return {
        "call": lambda signal, x, k: signal.convolve2d(x, k, "same", boundary),
        "inputs": (make, noise(dtype, side, side)),
        "operations": lambda y: 2 * y.size * side**2,
        "peers": {"cpu": {"opencv": with_opencv}, "cuda": {"cucim": with_cucim}},
    }


_short = Row("fir_short", targets={"cuda": 7, "cpu": 7}, **_fir(noise("f4", -1), 63))
_2d = Row("convolve2d", targets={"cuda": 6.5, "cpu": 1}, **_stencil(_image("f4"), 7))

HEADLINE = [_short, _2d]
FAMILIES = [
    _short.variant("correlate, 40 taps, odd length", **_fir(odd(noise("f4", -1)), 40, name="correlate")),
    _short.variant("float64, full", **_fir(noise("f8", -1), 63, "f8", mode="full")),
    _2d.variant("5 by 5, odd size, symm", **_stencil(_image("f4", trimmed=13), 5, boundary="symm")),
    _2d.variant("6 by 6, float64", **_stencil(_image("f8"), 6, "f8")),
]
NAMESAKES = {
    "choose_conv_method": lambda signal, data: signal.choose_conv_method(data("f4", -1), data("f4", 63)),
    "convolve": lambda signal, data: signal.convolve(data("f4", -1), data("f4", 255)),
    "convolve2d": lambda signal, data: signal.convolve2d(data("f4", -1, 1000), data("f4", 5, 5)),
    "correlate": lambda signal, data: signal.correlate(data("f8", -1), data("f8", 31), "same"),
    "correlate2d": lambda signal, data: signal.correlate2d(
        data("f8", -1, 1000), data("f8", 3, 3), "same", "symm"
    ),
    "savgol_filter": lambda signal, data: signal.savgol_filter(data("f8", -1), 21, 3),
    "sepfir2d": lambda signal, data: signal.sepfir2d(data("f4", -1, 1000), data("f4", 9), data("f4", 7)),
    "wiener": lambda signal, data: signal.wiener(data("f8", -1, 1000), 5),
}
