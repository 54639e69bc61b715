"""Whether memory stays flat over 100,000 calls, spread over every function and ever new shapes."""

import gc
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

import whitecap

from ..devices import Cpu
from ..namesakes import Data, package_of
from ..rows import NAMESAKES, OF_ONE_SIZE

_CALLS, _SIZES = 100_000, range(2_000, 30_000)
_NAMES = sorted(NAMESAKES.keys() - OF_ONE_SIZE)
_READINGS = 4


def lines(device: Any) -> Iterator[str]:
    if sys.platform != "linux":
        yield f"| {_CALLS:,} calls | not run: it needs Linux | | |"
        return
    sizes = np.random.default_rng(0).choice(_SIZES, -(-_CALLS // len(_NAMES)), replace=False)
    places = {"host": Cpu()} | ({"GPU": device} if device.name == "cuda" else {})
    megabytes: dict[str, list[str]] = {name: [] for name in places}
    for share in np.array_split(sizes, _READINGS):
        for size in share:
            data = Data(device.put, int(size))
            for name in _NAMES:
                NAMESAKES[name](getattr(whitecap, package_of(name)), data)
        del data
        gc.collect()
        for name, place in places.items():
            megabytes[name].append(f"{place.held_bytes() / 1e6:.0f}")
    for name, readings in megabytes.items():
        path = f"{len(sizes) * len(_NAMES):,} calls of {len(_NAMES)} functions on {len(sizes)} sizes"
        yield f"| {path}: {name} memory after each quarter | {', '.join(readings)} MB | | flat |"
