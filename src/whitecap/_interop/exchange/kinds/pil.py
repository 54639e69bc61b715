"""PIL images. They give out only copies, and can view the memory of three modes."""

from typing import Any

import numpy as np
from PIL import Image, ImageMode

from ..buffer import Buffer, of_numpy
from .kind import Kind, Layout

_MODES = {
    ("bool", 1): "1", ("uint8", 1): "L", ("uint8", 2): "LA", ("uint8", 3): "RGB", ("uint8", 4): "RGBA",
    ("uint16", 1): "I;16", ("int32", 1): "I", ("float32", 1): "F",
}  # fmt: skip
_SHARED_MODES = ("L", "RGBA", "CMYK", "I;16")
_PALETTE_MODES = ("P", "PA")


class _Pil(Kind):
    """`colours` is the mode of an image to imitate, such as HSV, for 8-bit arrays with as many bands."""

    title = "PIL"
    layout = Layout.C_ORDER
    lives_on_gpu = False
    respects_read_only = True  # it copies a shared image before the first write

    def __init__(self, colours: str | None = None) -> None:
        self._colours = colours

    def imitating(self, x: Any) -> Kind:
        return _Pil(x.mode) if len(x.getbands()) > 1 and x.mode not in _PALETTE_MODES else self

    def describe(self, x: Any) -> Buffer:
        if x.mode in _PALETTE_MODES:  # the pixels are indices
            x = x.convert("RGBA" if x.has_transparency_data else "RGB")
        pixels = np.asarray(x)
        pixels = (
            pixels.view(np.uint8) != 0 if x.mode == "1" else pixels.astype(pixels.dtype.newbyteorder("="))
        )
        return of_numpy(pixels, copied_because="PIL does not lend its pixels")

    def refusal(self, buffer: Buffer) -> str | None:
        if self._mode(buffer) is not None:
            return None
        return (
            f"PIL has no mode for {buffer.element.name} of shape {buffer.shape}; it holds (H, W) of bool, "
            "uint8, uint16, int32 or float32, and (H, W, 2 to 4) of uint8"
        )

    def cost(self, buffer: Buffer) -> str | None:
        mode = self._mode(buffer)
        return None if mode in _SHARED_MODES else f"PIL keeps the mode {mode} in a layout of its own"

    def view(self, buffer: Buffer) -> Any:
        mode, (height, width) = self._mode(buffer), buffer.shape[:2]
        assert mode is not None
        if buffer.is_empty:
            return Image.new(mode, (width, height))
        pixels = buffer.in_numpy().reshape(-1).view(np.uint8)
        return Image.frombuffer(mode, (width, height), pixels, "raw", "1;8" if mode == "1" else mode, 0, 1)

    def _mode(self, buffer: Buffer) -> str | None:
        if len(buffer.shape) not in (2, 3):
            return None
        bands = buffer.shape[2] if len(buffer.shape) == 3 else 1
        usual = _MODES.get((buffer.element.name, bands))
        fits = usual and self._colours and len(ImageMode.getmode(self._colours).bands) == bands
        return self._colours if fits else usual


PIL = _Pil()
