"""Kernels written in Python, against the array code and the filters that they replace."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from whitecap import kernel, ndimage

_SIDES = {"cpu": 2048, "cuda": 8192}
_BINS, _SMALL_CALLS = 4096, 100


@kernel
def _soft_clip(x: float, knee: float) -> float:
    if abs(x) <= knee:
        return x
    return math.copysign(knee + (1 - knee) * math.tanh((abs(x) - knee) / (1 - knee)), x)


@kernel
def _laplacian(i: int, j: int, x: Any, out: Any) -> None:
    out[i, j] = x[i, j + 1] + x[i + 2, j + 1] + x[i + 1, j] + x[i + 1, j + 2] - 4 * x[i + 1, j + 1]


@kernel
def _count(i: int, j: int, x: Any, counts: Any) -> None:
    kernel.atomic_add(counts, int(x[i, j] * len(counts)), 1)


@kernel
def _spread(values: Any) -> float:
    return values.max() - values.min()


def lines(device: Any) -> Iterator[str]:
    side, peer = _SIDES[device.name], device.peer_module("ndimage")
    x = device.put(np.random.default_rng(0).random((side, side), np.float32))
    small = x[0, :1024]

    def clipped(x: Any) -> Any:  # NumPy's functions pass CuPy's arrays on to CuPy
        return np.where(abs(x) <= 0.5, x, np.copysign(0.5 + 0.5 * np.tanh((abs(x) - 0.5) / 0.5), x))

    def laplacian() -> Any:
        out = np.empty_like(x, shape=(side - 2, side - 2))
        _laplacian[out.shape](x, out)
        return out

    def histogram() -> Any:
        counts = np.zeros_like(x, np.int64, shape=_BINS)
        _count[x.shape](x, counts)
        return counts

    cases: dict[str, tuple[Callable[[], Any], Callable[[], Any], str]] = {
        "soft clip": (lambda: _soft_clip(x, 0.5), lambda: clipped(x), "`where`"),
        "Laplacian": (
            laplacian,
            lambda: x[:-2, 1:-1] + x[2:, 1:-1] + x[1:-1, :-2] + x[1:-1, 2:] - 4 * x[1:-1, 1:-1],
            "slices",
        ),
        "histogram": (histogram, lambda: np.bincount((x * _BINS).astype(np.int64).ravel()), "`bincount`"),
        "5 by 5 range in `generic_filter`": (
            lambda: ndimage.generic_filter(x, _spread, 5),
            lambda: peer.maximum_filter(x, 5) - peer.minimum_filter(x, 5),
            f"two filters of {device.peer_name}",
        ),
    }
    for name, (ours, theirs, how) in cases.items():
        np.testing.assert_allclose(device.get(ours()), device.get(theirs()), rtol=1e-6)
        times = f"{device.median_ms(ours):.3g} ms | {device.median_ms(theirs):.3g} ms {how}"
        yield f"| `kernel`: {name}, {side} by {side} | {times} | |"

    def microseconds(call: Callable[[], Any]) -> float:
        return 1e3 * device.median_ms(lambda: [call() for _ in range(_SMALL_CALLS)]) / _SMALL_CALLS

    ours_us, theirs_us = microseconds(lambda: _soft_clip(small, 0.5)), microseconds(lambda: clipped(small))
    yield f"| `kernel`: soft clip of {len(small)} samples | {ours_us:.0f} µs | {theirs_us:.0f} µs `where` | |"
