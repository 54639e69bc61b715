"""The checked mode: a thread that meets an index out of range stops, and the first one leaves a record."""

import inspect
import os
import threading
from collections.abc import Sequence
from typing import Any

from llvmlite import ir
from numba import types

from .errors import at_line

RECORD_WORDS = 4  # the site's number, the axis, the index and the size; all zero while there is no fault
_WORD = ir.IntType(64)
_sites: dict[tuple[str, int], int] = {}
# A device has one record, since its address is compiled in.
one_at_a_time = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=one_at_a_time._at_fork_reinit)  # type: ignore[attr-defined]


class Stopped(Exception):
    """Unwinds a thread. On a GPU it ends the thread and goes no further."""


def _stop() -> None:
    raise Stopped


def check(context: Any, builder: Any, record: int, is_outside: Any, axis: int, index: Any, size: Any) -> None:
    """Emits the code that fills the record at that address, and stops."""
    site = _sites.setdefault(_line_being_lowered(builder), len(_sites) + 1)
    with builder.if_then(is_outside, likely=False):
        first, *rest = (
            builder.inttoptr(_WORD(record + 8 * i), _WORD.as_pointer()) for i in range(RECORD_WORDS)
        )
        claim = builder.cmpxchg(first, _WORD(0), _WORD(site), "monotonic", "monotonic")
        with builder.if_then(builder.extract_value(claim, 1)):
            for value, word in zip((_WORD(axis), index, size), rest, strict=True):
                builder.store(value, word)
        context.compile_internal(builder, _stop, types.void(), [])


def _line_being_lowered(builder: Any) -> tuple[str, int]:
    """Numba tells a call's implementation its line, but not a subscript's, so this asks the caller."""
    frame = inspect.currentframe()
    while frame is not None:
        lowerer: Any = frame.f_locals.get("self")
        if getattr(lowerer, "builder", None) is builder and hasattr(lowerer, "loc"):
            return lowerer.loc.filename, lowerer.loc.line
        frame = frame.f_back
    return "", 0


def error_in(name: str, record: Sequence[int]) -> IndexError:
    site, axis, index, size = record
    file, line = list(_sites)[site - 1]
    place = at_line(file, line) if line else ""
    return IndexError(
        f"kernel {name}: index {index} is out of bounds for axis {axis} with size {size}{place}"
    )
