"""The calls that `whitecap run --report` lists, each with where it ran and its time."""

import contextvars
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum

_MOST_LISTED_SINGLY = 40
_is_timing = contextvars.ContextVar("is_timing", default=False)


class Place(StrEnum):
    CPU = "cpu"
    GPU = "gpu"
    HOST_FALLBACK = "host fallback"
    SCIPY = "scipy"


class Call:
    """Whoever makes the call names its place, once that is known. Without one, it is not listed."""

    place: Place | None = None


class CallLog:
    def __init__(self) -> None:
        self._first: list[tuple[str, Place, int, float]] = []
        self._totals: dict[tuple[str, Place], tuple[int, float]] = {}
        self._lock = threading.RLock()  # a signal handler may make a call while it is held

    @contextmanager
    def timing(self, function: str, call: Call, wait: Callable[[], object]) -> Iterator[None]:
        """`wait` finishes the GPU's queued work. Calls made by this one count as part of it."""
        if _is_timing.get():
            yield
            return
        token = _is_timing.set(True)
        start = time.perf_counter()
        try:
            wait()
            start = time.perf_counter()
            yield
            wait()
        finally:
            _is_timing.reset(token)
            if call.place:
                self._add(function, call.place, time.perf_counter() - start)

    def _add(self, function: str, place: Place, seconds: float) -> None:
        with self._lock:
            if len(self._first) <= _MOST_LISTED_SINGLY:
                self._first.append((function, place, 1, seconds))
            calls, total = self._totals.get((function, place), (0, 0.0))
            self._totals[function, place] = calls + 1, total + seconds

    def table(self) -> list[str]:
        """The calls in order; or if they are many, their sums, with the slowest first."""
        with self._lock:
            sums = sorted((*key, *total) for key, total in self._totals.items())
            is_short = len(self._first) <= _MOST_LISTED_SINGLY
            rows = list(self._first) if is_short else sorted(sums, key=lambda row: -row[3])
        if not rows:
            return ["whitecap: no calls were accelerated"]
        total = ("total", "", sum(row[2] for row in rows), sum(row[3] for row in rows))
        width = max(len("function"), *(len(row[0]) for row in rows))
        return [
            "whitecap: accelerated calls",
            f"{'function':<{width}}  {'ran on':<13} {'calls':>9} {'ms':>12}",
            *(
                f"{function:<{width}}  {place:<13} {calls:>9} {seconds * 1e3:>12.3f}"
                for function, place, calls, seconds in (*rows, total)
            ),
        ]


active: CallLog | None = None
