"""How one sample is stored, and its way from bytes to floats and back."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

ByteOrder = Literal["<", ">"]


@dataclass(frozen=True)
class SampleFormat:
    """A real sample, or an I, Q pair of components.

    `unpack` and `pack` work on the host. `centre` and `quantise` take NumPy or CuPy arrays, so that
    samples cross to a GPU and back in their narrow stored type.
    """

    kind: str  # NumPy's letter: "f", "i" or "u"
    component_bytes: int
    byte_order: ByteOrder = "<"
    is_complex: bool = False
    padding_bits: int = 0  # low bits that are always zero, as with 20 bits stored in 24

    @property
    def components(self) -> int:
        return 2 if self.is_complex else 1

    @property
    def full_scale(self) -> int:
        """What to divide centred samples by for the range -1 to 1."""
        return 1 if self.kind == "f" else 1 << (8 * self.component_bytes - 1)

    def unpack(self, raw: bytes) -> NDArray[Any]:
        """The stored components as a flat array in native byte order."""
        if self.component_bytes != 3:
            return np.frombuffer(raw, self._stored_dtype).astype(self._native_dtype, copy=False)
        triples = np.frombuffer(raw, np.uint8).reshape(-1, 3)
        words = np.zeros((len(triples), 4), np.uint8)
        words[:, self._high_three_bytes] = triples
        return words.view(self._stored_dtype).ravel() >> 8

    def pack(self, stored: NDArray[Any]) -> bytes:
        if self.component_bytes != 3:
            return stored.astype(self._stored_dtype, copy=False).tobytes()
        words = (stored.ravel() << 8).astype(self._stored_dtype, copy=False)
        return words.view(np.uint8).reshape(-1, 4)[:, self._high_three_bytes].tobytes()

    def centre(self, stored: Any) -> Any:
        """Stored components as float64, unscaled, with silence at zero."""
        with np.errstate(invalid="ignore"):  # a signalling NaN is data like any other
            values = stored.astype(np.float64)
        if self.kind == "u":
            values -= float(self.full_scale)
        return values

    def quantise(self, values: Any) -> tuple[Any, int]:
        """The nearest storable components to centred `values`, and how many had to be clipped."""
        if self.kind == "f":
            return values.astype(self._native_dtype), 0
        step = float(1 << self.padding_bits)
        rounded = np.rint(values / step) * step if self.padding_bits else np.rint(values)
        limited = rounded.clip(-float(self.full_scale), self.full_scale - step)
        clipped = int(np.count_nonzero(limited != rounded))
        if self.kind == "u":
            limited += float(self.full_scale)
        return limited.astype(self._native_dtype), clipped

    @property
    def _native_dtype(self) -> np.dtype[Any]:
        return np.dtype(f"{self.kind}{4 if self.component_bytes == 3 else self.component_bytes}")

    @property
    def _stored_dtype(self) -> np.dtype[Any]:
        return self._native_dtype.newbyteorder(self.byte_order)

    @property
    def _high_three_bytes(self) -> slice:
        return slice(1, 4) if self.byte_order == "<" else slice(0, 3)
