"""Labels and means of Dask arrays where dask-image's graphs explode. Times include building the graph."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.ndimage

from whitecap import ndimage

from ..devices import Cpu
from ..images import smooth
from ..row import gaussian
from ..tables import table_line


def lines(device: Cpu) -> Iterator[str]:
    mask = smooth((1024, 1024)) > 0.5
    path = "Dask `label`, 1024² in 256 chunks"
    yield _line(device, path, lambda module, x: module.label(x)[0], [mask], 64, "3 s")

    # A label for each square of ten pixels.
    labels = np.arange(1, 10_001, dtype=np.int32).reshape(100, 100).repeat(10, 0).repeat(10, 1)
    images, index = [gaussian(labels.shape, "f8"), labels], np.arange(1, 10_001)
    path = "Dask `mean`, 10,000 labels, 4 chunks"
    yield _line(device, path, lambda module, *each: module.mean(*each, index), images, 500, "1 s")


def _line(device: Cpu, path: str, call: Callable[..., Any], images: list[Any], side: int, limit: str) -> str:
    """dask-image takes minutes, so the peer is SciPy on the whole array."""
    import dask.array

    chunked = [dask.array.from_array(device.put(each), side, asarray=False) for each in images]
    lazy = call(ndimage, *chunked)
    np.testing.assert_allclose(device.get(lazy.compute()), call(scipy.ndimage, *images), rtol=0, atol=1e-12)
    tasks = len(lazy.dask) / math.prod(chunked[0].numblocks)
    ours = device.median_ms(lambda: call(ndimage, *chunked).compute())
    theirs = Cpu().median_ms(lambda: call(scipy.ndimage, *images))
    measured = f"{tasks:.1f} tasks a chunk, {ours / 1e3:.3f} s"
    return table_line(path, measured, f"{theirs / 1e3:.3f} s scipy, in memory", f"10 tasks a chunk, {limit}")
