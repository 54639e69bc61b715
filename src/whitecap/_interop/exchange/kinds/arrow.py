"""Arrow's columns, which must never be written to."""

from typing import Any

import pyarrow

from ..buffer import Buffer, of_numpy
from .kind import Kind, Layout


class _Arrow(Kind):
    title = "Arrow"
    layout = Layout.C_ORDER
    lives_on_gpu = False
    respects_read_only = True

    def describe(self, x: Any) -> Buffer:
        if x.null_count:
            raise TypeError("the Arrow array has nulls, which would be lost; fill them with .fill_null()")
        if isinstance(x, pyarrow.ChunkedArray) and x.num_chunks == 1:
            x = x.chunk(0)
        is_scattered = isinstance(x, pyarrow.ChunkedArray) or pyarrow.types.is_boolean(x.type)
        because = "Arrow keeps this array in several chunks, or as bits" if is_scattered else None
        return of_numpy(x.to_numpy(zero_copy_only=False), copied_because=because)

    def refusal(self, buffer: Buffer) -> str | None:
        if len(buffer.shape) == 1 and buffer.element.is_numpys and buffer.element.storage.kind != "c":
            return None
        return (
            f"an Arrow array has one axis of real numbers, not {buffer.element.name} of shape {buffer.shape}"
        )

    def cost(self, buffer: Buffer) -> str | None:
        return "Arrow packs booleans into bits" if buffer.element.name == "bool" else None

    def view(self, buffer: Buffer) -> Any:
        return pyarrow.array(buffer.in_numpy())


ARROW = _Arrow()
