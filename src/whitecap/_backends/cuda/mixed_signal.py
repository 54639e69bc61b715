"""Describes arrays to the struct of kernels/mixed_signal.cuh."""

import math
import struct
from typing import NamedTuple

from ..._core.arrays import Array
from ..._core.lines import Lines, lines_of
from ..._core.mixing import Mixing
from . import runtime
from .signal import cpp_type, readable, signal_head, signal_tail

_pack_oscillator = struct.Struct("=2q2d").pack


class MixedSignal(NamedTuple):
    fields: bytes
    stored: str  # the C++ type of a sample
    lines: Lines
    arrays: tuple[Array, Array | None]  # which the fields point to


def mixed_signal(x: Array, history: Array | None, p: Mixing) -> MixedSignal:
    axis, stored, size = p.time_axis(x.ndim), cpp_type(x.dtype), x.itemsize
    history = None if history is None else runtime.compact(history)
    if p.raw:
        (x, lines), stored, size = _in_pairs(x, axis), f"Complex<{stored}>", 2 * size
    else:
        x, lines = readable(x, axis)
    zero, scale = p.levels(x.dtype)
    fields = signal_head(x, axis, history=history) + signal_tail(lines, size)
    fields += _pack_oscillator(p.phase_at(p.first), p.phase_at(1), zero, 1 / scale)
    return MixedSignal(fields, stored, lines, (x, history))


def _in_pairs(x: Array, axis: int) -> tuple[Array, Lines]:
    """Raw IQ, or a copy if one aligned load cannot take I and Q together, and its lines of pairs."""
    shape, size = x.shape[:-1], x.itemsize
    is_paired = x.strides[-1] == size and math.gcd(runtime.address(x), *x.strides[:-1]) % (2 * size) == 0
    lines = lines_of(shape, x.strides[:-1], axis) if is_paired else None
    if lines is None:
        x = x.copy(order="C")
        lines = lines_of(shape, tuple(2 * size * math.prod(shape[at + 1 :]) for at in range(axis + 1)), axis)
        assert lines is not None
    return x, lines
