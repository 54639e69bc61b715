"""The only thread pool. The calling thread works too, so a busy pool delays no one."""

import contextlib
import functools
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from ..._core.settings import cpu_threads
from . import tuning

Result = TypeVar("Result")


@functools.cache
def _pool() -> tuple[int, ThreadPoolExecutor]:
    threads = cpu_threads()
    return threads, ThreadPoolExecutor(max(threads - 1, 1), "whitecap")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits no threads


def threads_for(multiplies: int) -> int:
    """How many threads this much work repays."""
    return max(1, min(_pool()[0], multiplies // tuning.MULTIPLIES_PER_THREAD))


def over_range(work: Callable[[int, int], Result], count: int, threads: int) -> list[Result]:
    """The results of `work(first, stop)` on consecutive runs that cover `range(count)`, in order."""
    if threads == 1 or count == 1:
        return [work(0, count)]
    runs = min(count, threads * tuning.RUNS_PER_THREAD)
    waiting = list(reversed(range(runs)))
    results: dict[int, Result] = {}
    # The pool keeps `drain` for a while after the call. If that kept the caller's arrays alive, the next
    # output could not reuse their memory, and would fault in fresh pages.
    lent = [work]

    def drain() -> None:
        while True:
            try:
                run = waiting.pop()
            except IndexError:
                return
            results[run] = lent[0](count * run // runs, count * (run + 1) // runs)

    helpers: list[Future[None]] = []
    try:
        with contextlib.suppress(RuntimeError):  # no new threads at exit or at the system's limit
            for _ in range(min(threads, runs) - 1):
                helpers.append(_pool()[1].submit(drain))
        drain()
    finally:
        waiting.clear()
        for helper in helpers:
            if not helper.cancel():
                helper.result()
        lent.clear()
    return [results.pop(run) for run in range(runs)]
