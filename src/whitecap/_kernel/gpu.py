"""Kernels on a GPU, loaded and launched through CuPy, on its current device and stream."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._interop.gpu import cupy
from . import faults, ptx

_MOST_BLOCKS = 2**31 - 1
_loaded: list[Any] = []  # a module must stay loaded while any stream may still run it


class Gpu:
    def __init__(self, number: int) -> None:
        self._architecture = int(cupy().cuda.Device(number).compute_capability)

    @functools.cached_property
    def _record(self) -> Array:
        record = cupy().zeros(faults.RECORD_WORDS, np.int64)
        record.get()  # so that it is clear for every stream
        return record

    def record_address(self) -> int:
        return self._record.data.ptr

    def take_record(self) -> list[int]:
        record = self._record.tolist()
        if any(record):
            self._record.fill(0)
            self._record.get()
        return record

    def function(self, python_function: Callable[..., Any]) -> Any:
        return ptx.device_function(python_function)

    def launcher(self, step: Any, unpack: Any, word_count: int) -> Callable[[int, Sequence[int]], None]:
        start = self._load(ptx.build(step, unpack, word_count, self._architecture))

        def launch(count: int, words: Sequence[int]) -> None:
            blocks = min(-(-count // ptx.THREADS), _MOST_BLOCKS)
            start((blocks,), (ptx.THREADS,), tuple(np.array([count, *words], np.int64)))

        return launch

    def _load(self, built: ptx.Built) -> Callable[..., None]:
        module = cupy().cuda.Module()
        module.load(ptx.machine_code(built.ptx(self._architecture), self._architecture))
        _loaded.append(module)
        return module.get_function(built.symbol)


@functools.cache
def numbered(number: int) -> Gpu:
    return Gpu(number)
