"""Lists and memoryviews."""

from typing import Any

import numpy as np

from ..buffer import Buffer
from .kind import Kind
from .numpy import NUMPY


class _Builtin(Kind):
    is_native = True
    lives_on_gpu = False

    def describe(self, x: Any) -> Buffer:
        return NUMPY.describe(x)

    def obstacle(self, buffer: Buffer) -> str | None:
        return None


class _List(_Builtin):
    title = "a list"

    def cost(self, buffer: Buffer) -> str | None:
        return "a list holds Python numbers"

    def view(self, buffer: Buffer) -> Any:
        array = NUMPY.view(buffer)
        return (array if buffer.element.is_numpys else array.astype(np.float32)).tolist()


class _Memoryview(_Builtin):
    title = "memoryview"

    def refusal(self, buffer: Buffer) -> str | None:
        return None if buffer.element.is_numpys else f"Python's buffers have no {buffer.element.name}"

    def view(self, buffer: Buffer) -> Any:
        return buffer.in_numpy().data


LIST, MEMORYVIEW = _List(), _Memoryview()
