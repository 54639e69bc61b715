"""How one sample is stored, and its way from bytes to floats and back."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .._core import full_scale
from .._core.cached import cached
from .._ops.widen import Widening
from ._problems import RecordingError

ByteOrder = Literal["<", ">"]

_DATATYPE = re.compile(
    r"(?P<field>[rc])(?P<kind>f(?=32|64)|i(?!64)|u(?!24|64))(?P<bits>8|16|24|32|64)(_[lb]e)?"
)
_OTHER_SPELLINGS = {
    "cs8": "ci8",
    "cs16": "ci16_le",
    "sc16": "ci16_le",
    "fc32": "cf32_le",
    "complex64": "cf32_le",
}
_FLOAT32_BITS = 24


@dataclass(frozen=True)
class SampleFormat:
    """A real sample, or an I, Q pair of components.

    `unpack` and `pack` work on the host. `widening` and `quantise` serve NumPy or CuPy arrays, so that
    samples cross to a GPU and back in their narrow stored type.
    """

    kind: str  # NumPy's letter: "f", "i" or "u"
    component_bytes: int
    byte_order: ByteOrder = "<"
    is_complex: bool = False
    padding_bits: int = 0  # low bits that are always zero, as with 20 bits stored in 24
    sign_bits: int = 0  # high bits that only repeat the sign, as with 24 bits stored in 32

    @property
    def components(self) -> int:
        return 2 if self.is_complex else 1

    @property
    def sample_bytes(self) -> int:
        return self.components * self.component_bytes

    @property
    def bits(self) -> int:
        return 8 * self.component_bytes - self.sign_bits

    @property
    def datatype(self) -> str:
        """In SigMF's spelling, which also serves for the 24-bit types that SigMF lacks."""
        order = "" if self.component_bytes == 1 else "_le" if self.byte_order == "<" else "_be"
        return f"{'c' if self.is_complex else 'r'}{self.kind}{8 * self.component_bytes}{order}"

    @property
    def full_scale(self) -> int:
        """What to divide centred samples by for the range -1 to 1."""
        return 1 if self.kind == "f" else full_scale.full_scale(self.bits)

    @cached
    def native_dtype(self) -> np.dtype[Any]:
        return np.dtype(f"{self.kind}{4 if self.component_bytes == 3 else self.component_bytes}")

    @cached
    def widening(self) -> Widening:
        """The usual scaling, into the narrowest float that loses nothing."""
        is_narrow = self.bits <= (32 if self.kind == "f" else _FLOAT32_BITS)
        zero = full_scale.zero_level(self.kind, self.bits)
        return Widening(float(zero), 1 / self.full_scale, np.dtype("f4" if is_narrow else "f8"))

    def unpack(self, raw: Any) -> NDArray[Any]:
        """The components in a buffer as a flat, aligned array in native byte order: a view if it can be."""
        if self.component_bytes != 3:
            return np.require(np.frombuffer(raw, self._stored_dtype), self.native_dtype, "A")
        # Words that overlap by a byte hold each component in their high part, and a shift drops the rest.
        spare = (b"\0", raw) if self.byte_order == "<" else (raw, b"\0")
        words = np.ndarray(len(raw) // 3, self._stored_dtype, b"".join(spare), strides=(3,))
        return words >> 8

    def pack(self, stored: NDArray[Any]) -> Any:
        """The bytes of the components, as a buffer."""
        if self.component_bytes != 3:
            return np.ascontiguousarray(stored, self._stored_dtype).reshape(-1).view(np.uint8).data
        words = (stored.ravel() << 8).astype(self._stored_dtype, copy=False)
        high_bytes = slice(1, 4) if self.byte_order == "<" else slice(0, 3)
        return words.view(np.uint8).reshape(-1, 4)[:, high_bytes].tobytes()

    def quantise(self, values: Any) -> tuple[Any, int]:
        """The nearest storable components to `values`, whose full scale is 1, and how many did not fit."""
        with np.errstate(over="ignore", invalid="ignore"):
            if self.kind == "f":
                return values.astype(self.native_dtype, copy=False), 0
            zero, _, exact = self.widening
            steps = float(self.full_scale >> self.padding_bits)
            rounded = values.astype(np.promote_types(values.dtype, exact), copy=False) * steps
            limited = np.rint(rounded, out=rounded).clip(-steps, steps - 1)
            if clipped := int(np.count_nonzero(limited != rounded)):
                limited[np.isnan(rounded)] = 0
        if self.padding_bits:
            limited *= float(1 << self.padding_bits)
        if zero:
            limited += zero
        return limited.astype(self.native_dtype), clipped

    @cached
    def _stored_dtype(self) -> np.dtype[Any]:
        return self.native_dtype.newbyteorder(self.byte_order)


def parse_datatype(path: Path, datatype: str) -> SampleFormat:
    parts = _DATATYPE.fullmatch(datatype)
    if parts is None:
        meant = _OTHER_SPELLINGS.get(datatype.lower())
        advice = f"; write {meant}" if meant else ", such as cf32_le, ri16_be or cu8"
        raise RecordingError(path, f"{datatype!r} is not a SigMF datatype{advice}")
    component_bytes = int(parts["bits"]) // 8
    if component_bytes > 1 and "_" not in datatype:
        raise RecordingError(path, f"the datatype {datatype!r} needs a byte order: add _le or _be")
    is_big_endian = component_bytes > 1 and datatype.endswith("_be")
    return SampleFormat(parts["kind"], component_bytes, ">" if is_big_endian else "<", parts["field"] == "c")
