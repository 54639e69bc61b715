"""Every function beside its namesake in SciPy or CuPy, on a million samples."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import whitecap

from .devices import Cpu
from .images import smooth
from .row import gaussian
from .rows import NAMESAKES

_TOO_SLOW = {("scipy", "deconvolve")}  # quadratic: it does not finish in five minutes


class Data:
    """The `data` of a call in `NAMESAKES`.

    `put` turns NumPy arrays into the kind under test; `fixed`, if given, does that for coefficients.
    """

    def __init__(
        self, put: Callable[[Any], Any], size: int, fixed: Callable[[Any], Any] | None = None
    ) -> None:
        self._put, self._size, self._put_fixed = put, size, fixed or put
        self._made: dict[Any, Any] = {}

    def __call__(self, dtype: str, *shape: int) -> Any:
        if (dtype, shape) not in self._made:
            rest = self._size // abs(math.prod(shape))
            self._made[dtype, shape] = self._put(
                gaussian(tuple(rest if n == -1 else n for n in shape), dtype)
            )
        return self._made[dtype, shape]

    def derived(self, name: str, make: Callable[[Any], Any], *shape: int) -> Any:
        """What `make` does on the host to smooth noise of unit spread, such as a mask or its labels."""
        if (name, shape) not in self._made:
            rest = self._size // abs(math.prod(shape))
            self._made[name, shape] = self._put(make(smooth(tuple(rest if n == -1 else n for n in shape))))
        return self._made[name, shape]

    def fixed(self, coefficients: Any) -> Any:
        key = coefficients.shape, coefficients.tobytes()
        if key not in self._made:
            self._made[key] = self._put_fixed(coefficients)
        return self._made[key]


def package_of(name: str) -> str:
    return name.rpartition(".")[0] or "signal"


def namesake_table(device: Cpu, wanted: Callable[[str], bool]) -> Iterator[str]:
    yield f"| Function | whitecap, ms | {device.peer_name}, ms | Speed-up |\n|---|--:|--:|--:|"
    data = Data(device.put, 10**6)
    for name in filter(wanted, sorted(NAMESAKES, key=str.lower)):
        package = package_of(name)
        ours = device.median_ms(functools.partial(NAMESAKES[name], getattr(whitecap, package), data))
        if (device.peer_name, name) in _TOO_SLOW:
            yield f"| {name} | {ours:.3g} | not run | |"
            continue
        try:
            theirs = device.median_ms(functools.partial(NAMESAKES[name], device.peer_module(package), data))
        except Exception:  # peers refuse what they lack in many ways
            yield f"| {name} | {ours:.3g} | none | |"
        else:
            verdict = f"{theirs / ours:.1f}" + (" (slower)" if theirs < ours else "")
            yield f"| {name} | {ours:.3g} | {theirs:.3g} | {verdict} |"
