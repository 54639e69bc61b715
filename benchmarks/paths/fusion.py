"""Unchanged NumPy functions under `fuse`, beside CuPy and torch.compile, or NumPy and numexpr."""

import functools
import importlib
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy.special

import whitecap
from whitecap._core.settings import cpu_threads

from ..checking import agrees
from ..devices import Cpu
from ..row import ELEMENTS
from ..tables import if_it_works, table_line

_SIDE = {"cuda": 8192, "cpu": 2048}
_ROW = 1024
_CALLS = 200
_ROUNDINGS = 32
_RATE, _VOLATILITY, _EARTH_KM = 0.02, 0.3, 6371.0


def stencil(u: Any) -> Any:
    return u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]


def chirp(x: Any) -> Any:
    return np.cos(-(x**2) / 6)


def black_scholes(spot: Any, strike: Any, years: Any) -> Any:
    spread = _VOLATILITY * np.sqrt(years)
    d1 = (np.log(spot / strike) + (_RATE + _VOLATILITY**2 / 2) * years) / spread
    discounted = strike * np.exp(-_RATE * years)
    call = spot * scipy.special.ndtr(d1) - discounted * scipy.special.ndtr(d1 - spread)
    return call, call - spot + discounted


def softmax(x: Any) -> Any:
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def haversine(lat1: Any, lon1: Any, lat2: Any, lon2: Any) -> Any:
    a = np.sin((lat2 - lat1) / 2) ** 2 + np.cos(lat1) * np.cos(lat2) * np.sin((lon2 - lon1) / 2) ** 2
    return 2 * _EARTH_KM * np.arcsin(np.sqrt(a))


def ten_operations(x: Any, y: Any, gain: float) -> Any:
    return np.sqrt(x * x + y * y) * gain - np.exp(-x) / (y + 1.5)


def _evaluate(text: str, **arrays: Any) -> Any:
    """numexpr takes a literal with a point for a double, so constants are passed in the data's dtype."""
    numexpr, dtype = importlib.import_module("numexpr"), next(iter(arrays.values())).dtype
    numexpr.set_num_threads(min(cpu_threads(), numexpr.MAX_THREADS))
    return numexpr.evaluate(text, {name: np.asarray(x, dtype) for name, x in arrays.items()})


def _stencil_in_numexpr(u: Any) -> Any:
    parts = {"n": u[:-2, 1:-1], "s": u[2:, 1:-1], "w": u[1:-1, :-2], "e": u[1:-1, 2:], "c": u[1:-1, 1:-1]}
    return _evaluate("n + s + w + e - 4 * c", **parts)


def _black_scholes_in_numexpr(spot: Any, strike: Any, years: Any) -> Any:
    """It has no error function, so SciPy's comes in between."""
    given = {"s": spot, "k": strike, "t": years, "r": _RATE, "v": _VOLATILITY}
    d1 = _evaluate("(log(s / k) + (r + v * v / 2) * t) / (v * sqrt(t))", **given)
    d2, discounted = _evaluate("d1 - v * sqrt(t)", d1=d1, **given), _evaluate("k * exp(-r * t)", **given)
    call = _evaluate(
        "s * a - d * b", s=spot, a=scipy.special.ndtr(d1), d=discounted, b=scipy.special.ndtr(d2)
    )
    return call, _evaluate("c - s + d", c=call, s=spot, d=discounted)


def _softmax_in_numexpr(x: Any) -> Any:
    """Its own reductions are slower than NumPy's."""
    e = _evaluate("exp(x - most)", x=x, most=x.max(axis=1, keepdims=True))
    return _evaluate("e / total", e=e, total=e.sum(axis=1, keepdims=True))


def _haversine_in_numexpr(lat1: Any, lon1: Any, lat2: Any, lon2: Any) -> Any:
    text = "d * arcsin(sqrt(sin((c - a) / 2) ** 2 + cos(a) * cos(c) * sin((e - b) / 2) ** 2))"
    return _evaluate(text, a=lat1, b=lon1, c=lat2, e=lon2, d=2 * _EARTH_KM)


class _Case(NamedTuple):
    name: str
    function: Callable[..., Any]
    ranges: list[tuple[float, float]]  # of each input's values
    shape: tuple[int, ...]
    in_numexpr: Callable[..., Any]


