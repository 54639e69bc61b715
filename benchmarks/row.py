"""What a benchmark row is, and the inputs that rows share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

FAMILY_SHARE = 0.7
ELEMENTS = {"cuda": 2**26, "cpu": 2**22}

Array = NDArray[Any]
Maker = Callable[[str], Array]  # of an input, for a device
Peer = Callable[..., Callable[[], Any]]  # takes the inputs and gives a call to time, or raises if it cannot


@dataclass(frozen=True)
class Row:
    """The namesake in SciPy, on the CPU, or in CuPy, on the GPU, is always a peer.

    A function that SciPy lacks brings a `reference`, and has only its listed `peers` on the CPU. If CuPy
    lacks it too, the same goes for the GPU.
    """

    name: str
    call: Callable[..., Any]  # takes the package, ours or a peer's, and the inputs
    inputs: tuple[Maker, ...]
    targets: Mapping[str, float]  # least speed-up over the fastest peer, by device
    peers: Mapping[str, Mapping[str, Peer]] = field(default_factory=dict)  # by device, then by name
    operations: Callable[[Any], float] = lambda result: 0  # floating-point ones that the result needs
    roundings: float = 32  # allowed between our answer and SciPy's, relative to the largest value
    package: str = "signal"
    reference: Callable[..., Any] | None = None  # takes the inputs, on the host, and gives the right answer
    in_cupy: bool = True

    def variant(self, label: str, **changes: Any) -> "Row":
        """A member of this row's family, which must keep most of its targets."""
        targets = {device: FAMILY_SHARE * target for device, target in self.targets.items()}
        return replace(self, name=f"{self.name}: {label}", targets=targets, **changes)


def gaussian(shape: tuple[int, ...], dtype: str, seed: int | None = None) -> Array:
    rng, parts = np.random.default_rng(seed), 2 if np.dtype(dtype).kind == "c" else 1
    if np.dtype(dtype).kind == "u":
        return rng.integers(0, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    if np.dtype(dtype).kind == "i":
        return rng.integers(-(2**15), 2**15, shape, dtype)
    return rng.standard_normal((*shape[:-1], shape[-1] * parts), np.finfo(dtype).dtype).view(dtype)


def noise(dtype: str, *shape: int) -> Maker:
    """-1 in the shape stands for as many as make up the device's usual number of elements."""

    def make(device: str) -> Array:
        rest = ELEMENTS[device] // abs(int(np.prod(shape)))
        return gaussian(tuple(rest if length == -1 else length for length in shape), dtype)

    return make


def odd(make: Maker) -> Maker:
    return lambda device: make(device)[..., 12345:].copy()
