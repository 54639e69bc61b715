"""Numba's device arrays."""

from typing import Any

from numba import cuda

from ..buffer import Buffer
from ..capsules import Exported
from .kind import Kind
from .protocols import of_cuda_interface


class _Numba(Kind):
    title = "Numba"
    lives_on_host = False
    views_mapped_memory = True

    def describe(self, x: Any) -> Buffer:
        return of_cuda_interface(x)

    def refusal(self, buffer: Buffer) -> str | None:
        return None if buffer.element.is_numpys else f"Numba has no {buffer.element.name}"

    def obstacle(self, buffer: Buffer) -> str | None:
        if 0 in buffer.strides and not buffer.is_empty:
            return "Numba takes a broadcast array for a compact one, and would download wrong values"
        return super().obstacle(buffer)

    def view(self, buffer: Buffer) -> Any:
        with cuda.gpus[buffer.gpu]:
            return cuda.as_cuda_array(Exported(buffer))


NUMBA = _Numba()