def _cases(device: str) -> Iterator[_Case]:
    side, line = _SIDE[device], (ELEMENTS[device],)
    yield _Case(f"a five-point stencil, f32 {side}²", stencil, [(0, 1)], (side, side), _stencil_in_numexpr)
    if device == "cpu":
        yield _Case("cos(-x²/6), f32", chirp, [(0, 10)], line, lambda x: _evaluate("cos(-x**2 / 6)", x=x))
    ranges = [(5, 30), (1, 100), (0.25, 10)]
    yield _Case("Black-Scholes, f32", black_scholes, ranges, line, _black_scholes_in_numexpr)
    rows = (ELEMENTS[device] // _ROW, _ROW)
    yield _Case(f"a softmax of rows of {_ROW}, f32", softmax, [(-5, 5)], rows, _softmax_in_numexpr)
    yield _Case("haversine distances, f32", haversine, [(-1, 1)] * 4, line, _haversine_in_numexpr)


def lines(device: Cpu) -> Iterator[str]:
    rng = np.random.default_rng(0)
    for case in _cases(device.name):
        on_host = [low + (high - low) * rng.random(case.shape, np.float32) for low, high in case.ranges]
        yield _line(device, case, on_host)
        device.release_memory()
    small = [rng.random(64, np.float32) for _ in range(2)]
    yield _added_cost(device, small, "the same scalar", itertools.repeat(2.0))
    yield _added_cost(device, small, "a new scalar each time", itertools.count(2.0))


def _line(device: Cpu, case: _Case, on_host: list[Any]) -> str:
    expected, inputs = case.function(*on_host), [device.put(x) for x in on_host]

    def checked_ms(function: Callable[..., Any]) -> float:
        if not agrees(device, function(*inputs), expected, _ROUNDINGS):
            raise AssertionError(f"the answer for {case.name} is not NumPy's")
        return device.median_ms(lambda: function(*inputs))

    peers: dict[str, Callable[[], float]]
    if device.name == "cpu":
        target = "ahead of both"
        peers = {"NumPy": lambda: checked_ms(case.function), "numexpr": lambda: checked_ms(case.in_numexpr)}
    else:
        target, peers = "3 times CuPy", {"CuPy": lambda: checked_ms(case.function)}
        if case.function is stencil:
            target = "level with `torch.compile`"
            peers["`torch.compile`"] = functools.partial(_compiled_by_torch_ms, device, inputs[0], expected)
    ours = checked_ms(whitecap.fuse(case.function))
    times = {name: if_it_works(name, measure) for name, measure in peers.items()}
    theirs = ", ".join(f"{ms:.3g} ms {name}" for name, ms in times.items() if ms) or "none"
    return table_line(f"`fuse` of {case.name}", f"{ours:.3g} ms", theirs, target)


def _compiled_by_torch_ms(device: Cpu, u: Any, expected: Any) -> float:
    compiled, tensor = importlib.import_module("torch").compile(stencil), whitecap.convert(u, "torch")
    if not agrees(Cpu(), compiled(tensor).numpy(force=True), expected, _ROUNDINGS):
        raise AssertionError("the answer is not NumPy's")
    return device.median_ms(lambda: compiled(tensor))


def _added_cost(device: Cpu, on_host: list[Any], label: str, gains: Iterator[float]) -> str:
    """On 64 elements, nearly all of a call's time is what it adds."""
    fused, inputs = whitecap.fuse(ten_operations), [device.put(x) for x in on_host]
    if not agrees(device, fused(*inputs, 2.0), ten_operations(*on_host, 2.0), _ROUNDINGS):
        raise AssertionError("the answer for ten operations is not NumPy's")

    def microseconds(function: Callable[..., Any]) -> float:
        calls = device.median_ms(lambda: [function(*inputs, next(gains)) for _ in range(_CALLS)])
        return 1e3 * calls / _CALLS

    plain = f"{microseconds(ten_operations):.0f} µs {'NumPy' if device.name == 'cpu' else 'CuPy'}"
    return table_line(
        f"`fuse`, ten operations with {label}", f"{microseconds(fused):.0f} µs", plain, "100 µs more"
    )
