"""OpenCV's GpuMat: rows of packed pixels, at any pitch. Its own DLPack leaks, and orders no streams."""

import sys
import threading
from typing import Any

import cv2

from ... import gpu, streams
from .. import elements
from ..buffer import Buffer, described
from ..copies import copied, fill
from .kind import Kind

_DEPTH_NAMES = {
    "uint8": "8U", "int8": "8S", "uint16": "16U", "int16": "16S", "int32": "32S", "float16": "16F",
    "float32": "32F", "float64": "64F", "bool": "Bool", "bfloat16": "16BF", "uint32": "32U", "int64": "64S",
    "uint64": "64U",
}  # fmt: skip
# OpenCV 4 lacks the last five, and numbers the types differently.
_DEPTHS = {
    name: getattr(cv2, f"CV_{code}") for name, code in _DEPTH_NAMES.items() if hasattr(cv2, f"CV_{code}")
}
_ELEMENTS = {depth: elements.named(name) for name, depth in _DEPTHS.items()}
_MOST_CHANNELS = 128  # OpenCV 5's limit; version 4 allows 512
_MOST_SIDE = 2**31 - 1


class _GpuMat(Kind):
    title = "GpuMat"
    lives_on_host = False

    def describe(self, x: Any) -> Buffer:
        if x.depth() not in _ELEMENTS:
            raise TypeError(f"whitecap does not know the depth {x.depth()} of this GpuMat")
        (columns, rows), rank = x.size(), 2 if x.channels() == 1 else 3
        shape, strides = (rows, columns, x.channels())[:rank], (x.step, x.elemSize(), x.elemSize1())[:rank]
        if x.empty():
            return described(0, shape, None, _ELEMENTS[x.depth()], x, gpu=gpu.current())
        number = gpu.holding(x.cudaPtr())
        streams.wait_for_all(number)
        owner = x, x.rowRange(0, rows), _held.memory_at(x.cudaPtr())  # a second header outlasts x.release()
        return described(x.cudaPtr(), shape, strides, _ELEMENTS[x.depth()], owner, gpu=number)

    def refusal(self, buffer: Buffer) -> str | None:
        shape = buffer.shape
        if (
            len(shape) not in (2, 3)
            or buffer.is_empty
            or max(shape) > _MOST_SIDE
            or _channels(buffer) > _MOST_CHANNELS
        ):
            return f"a GpuMat has rows, columns and up to {_MOST_CHANNELS} channels, not the shape {shape}"
        return None if buffer.element.name in _DEPTHS else f"this OpenCV has no {buffer.element.name}"

    def cost(self, buffer: Buffer) -> str | None:
        return "a GpuMat cannot keep another library's memory alive"

    def obstacle(self, buffer: Buffer) -> str | None:
        return None

    def view(self, buffer: Buffer) -> Any:
        assert buffer.gpu is not None
        rows, columns = buffer.shape[:2]
        code = cv2.CV_MAKETYPE(_DEPTHS[buffer.element.name], _channels(buffer))
        if not cv2.cuda.getCudaEnabledDeviceCount():  # this build can wrap GPU memory, but not allocate it
            fresh = copied(buffer, buffer.gpu).lent_to(None)
            mat = cv2.cuda.createGpuMatFromCudaMemory(rows, columns, code, fresh.address, fresh.strides[0])
            _held.add(mat, fresh)
            return mat
        with gpu.cupy().cuda.Device(buffer.gpu):
            mat = cv2.cuda.GpuMat(rows, columns, code)
        target = self.describe(mat)
        if len(buffer.shape) > len(target.shape):
            buffer = buffer._replace(shape=buffer.shape[:2], strides=buffer.strides[:2])
        fill(target, buffer)
        streams.wait_for_all(target.gpu or 0)
        return mat


def _channels(buffer: Buffer) -> int:
    return buffer.shape[2] if len(buffer.shape) == 3 else 1


class _Held:
    """The memory behind GpuMats that only wrap it. They take no weak reference, so this counts theirs."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pairs: list[tuple[Any, Buffer]] = []

    def add(self, mat: Any, memory: Buffer) -> None:
        unused = (object(), memory)
        with self._lock:
            kept = [pair for pair in self._pairs if sys.getrefcount(pair[0]) > sys.getrefcount(unused[0])]
            self._pairs = [*kept, (mat, memory)]

    def memory_at(self, address: int) -> Buffer | None:
        held = (memory for _, memory in self._pairs)
        return next(
            (each for each in held if 0 <= address - each.address < each.shape[0] * each.strides[0]), None
        )


_held = _Held()
GPUMAT = _GpuMat()
