"""Dask arrays beside dask-image, on the same chunks and threads. Times include building the graph."""

import functools
import importlib
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.ndimage

from ..checking import agrees
from ..devices import Cpu
from ..tables import if_it_works, table_line

_SIDES = {"cpu": (4096, 1024), "cuda": (16384, 4096)}  # of the image and of a chunk
_CHECKED_SIDE = 1024


def _warp(module: Any, x: Any, **options: Any) -> Any:
    """By 0.3 rad about the centre."""
    turn = np.array([[math.cos(0.3), -math.sin(0.3)], [math.sin(0.3), math.cos(0.3)]])
    centre = (np.array(x.shape) - 1) / 2
    chunks = {"output_chunks": x.chunksize} if hasattr(x, "chunksize") else {}
    return module.affine_transform(x, turn, centre - turn @ centre, **options, **chunks)


_CALLS: dict[str, tuple[str, Any, Callable[[Any, Any], Any]]] = {
    "Gaussian of σ = 2": ("ndfilters", np.float32, lambda module, x: module.gaussian_filter(x, 2)),  # noqa: RUF001
    "median of size 5": ("ndfilters", np.uint16, lambda module, x: module.median_filter(x, 5)),
    "linear warp": ("ndinterp", np.float32, functools.partial(_warp, order=1)),
    "cubic warp": ("ndinterp", np.float32, functools.partial(_warp, order=3, prefilter=True)),
}


def _chunked(device: Cpu, x: np.ndarray, side: int) -> Any:
    import dask.array

    return dask.array.from_array(device.put(x), side, name=False, asarray=False).persist()


def _ms(device: Cpu, call: Callable[[Any, Any], Any], x: Any, module: str) -> float:
    functions = importlib.import_module(module)
    return device.median_ms(lambda: call(functions, x).persist())


def lines(device: Cpu) -> Iterator[str]:
    side, chunk = _SIDES[device.name]
    for name, (module, dtype, call) in _CALLS.items():
        image = (np.random.default_rng(0).random((side, side), np.float32) * 60_000).astype(dtype)
        ours = importlib.import_module(f"whitecap.compat.dask_image.{module}")
        corner = image[:_CHECKED_SIDE, :_CHECKED_SIDE]
        found = call(ours, _chunked(device, corner, _CHECKED_SIDE // 4)).compute()
        assert agrees(device, found, call(scipy.ndimage, corner), 64), name
        timed = functools.partial(_ms, device, call, _chunked(device, image, chunk))
        own = timed(ours.__name__)
        peer = if_it_works("dask-image", functools.partial(timed, f"dask_image.{module}"))
        yield table_line(
            f"Dask {name}, {np.dtype(dtype)} {side}² in chunks of {chunk}²",
            f"{own:.0f} ms",
            f"{peer:.0f} ms dask-image, {peer / own:.1f} times as long" if peer else "none",
            "3 times faster",
        )
