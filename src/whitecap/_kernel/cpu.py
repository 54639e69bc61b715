"""Kernels on the CPU: a serial loop without the GIL, on ranges of the indices."""

import contextlib
import time
from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from numba import types

from .._backends.cpu import pool
from . import faults
from .loops import unravelled

# No fast-math, so that each operation rounds as it does on a GPU.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Nothing tells what an index costs, so the calling thread times growing runs before it wakes others.
_FIRST_SHARE, _MOST_FIRST, _GROWTH = 256, 4096, 8
_ENOUGH_SECONDS = 40e-6
_MULTIPLIES_PER_SECOND = 3e10


class _Cpu:
    def __init__(self) -> None:
        self._record = np.zeros(faults.RECORD_WORDS, np.int64)

    def record_address(self) -> int:
        return self._record.ctypes.data

    def take_record(self) -> list[int]:
        record = self._record.tolist()
        self._record[:] = 0
        return record

    def function(self, python_function: Callable[..., Any]) -> Any:
        return numba.njit(python_function, no_cpython_wrapper=True, forceinline=True, **_OPTIONS)

    def launcher(self, step: Any, unpack: Any, word_count: int) -> Callable[[int, Sequence[int]], None]:
        step = numba.njit(step, inline="always")  # as Numba's IR, which spares LLVM a round over all the code

        def over_range(first: int, stop: int, words: Any) -> None:
            shape, arguments = unpack(words)
            while first < stop:
                start = unravelled(first, shape)
                run = min(stop - first, shape[-1] - start[-1])
                for last in range(start[-1], start[-1] + run):
                    step(start[:-1] + unravelled(last, shape[-1:]), arguments)
                first += run

        signature = types.int64, types.int64, types.UniTuple(types.int64, word_count)
        entry = numba.njit(over_range, nogil=True, **_OPTIONS).compile(signature)

        return lambda count, words: _run(entry, count, tuple(words))


def _run(entry: Callable[[int, int, Any], None], count: int, words: tuple[int, ...]) -> None:
    done, run, seconds = 0, min(max(count // _FIRST_SHARE, 1), _MOST_FIRST), 0.0
    with contextlib.suppress(faults.Stopped):
        began = time.perf_counter()
        while done < count and seconds < _ENOUGH_SECONDS:
            entry(done, done := min(done + run, count), words)
            run, seconds = run * _GROWTH, time.perf_counter() - began
        if done < count:
            threads = pool.threads_for(int(seconds * (count - done) / done * _MULTIPLIES_PER_SECOND))
            pool.over_range(
                lambda first, stop: entry(done + first, done + stop, words), count - done, threads
            )


CPU = _Cpu()
