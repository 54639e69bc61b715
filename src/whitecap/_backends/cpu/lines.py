"""How kernels find a signal's samples, inside it and beyond its ends.

A complex line is two real ones, since every linear filter with real taps treats the parts alike.
"""

import ctypes
import functools
import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core import boundary
from ..._core.arrays import DType, real_dtype
from ..._core.boundary import Boundary
from ..._core.lines import Lines, lines_of
from .compiler import helper
from .memory import converted, read, size_of

_boundary_terms = helper(boundary.boundary_terms)
_word_at = ctypes.c_size_t.from_address
_SIGNAL_FIELDS = (
    "x length step lines inner bundle extent0 extent1 extent2 stride0 stride1 stride2 stride3 "
    "parts boundary level history history_length"
)


class JobFormat:
    """A record that passes a kernel its signal and further integers in one cheap argument."""

    def __init__(self, owner: str, *names: str) -> None:
        # The owner's name tells the records apart; Numba warns when one merely extends another.
        integers = [*_SIGNAL_FIELDS.split(), *names, f"end_of_{owner}"]
        self.dtype = np.dtype(
            [("fill_real", "f8"), ("fill_imag", "f8"), *((name, "i8") for name in integers)]
        )
        self._pack = struct.Struct(f"=2d{len(integers)}q").pack

    def __call__(self, signal: "Signal", *integers: int) -> NDArray[Any]:
        return np.frombuffer(self._pack(*signal.fields, *integers, 0), self.dtype)


class Signal:
    """An array as the kernels read it. It keeps alive the memory that its fields point to."""

    def __init__(
        self,
        x: NDArray[Any],
        axis: int,
        mode: Boundary = Boundary.CONSTANT,
        fill: complex = 0,
        level: NDArray[Any] | None = None,
        history: NDArray[Any] | None = None,
    ) -> None:
        x = _readable(x)
        lines = _real_lines(x, axis)
        if lines is None:
            x = np.ascontiguousarray(x)
            lines = _real_lines(x, axis)
            assert lines is not None
        level = None if level is None else np.ascontiguousarray(level)
        history = None if history is None else np.ascontiguousarray(_readable(history))
        self._arrays = x, level, history
        self.lines = lines
        self.source = zero_like(x.dtype)
        self.has_values_outside = mode != Boundary.CONSTANT or fill != 0 or history is not None
        self.fields = (
            fill.real, fill.imag, address_of(x), *lines[:5], *lines.extents, *lines.strides,
            2 if x.dtype.kind == "c" else 1, mode, address_of(level),
            address_of(history), 0 if history is None else history.shape[axis],
        )  # fmt: skip


def address_of(array: NDArray[Any] | None) -> int:
    """`array.ctypes.data` at a fifth of the cost: NumPy's ABI puts it right after the object's header."""
    return 0 if array is None else _word_at(id(array) + object.__basicsize__).value


@functools.cache
def zero_like(dtype: DType) -> Any:
    """The value that names the dtype's real type to a kernel."""
    return real_dtype(dtype).type(0)


def _readable(x: NDArray[Any]) -> NDArray[Any]:
    if x.dtype.char == "e":  # Numba has no half precision on the CPU
        return x.astype(np.float32)
    if x.dtype.char == "?":
        return x.view(np.uint8)
    return x if x.dtype.isnative else x.astype(x.dtype.newbyteorder("="))


def _real_lines(x: NDArray[Any], axis: int) -> Lines | None:
    if x.dtype.kind == "c":
        return lines_of((*x.shape, 2), (*x.strides, x.itemsize // 2), axis)
    return lines_of(x.shape, x.strides, axis)


@helper
def line_address(job: Any, line: int) -> int:
    address = job.x + line % job.extent0 * job.stride0
    line //= job.extent0
    if line:
        address += line % job.extent1 * job.stride1
        line //= job.extent1
        address += line % job.extent2 * job.stride2 + line // job.extent2 * job.stride3
    return address


@helper
def dense_index(job: Any, line: int, index: int, length: int) -> int:
    """Where a sample lies in a C-ordered array with the signal's lines, each of this length."""
    return (line // job.inner * length + index) * job.inner + line % job.inner


@helper
def level_of(job: Any, line: int, real: Any) -> Any:
    return read(job.level + line * size_of(real), real) if job.level else real


@helper
def is_zero_outside(job: Any) -> bool:
    return job.boundary == Boundary.CONSTANT and job.fill_real == 0 and job.fill_imag == 0


@helper
def outside(job: Any, line: int, address: int, index: int, source: Any, real: Any) -> Any:
    """The sample at an index outside the line that starts at `address`."""
    if job.boundary == Boundary.CONSTANT:
        if -job.history_length <= index < 0:
            place = dense_index(job, line, job.history_length + index, job.history_length)
            return converted(read(job.history + place * size_of(source), source), real)
        return converted(job.fill_imag if line & (job.parts - 1) else job.fill_real, real)
    anchor, sign, other, push, drift = _boundary_terms(job.boundary, index, job.length)
    anchored = converted(read(address + anchor * job.step, source), sign)
    value = sign * anchored
    if push:
        value += push * (anchored - converted(read(address + other * job.step, source), sign))
    if drift:
        last = converted(read(address + (job.length - 1) * job.step, source), sign)
        value += drift * (last - converted(read(address, source), sign))
    return converted(value, real)
