"""ONNX Runtime's values. The capsules of older versions, such as 1.30, spell booleans as bytes."""

from typing import Any

import numpy as np
from onnxruntime import OrtValue

from .. import elements
from ..buffer import Buffer
from ..capsules import Exported
from .protocols import Stranger

_BOOL, _BYTE = elements.named("bool"), elements.named("uint8")


class _BytesForBooleans(Exported):
    dtype = np.dtype(bool)  # which is where the importer looks


class _OnnxRuntime(Stranger):
    def describe(self, x: Any) -> Buffer:
        buffer = super().describe(x)
        return buffer._replace(element=_BOOL) if x.data_type() == "tensor(bool)" else buffer

    def view(self, buffer: Buffer) -> Any:
        try:
            return super().view(buffer)
        except TypeError:
            if buffer.element != _BOOL:
                raise
        return OrtValue.from_dlpack(_BytesForBooleans(buffer._replace(element=_BYTE)))


ONNXRUNTIME = _OnnxRuntime(OrtValue)
