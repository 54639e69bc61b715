"""CuPy arrays."""

from typing import Any

from ..buffer import Buffer, of_cupy
from ..copies import in_current_stream
from ..elements import dtype_of
from .kind import Kind, Layout


class _CuPy(Kind):
    title = "CuPy"
    is_native = True
    layout = Layout.ANY
    lives_on_host = False
    views_mapped_memory = True

    def describe(self, x: Any) -> Buffer:
        return of_cupy(x)

    def view(self, buffer: Buffer) -> Any:
        array = in_current_stream(buffer)
        return array if buffer.element.is_numpys else array.view(dtype_of(buffer.element))


CUPY = _CuPy()
