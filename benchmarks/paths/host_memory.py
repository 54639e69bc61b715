"""The chirp row from host memory, and what a call costs on each library's GPU arrays."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

import whitecap

from ..checking import agrees
from ..devices import Cpu
from ..rows import HEADLINE

_CALLS = 200


def lines(device: Any) -> Iterator[str]:
    if device.name == "cuda":
        yield from _chirp(device)
        yield from _call_costs(device)


def _chirp(device: Any) -> Iterator[str]:
    row = next(row for row in HEADLINE if row.name == "resample_chirp")
    x, resample = row.inputs[0]("cuda"), functools.partial(row.call, whitecap.signal)
    expected = row.call(Cpu().peer_module("signal"), x)

    def offloaded() -> Any:
        with whitecap.offload():
            return resample(x)

    assert agrees(Cpu(), offloaded(), expected, row.roundings)
    ours = device.median_ms(offloaded)
    theirs = device.median_ms(lambda: row.call(device.peer_module("signal"), device.put(x)).get())
    yield f"| resample_chirp under `offload()` | {ours:.3g} ms | {theirs:.3g} ms CuPy | 4 times faster |"

    pinned, mapped = whitecap.memory.pinned(x.shape), whitecap.memory.mapped(x.shape)
    pinned[...] = mapped[...] = x
    landing = device.put(x)
    upload = device.median_ms(lambda: landing.set(pinned))
    calls = {"pinned": lambda: resample(whitecap.convert(pinned, "cupy")), "mapped": lambda: resample(mapped)}
    for name, call in calls.items():
        assert agrees(device, call(), expected, row.roundings)
        times = f"{device.median_ms(call):.3g} ms | {upload:.3g} ms to upload"
        yield f"| resample_chirp from `memory.{name}` | {times} | 1.2 times the upload |"


def _call_costs(device: Any) -> Iterator[str]:
    x = device.put(np.ones(4096, np.complex64))

    def microseconds(array: Any) -> float:
        calls = device.median_ms(lambda: [whitecap.signal.resample_poly(array, 2, 3) for _ in range(_CALLS)])
        return 1e3 * calls / _CALLS

    base = microseconds(x)
    for name, target in (("torch", "25 µs more"), ("jax", ""), ("numba", "")):
        try:
            array = whitecap.convert(x, name)
        except ImportError:
            continue
        times = f"{microseconds(array):.0f} µs | {base:.0f} µs on CuPy's"
        yield f"| small_resample on {name}'s GPU array | {times} | {target} |"
