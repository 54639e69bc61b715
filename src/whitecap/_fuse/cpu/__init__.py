"""The CPU's emitter: explicit vectors in LLVM's language, run on the one thread pool."""

import functools
import math
import struct
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..._backends.cpu import pool
from ..._core.arrays import DType
from ..program import Kernel, Loop, Program
from . import jit, kernel, tuning
from .kernel import Stage
from .layout import Pattern, layout_of, revisits_rows
from .operations import supports
from .schedule import Schedule

__all__ = ["prepare", "revisits_rows", "source", "supports"]

_schedule = functools.lru_cache(tuning.KEPT_KERNELS)(Schedule)


@functools.lru_cache(tuning.KEPT_KERNELS)
def _compiled(program: Program, pattern: Pattern) -> Any:
    return jit.compiled(kernel.source(_schedule(program), pattern))


def source(program: Program, loop: Loop) -> str:
    schedule = _schedule(program)
    return kernel.source(schedule, layout_of(schedule, loop).pattern)


def prepare(program: Program, loop: Loop) -> Kernel:
    schedule = _schedule(program)
    layout = layout_of(schedule, loop)
    function, sizes = _compiled(program, layout.pattern), layout.sizes
    words = np.array(layout.words(), np.int64).tobytes()
    pack = _packer(len(loop.strides), [program.steps[position].dtype for position in schedule.scalars])
    cost, items = math.prod(loop.shape) * schedule.cost, sizes.pieces * sizes.tiles
    if items == 1:
        return lambda addresses, scalars: function(words, pack(addresses, scalars), 0, Stage.WHOLE_ROWS, 0, 1)

    def run(addresses: Sequence[int], scalars: Sequence[Any]) -> None:
        call, threads = functools.partial(function, words, pack(addresses, scalars)), pool.threads_for(cost)
        if sizes.pieces == 1:
            pool.over_range(functools.partial(call, 0, Stage.WHOLE_ROWS), items, threads)
            return
        workspace = np.empty((items, schedule.state_parts, sizes.tile), np.int64)
        pool.over_range(functools.partial(call, workspace.ctypes.data, Stage.PIECES), items, threads)
        call(workspace.ctypes.data, Stage.MERGE, 0, sizes.tiles)

    return run


def _packer(arrays: int, dtypes: list[DType]) -> Callable[[Sequence[int], Sequence[Any]], bytes]:
    """Addresses and scalars, with a word for each or for each part."""
    codes = "".join({"i": "q", "f": "d", "c": "dd"}.get(dtype.kind, "Q") for dtype in dtypes)
    pack, kinds = struct.Struct(f"={arrays}Q{codes}").pack, [dtype.kind for dtype in dtypes]

    def packed(addresses: Sequence[int], scalars: Sequence[Any]) -> bytes:
        numbers: list[float] = []
        for kind, scalar in zip(kinds, scalars, strict=True):
            if kind == "c":
                numbers += scalar.real, scalar.imag
            else:
                numbers.append(scalar if kind == "f" else int(scalar))
        return pack(*addresses, *numbers)

    return packed
