"""The inputs and the peers that the image rows share."""

import functools
import importlib
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.fft

from .row import Array, Maker, Peer, gaussian

_SIDES = {2: {"cuda": 8192, "cpu": 2048}, 3: {"cuda": 512, "cpu": 160}}
_BLOB_SIGMA = 4


def cube(device: str, rank: int = 2, scale: float = 1, trim: int = 0) -> tuple[int, ...]:
    """The usual shape of this rank, scaled, less `trim` on the first axis and twice that on the next."""
    return tuple(int(_SIDES[rank][device] * scale) - trim * (axis + 1) for axis in range(rank))


def pixels(dtype: str, **size: Any) -> Maker:
    """Noise, in a shape that `cube` describes."""
    return lambda device: gaussian(cube(device, **size), dtype)


def blobs(threshold: float, **size: Any) -> Maker:
    """Where smooth noise is more than `threshold` standard deviations high."""
    return lambda device: smooth(cube(device, **size)) > threshold


def smooth(shape: tuple[int, ...]) -> Array:
    """Noise under a Gaussian of four pixels, with unit standard deviation."""
    padded = tuple(scipy.fft.next_fast_len(length, real=True) for length in shape)
    spectrum = scipy.fft.rfftn(np.random.default_rng(0).standard_normal(padded, np.float32), workers=-1)
    for axis, length in enumerate(padded):
        cycles = scipy.fft.fftfreq(length)[: spectrum.shape[axis]].reshape(-1, *[1] * (len(shape) - 1 - axis))
        spectrum *= np.exp(-2 * (np.pi * _BLOB_SIGMA * cycles) ** 2).astype(np.float32)
    field = scipy.fft.irfftn(spectrum, padded, workers=-1)[tuple(map(slice, shape))]
    return field / field.std()


def peer(module: str, call: Callable[..., Any]) -> Peer:
    """`call(the module, *inputs)`, where the module may be absent."""
    return lambda *inputs: functools.partial(call, importlib.import_module(module), *inputs)


def opencv(call: Callable[..., Any]) -> dict[str, Peer]:
    return {"opencv": peer("cv2", call)}


def cucim(call: Callable[..., Any], module: str = "_vendored.ndimage") -> dict[str, Peer]:
    return {"cucim": peer(f"cucim.skimage.{module}", call)}
