"""Processes that check and compile side by side, and then time one line at a time while the others wait."""

import functools
import multiprocessing
import queue
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any

from .devices import Cpu, Cuda
from .tables import table_line

_rehearsed: dict[tuple[type, str], Any] = {}


@functools.cache
def device_named(name: str) -> Cpu:
    return Cuda() if name == "cuda" else Cpu()


def _rehearse(timing: type, name: str, device: str, *details: Any) -> None:
    _rehearsed[timing, name] = timing(name, device_named(device), *details)
    try:
        _rehearsed[timing, name].rehearse()
    finally:
        device_named(device).release_memory()


def _line(timing: type, name: str, device: str) -> str:
    try:
        device_named(device).wake()
        return _rehearsed.pop((timing, name)).line()
    finally:
        device_named(device).release_memory()


class Crew:
    def __init__(self, jobs: int, device: str) -> None:
        context = multiprocessing.get_context("spawn")
        self._device, self._idle = device, queue.SimpleQueue[ProcessPoolExecutor]()
        self._workers = [ProcessPoolExecutor(1, context) for _ in range(jobs)]
        for worker in self._workers:
            self._idle.put(worker)
        self._ready: dict[tuple[type, str], tuple[ProcessPoolExecutor, BaseException | None]] = {}
        self.failures = 0

    def rehearse(self, timing: type, names: list[str], *details: Any) -> None:
        def on_an_idle_worker(name: str) -> None:
            worker = self._idle.get()
            self._ready[timing, name] = (
                worker,
                worker.submit(_rehearse, timing, name, self._device, *details).exception(),
            )
            self._idle.put(worker)

        with ThreadPoolExecutor(len(self._workers)) as threads:
            list(threads.map(on_an_idle_worker, names))

    def lines(self, timing: type, names: list[str]) -> Iterator[str]:
        for name in names:
            worker, error = self._ready.pop((timing, name))
            self.failures += error is not None
            yield (
                table_line(name, f"failed: {error!r}")
                if error
                else worker.submit(_line, timing, name, self._device).result()
            )

    def close(self) -> None:
        for worker in self._workers:
            worker.shutdown()
