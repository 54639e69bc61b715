"""Each device: how data gets there, how a call is timed, and its floor."""

import functools
import importlib
import math
import mmap
import platform
import statistics
import sys
import time
import tracemalloc
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from whitecap._core.settings import cpu_threads
from whitecap._interop import probe

_MOST_CALLS, _LEAST_CALLS, _ENOUGH_SECONDS = 30, 3, 0.3
_WAKING_SECONDS = 0.03
# CuPy keeps what it took over from cuSignal apart from SciPy's names. A later module wins a clash.
_CUPY_MODULES = {
    "ndimage": ["cupyx.scipy.ndimage"],
    "radar": ["cupyx.signal"],
    "signal": ["cupyx.signal", "cupyx.scipy.signal"],
}


@functools.cache
def _in_cupy(package: str) -> types.ModuleType:
    merged = types.ModuleType(package)
    for name in _CUPY_MODULES[package]:
        vars(merged).update(vars(importlib.import_module(name)))
    return merged


class Cpu:
    name = "cpu"
    peer_name = "scipy"

    def peer_module(self, package: str) -> Any:
        return importlib.import_module(f"scipy.{package}")

    def describe(self) -> str:
        info = Path("/proc/cpuinfo").read_text().splitlines() if Path("/proc/cpuinfo").exists() else []
        models = [line.partition(":")[2].strip() for line in info if line.startswith("model name")]
        return f"{models[0] if models else platform.processor()}, {cpu_threads()} threads"

    def put(self, x: Any) -> Any:
        return x

    def get(self, x: Any) -> Any:
        return x

    def synchronise(self) -> None:
        pass

    def wake(self) -> None:
        """After a wait, a device is slow for a while, which would count against whoever is timed first."""
        start = time.perf_counter()
        while time.perf_counter() - start < _WAKING_SECONDS:
            self.put(np.ones(1)).copy()
            self.synchronise()

    def release_memory(self) -> None:
        pass

    def held_bytes(self) -> int:
        """The device's memory that this process holds. Needs Linux."""
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE

    def with_peak_bytes(self, call: Callable[[], Any]) -> tuple[Any, int]:
        """The result, and the most that the call held at once in arrays, the result included."""
        tracemalloc.start()
        try:
            return call(), tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    def floor_ms(self, moved_bytes: int, operations: float) -> float | None:
        return None

    def median_ms(self, call: Callable[[], Any], hopeless_ms: float = math.inf) -> float:
        """One warm-up, then the median of up to 30 calls, each with its allocation and a synchronise.

        Timing stops early if the first calls are all slower than `hopeless_ms`.
        """
        call()
        self.synchronise()
        seconds: list[float] = []
        while len(seconds) < _LEAST_CALLS or (len(seconds) < _MOST_CALLS and sum(seconds) < _ENOUGH_SECONDS):
            start = time.perf_counter()
            call()
            self.synchronise()
            seconds.append(time.perf_counter() - start)
            if 1e3 * min(seconds) > hopeless_ms and sum(seconds) > _ENOUGH_SECONDS / 10:
                break
        return 1e3 * statistics.median(seconds)


class Cuda(Cpu):
    name = "cuda"
    peer_name = "cupyx"
    _OPERATIONS_PER_MS = 60e9  # an H100's or H200's
    _LAUNCH_MS = 0.015

    def __init__(self) -> None:
        import cupy

        self._cupy = cupy

    @functools.cached_property
    def _bytes_per_ms(self) -> float:
        source = self._cupy.arange(2**27, dtype=np.float32)
        target = self._cupy.empty_like(source)
        copies = 10
        copying_ms = self.median_ms(lambda: [self._cupy.copyto(target, source) for _ in range(copies)])
        return copies * 2 * source.nbytes / copying_ms

    def peer_module(self, package: str) -> Any:
        return _in_cupy(package)

    def describe(self) -> str:
        card = probe.gpu_descriptions()[self._cupy.cuda.Device().id]
        return f"{card}, copying at {self._bytes_per_ms / 1e6:.0f} GB/s"

    def put(self, x: Any) -> Any:
        return self._cupy.asarray(x)

    def get(self, x: Any) -> Any:
        return self._cupy.asnumpy(x)

    def synchronise(self) -> None:
        self._cupy.cuda.runtime.deviceSynchronize()

    def release_memory(self) -> None:
        """Leaves the card to the other processes."""
        self._cupy.fft.config.get_plan_cache().clear()
        self._cupy.get_default_memory_pool().free_all_blocks()
        if "torch" in sys.modules:
            sys.modules["torch"].cuda.empty_cache()

    def held_bytes(self) -> int:
        """The whole card's, so that loaded kernels and FFT plans count too."""
        self._cupy.get_default_memory_pool().free_all_blocks()
        free, total = self._cupy.cuda.runtime.memGetInfo()
        return total - free

    def with_peak_bytes(self, call: Callable[[], Any]) -> tuple[Any, int]:
        pool = self._cupy.cuda.MemoryPool()  # it only grows
        with self._cupy.cuda.using_allocator(pool.malloc):
            return call(), pool.total_bytes()

    def floor_ms(self, moved_bytes: int, operations: float) -> float:
        return max(moved_bytes / self._bytes_per_ms, operations / self._OPERATIONS_PER_MS, self._LAUNCH_MS)
