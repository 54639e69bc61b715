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


class DropIn(_CuPy):
    """The GPU arrays of `whitecap.numpy`. Their methods give scalars, so functions work on plain views."""

    title = "whitecap.numpy"
    is_native = False

    def __init__(self, cls: type) -> None:
        self._class = cls

    def view(self, buffer: Buffer) -> Any:
        return super().view(buffer).view(type=self._class)


CUPY = _CuPy()
