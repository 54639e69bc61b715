"""What is measured. A headline row has its own targets; the others in its family must keep 70% of them."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

FAMILY_SHARE = 0.7
_ELEMENTS = {"cuda": 2**26, "cpu": 2**22}
_CHIRP_SAMPLES = {"cuda": 10**8, "cpu": 10**7}

Array = NDArray[Any]


@dataclass(frozen=True)
class Row:
    name: str
    function: str  # of `signal`
    make: Callable[[str], Array]  # the signal, for a device
    up: int
    down: int
    targets: dict[str, float]  # least speed-up over the fastest peer, by device
    options: dict[str, Any] = field(default_factory=dict)
    taps: int = 0  # random float32 ones, for `upfirdn`
    peers: tuple[str, ...] = ("scipy", "cupyx")

    def variant(self, label: str, **changes: Any) -> "Row":
        targets = {device: FAMILY_SHARE * target for device, target in self.targets.items()}
        return replace(self, name=f"{self.name}: {label}", targets=targets, **changes)

    def call(self, signal: Any, x: Any, h: Any) -> Any:
        data = (h, x) if self.taps else (x,)
        return getattr(signal, self.function)(*data, self.up, self.down, **self.options)

    def operations(self, y: Array) -> float:
        """Floating-point operations that the result needs."""
        taps = self.taps or 20 * max(self.up, self.down) + 1
        return 2 * y.size * taps / self.up * (2 if y.dtype.kind == "c" else 1)


def gaussian(shape: tuple[int, ...], dtype: str) -> Array:
    rng, parts = np.random.default_rng(), 2 if np.dtype(dtype).kind == "c" else 1
    if np.dtype(dtype).kind == "i":
        return rng.integers(-(2**15), 2**15, shape, dtype)
    return rng.standard_normal((*shape[:-1], shape[-1] * parts), np.finfo(dtype).dtype).view(dtype)


def noise(dtype: str, *shape: int) -> Callable[[str], Array]:
    """-1 in the shape stands for as many as make up the device's usual number of elements."""

    def make(device: str) -> Array:
        rest = _ELEMENTS[device] // abs(int(np.prod(shape)))
        return gaussian(tuple(rest if length == -1 else length for length in shape), dtype)

    return make


def chirp(device: str) -> Array:
    return np.cos(-(np.linspace(0, 10, _CHIRP_SAMPLES[device], endpoint=False) ** 2) / 6)


def odd(make: Callable[[str], Array]) -> Callable[[str], Array]:
    return lambda device: make(device)[..., 12345:].copy()


_chirp = Row(
    "resample_chirp", "resample_poly", chirp, 2, 3, {"cuda": 5.5, "cpu": 5}, {"window": ("kaiser", 0.5)}
)
_audio = Row(
    "resample_audio", "resample_poly", noise("f4", 64, -1), 160, 147, {"cuda": 8, "cpu": 4}, {"axis": -1},
    peers=("scipy", "soxr", "cupyx", "torchaudio"),
)  # fmt: skip
_iq = Row("decimate_iq", "upfirdn", noise("c8", -1), 1, 10, {"cuda": 5, "cpu": 25}, taps=201)
_small = Row("small_resample", "resample_poly", noise("c8", 4096), 2, 3, {"cuda": 20, "cpu": 8})

HEADLINE = [_chirp, _audio, _iq, _small]
FAMILIES = [
    _chirp.variant("3/2, odd length", make=odd(noise("f8", -1)), up=3, down=2),
    _chirp.variant("5/7, Hann", make=noise("f8", -1), up=5, down=7, options={"window": "hann"}),
    _chirp.variant("float32", make=noise("f4", -1)),
    _chirp.variant("complex128", make=noise("c16", -1)),
    _chirp.variant("int16", make=noise("i2", -1)),
    _chirp.variant("8/1, float32", make=lambda device: noise("f4", -1)(device)[::8].copy(), up=8, down=1),
    _chirp.variant("rows of 100", make=noise("f8", -1, 100), options={"axis": 1}),
    _chirp.variant("first axis, 1000 columns", make=noise("f8", -1, 1000)),
    _chirp.variant("reflect", make=noise("f8", -1), options={"padtype": "reflect"}),
    _chirp.variant("mean", make=noise("f8", -1), options={"padtype": "mean"}),
    _audio.variant("147/160, 61 odd rows", make=odd(noise("f4", 61, -1)), up=147, down=160),
    _audio.variant("160/441", up=160, down=441),
    _audio.variant("float64", make=noise("f8", 64, -1)),
    _audio.variant("first axis", make=noise("f4", -1, 64), options={"axis": 0}),
    _audio.variant("interleaved stereo", make=noise("f4", -1, 2), options={"axis": 0}),
    _iq.variant("1/8, 127 taps, odd length", make=odd(noise("c8", -1)), down=8, taps=127),
    _iq.variant("1/100, 2001 taps", down=100, taps=2001),
    _iq.variant("1/4, 1025 taps", down=4, taps=1025),
    _iq.variant("400/1333, 26661 taps", up=400, down=1333, taps=26661),
    _iq.variant("147/8000, 160001 taps", up=147, down=8000, taps=160001),
    _iq.variant("float32", make=noise("f4", -1)),
    _iq.variant("first axis, 16 columns", make=noise("c8", -1, 16), options={"axis": 0}),
    _small.variant("3/2, float32, 5001", make=noise("f4", 5001), up=3, down=2),
    _small.variant("160/147, float64", make=noise("f8", 4096), up=160, down=147),
]
