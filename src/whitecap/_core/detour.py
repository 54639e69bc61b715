"""Where work on host arrays goes instead of the CPU's kernels, inside `whitecap.offload`."""

import contextvars
from typing import Any, Protocol

from .arrays import Array
from .primitive import Operands, Params, Primitive


class Detour(Protocol):
    def fill(self, primitive: Primitive[Params], out: Array, operands: Operands, params: Params) -> None: ...

    def fft(self, name: str, x: Array, options: dict[str, Any]) -> Array: ...


detour: contextvars.ContextVar[Detour | None] = contextvars.ContextVar("detour", default=None)
