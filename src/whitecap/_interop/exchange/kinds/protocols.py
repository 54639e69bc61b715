"""Arrays known only by a protocol: DLPack objects, raw capsules and the CUDA Array Interface."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ... import gpu, streams
from .. import elements
from ..buffer import Buffer, described
from ..capsules import Exported, ask, consume, is_dlpacks
from .kind import Kind, Layout


def of_cuda_interface(x: Any) -> Buffer:
    """If it names no stream, this waits for the whole GPU: PyCUDA and older producers never name one."""
    interface = x.__cuda_array_interface__
    dtype, (address, is_read_only) = np.dtype(interface["typestr"]), interface["data"]
    if interface.get("mask") is not None:
        raise TypeError(
            f"this {type(x).__name__} has a mask, which would be lost; fill the masked values first"
        )
    if not dtype.isnative:
        raise TypeError(f"this {type(x).__name__} is byte-swapped, which no GPU library reads")
    buffer = described(address, interface["shape"], interface.get("strides"), elements.named(dtype.name), x)
    number = gpu.current() if buffer.is_empty else gpu.holding(address)
    stream = interface.get("stream")
    if stream is None:
        streams.wait_for_all(number)
    else:
        stream = stream or streams.LEGACY
    return buffer._replace(is_writable=not is_read_only, gpu=number, stream=stream)


class _DLPack(Kind):
    title = "a DLPack consumer"

    def describe(self, x: Any) -> Buffer:
        return ask(x)

    def view(self, buffer: Buffer) -> Any:
        return Exported(buffer)


class _Capsule(Kind):
    """Of the legacy form, and laid out for the strictest of those who take capsules."""

    title = "the consumer of a raw capsule"
    layout = Layout.C_ORDER
    needs_wide_alignment = True

    def describe(self, x: Any) -> Buffer:
        return consume(x)

    def is_an_array(self, x: Any) -> bool:
        return is_dlpacks(x)  # a C callback comes in a capsule too

    def view(self, buffer: Buffer) -> Any:
        return Exported(buffer).__dlpack__(stream=-1)

    def own(self, x: Any, device: Any, copy: bool | None) -> None:
        return None


class Stranger(Kind):
    """Any other class with one of the protocols. It is a target if it or its package has `from_dlpack`."""

    layout = Layout.C_ORDER

    def __init__(self, cls: type) -> None:
        self._class, self.title = cls, cls.__name__
        self.needs_wide_alignment = cls.__module__.partition(".")[0] == "tvm"

    def describe(self, x: Any) -> Buffer:
        return ask(x) if hasattr(type(x), "__dlpack__") else of_cuda_interface(x)

    def refusal(self, buffer: Buffer) -> str | None:
        if self._importer() is None:
            return f"neither {self.title} nor its package has a from_dlpack function"
        return None

    def view(self, buffer: Buffer) -> Any:
        importer = self._importer()
        assert importer is not None
        try:
            try:
                made = importer(Exported(buffer))
            except TypeError:
                made = importer(CAPSULE.view(buffer))
            element = self.describe(made).element
        except Exception as error:  # each library refuses a type or a device in its own way
            raise TypeError(f"{self.title} refused an array of {buffer.element.name}: {error}") from error
        if element != buffer.element:
            raise TypeError(f"{self.title} would turn {buffer.element.name} into {element.name}")
        return made

    def _importer(self) -> Callable[[Any], Any] | None:
        parts = self._class.__module__.split(".")
        modules = [sys.modules.get(".".join(parts[:count])) for count in range(len(parts), 0, -1)]
        return next(
            filter(None, (getattr(home, "from_dlpack", None) for home in (self._class, *modules))), None
        )


DLPACK, CAPSULE = _DLPack(), _Capsule()
