"""What an adapter says of its kind of array."""

import enum
from typing import Any

from ...._core.host_memory import WIDE_ALIGNMENT
from ..buffer import Buffer

_NEW_GPU_ALIGNMENT = 256  # all that a kernel compiled for fresh allocations can assume


class Layout(enum.Enum):
    ANY = enum.auto()
    FORWARD = "negative strides"
    DENSE = "gaps, overlaps or negative strides"
    C_ORDER = "any layout but C order"


class Kind:
    """The defaults suit a library that may write to any array, on the host or a GPU."""

    title: str
    is_native = False  # whitecap's functions take it as it is
    layout = Layout.FORWARD
    lives_on_host = True
    lives_on_gpu = True
    respects_read_only = False
    needs_wide_alignment = False
    views_mapped_memory = False

    def describe(self, x: Any) -> Buffer:
        raise NotImplementedError

    def view(self, buffer: Buffer) -> Any:
        """An array of this kind, for a buffer with no refusal and no obstacle."""
        raise NotImplementedError

    def is_an_array(self, x: Any) -> bool:
        """For a class that has other uses too."""
        return True

    def imitating(self, x: Any) -> "Kind":
        """The adapter that makes arrays like x."""
        return self

    def own(self, x: Any, device: Any, copy: bool | None) -> Any | None:
        """`convert` of one of its own arrays, or None to go by way of a buffer."""
        return x if device is None and not copy else None

    def refusal(self, buffer: Buffer) -> str | None:
        """Why this kind cannot hold the shape or element type at all."""
        return None

    def cost(self, buffer: Buffer) -> str | None:
        """Why `view` itself will copy."""
        return None

    def obstacle(self, buffer: Buffer) -> str | None:
        """Why `view` needs a copy of this memory."""
        if buffer.is_swapped:
            return f"{self.title} needs the machine's byte order"
        if not buffer.is_aligned:
            return f"{self.title} needs an address and strides that are multiples of the element's size"
        if not self._takes_layout(buffer):
            return f"{self.title} cannot view {self.layout.value}"
        if not (buffer.is_writable or self.respects_read_only):
            return f"the source is read-only, and {self.title} could write to it"
        alignment = WIDE_ALIGNMENT if buffer.gpu is None else _NEW_GPU_ALIGNMENT
        if self.needs_wide_alignment and buffer.address % alignment:
            return f"{self.title} needs an address that is a multiple of {alignment}"
        return None

    def _takes_layout(self, buffer: Buffer) -> bool:
        if self.layout is Layout.C_ORDER:
            return buffer.is_c_ordered
        if self.layout is Layout.DENSE:
            return buffer.is_dense
        return self.layout is Layout.ANY or min(buffer.strides, default=0) >= 0
