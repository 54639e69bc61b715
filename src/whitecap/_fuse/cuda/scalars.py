"""A program's scalars in its job: each starts a 64-bit word of its own."""

import itertools
import struct
from collections.abc import Callable, Sequence
from typing import Any

from ..._core.arrays import DType
from ..._core.integers import ceil_div
from ..program import Program

_WORD_BYTES = 8
_FLOATS = {2: "e6x", 4: "f4x", 8: "d"}


def first_words(program: Program) -> list[int]:
    """The word of each scalar, and then their number."""
    sizes = (ceil_div(dtype.itemsize, _WORD_BYTES) for dtype in _dtypes(program))
    return list(itertools.accumulate(sizes, initial=0))


def packer(program: Program) -> Callable[[Sequence[Any]], bytes]:
    packers = [_packer_of(dtype) for dtype in _dtypes(program)]
    if not packers:
        return lambda _: bytes(_WORD_BYTES)  # C++ has no empty arrays
    return lambda values: b"".join([pack(value) for pack, value in zip(packers, values, strict=True)])


def _dtypes(program: Program) -> list[DType]:
    return [step.dtype for step in program.steps if step.op == "scalar"]


def _packer_of(dtype: DType) -> Callable[[Any], bytes]:
    if dtype.kind == "f":
        return struct.Struct("=" + _FLOATS[dtype.itemsize]).pack
    if dtype.kind == "c":
        pack_parts = struct.Struct("=2" + dtype.char.lower()).pack
        return lambda value: pack_parts(value.real, value.imag)
    pack_word = struct.Struct("=q" if dtype.kind == "i" else "=Q").pack
    return lambda value: pack_word(int(value))
