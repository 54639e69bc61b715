"""One line of a table: first `rehearse`, which checks and compiles, and then `line`, which times."""

import functools
import math
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import whitecap

from .checking import agrees, arrays_in
from .devices import Cpu
from .namesakes import Data, package_of
from .rows import FAMILIES, HEADLINE, NAMESAKES

_HOPELESS = 3  # times the fastest peer so far
_ONCE_IS_ENOUGH_MS = 2000
_MOST_ELEMENTS = {("scipy", "deconvolve"): 10**4}  # quadratic: a million do not finish in five minutes


def table_line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def heading_of(*columns: str) -> str:
    return f"{table_line(*columns)}\n|---|{'--:|' * (len(columns) - 1)}"


def if_it_works(name: str, attempt: Callable[[], Any]) -> Any:
    try:
        return attempt()
    except Exception as error:  # peers refuse what they lack in many ways
        print(f"no time for {name}: {error}", file=sys.stderr)
        return None


class RowTiming:
    """A row beside its fastest peer and its target."""

    @staticmethod
    def heading(device: Cpu) -> str:
        floor = ["Floor, ms"] * (device.name == "cuda")
        return heading_of("Row", "whitecap, ms", *floor, "Fastest peer, ms", "Speed-up", "Target")

    def __init__(self, name: str, device: Cpu) -> None:
        self._row, self._device = next(row for row in HEADLINE + FAMILIES if row.name == name), device
        self._on_host = [make(device.name) for make in self._row.inputs]

    def rehearse(self) -> None:
        row, device = self._row, self._device
        reference = row.reference or functools.partial(row.call, Cpu().peer_module(row.package))
        expected = reference(*self._on_host)
        moved = sum(np.asarray(each).nbytes for each in [*self._on_host, *arrays_in(expected)])
        self._work = moved, row.operations(expected)
        ours, peers = self._calls()
        if not agrees(device, ours(), expected, row.roundings):
            raise AssertionError(f"the answer is not {'the reference' if row.reference else 'SciPy'}'s")
        self._working = [name for name, call in peers.items() if if_it_works(name, lambda c=call: [c()])]

    def _calls(self) -> tuple[Callable[[], Any], dict[str, Callable[[], Any]]]:
        row, device = self._row, self._device
        inputs = [device.put(each) for each in self._on_host]
        peers: dict[str, Callable[[], Any]] = {}
        if row.in_cupy if device.name == "cuda" else row.reference is None:
            peers[device.peer_name] = functools.partial(row.call, device.peer_module(row.package), *inputs)
        for name, prepare in row.peers.get(device.name, {}).items():
            if call := if_it_works(name, functools.partial(prepare, *inputs)):
                peers[name] = call
        return functools.partial(row.call, getattr(whitecap, row.package), *inputs), peers

    def line(self) -> str:
        our_call, peer_calls = self._calls()
        ours = self._device.median_ms(our_call)
        peers: dict[str, float] = {}
        for name in reversed(self._working):  # the namesake is seldom the fastest, and can be very slow
            hopeless = _HOPELESS * min(peers.values(), default=math.inf)
            peers[name] = self._device.median_ms(peer_calls[name], hopeless)
        floor = self._device.floor_ms(*self._work)
        cells = [self._row.name, f"{ours:.3g}", *([] if floor is None else [f"{floor:.2g}"])]
        if not peers:
            return table_line(*cells, "none", "", "")
        fastest, target = min(peers, key=peers.__getitem__), self._row.targets.get(self._device.name)
        speed_up = peers[fastest] / ours
        verdict = "" if target is None else f"{target:.3g}" + ("" if speed_up >= target else " (short)")
        return table_line(*cells, f"{peers[fastest]:.3g} {fastest}", f"{speed_up:.1f}", verdict)


def _namesake_call(name: str, package: Any, data: Data) -> Callable[[], Any]:
    return functools.partial(NAMESAKES[name], package, data)


class NamesakeTiming:
    """A function beside its namesake in SciPy or CuPy."""

    @staticmethod
    def heading(device: Cpu) -> str:
        return heading_of("Function", "whitecap, ms", f"{device.peer_name}, ms", "Speed-up")

    def __init__(self, name: str, device: Cpu, size: int) -> None:
        self._name, self._device, data, package = name, device, Data(device.put, size), package_of(name)
        self._ours = _namesake_call(name, getattr(whitecap, package), data)
        self._theirs = lambda: _namesake_call(name, device.peer_module(package), data)()  # SciPy has no radar
        self._is_hopeless = size > _MOST_ELEMENTS.get((device.peer_name, name), size)

    def rehearse(self) -> None:
        self._ours()  # this also makes the data
        self._excuse = "not run"
        start = time.perf_counter()
        if not self._is_hopeless:
            self._excuse = "" if if_it_works(self._name, lambda: [self._theirs()]) else "none"
        self._first_ms = 1e3 * (time.perf_counter() - start)

    def line(self) -> str:
        ours = self._device.median_ms(self._ours)
        if self._excuse:
            return table_line(self._name, f"{ours:.3g}", self._excuse, "")
        is_long = self._device.name == "cpu" and self._first_ms > _ONCE_IS_ENOUGH_MS  # SciPy compiles nothing
        theirs = self._first_ms if is_long else self._device.median_ms(self._theirs)
        verdict = f"{theirs / ours:.1f}" + (" (slower)" if theirs < ours else "")
        return table_line(self._name, f"{ours:.3g}", f"{theirs:.3g}", verdict)


class GrowthTiming:
    """A function's time and scratch memory, at a size and at ten times that."""

    @staticmethod
    def heading(device: Cpu) -> str:
        return heading_of(
            "Function", "ms", "At ten times", "Growth", "Scratch, bytes a sample", "At ten times"
        )

    def __init__(self, name: str, device: Cpu, size: int) -> None:
        self._name, self._device, package = name, device, getattr(whitecap, package_of(name))
        self._calls = {n: _namesake_call(name, package, Data(device.put, n)) for n in (size, 10 * size)}

    def rehearse(self) -> None:
        for call in self._calls.values():
            call()

    def line(self) -> str:
        small, large = map(self._device.median_ms, self._calls.values())
        scratch = [f"{self._scratch_bytes(call) / size:.1f}" for size, call in self._calls.items()]
        return table_line(self._name, f"{small:.3g}", f"{large:.3g}", f"{large / small:.1f}", *scratch)

    def _scratch_bytes(self, call: Callable[[], Any]) -> int:
        result, peak = self._device.with_peak_bytes(call)
        return max(0, peak - sum(getattr(each, "nbytes", 0) for each in arrays_in(result)))
