"""`covariance` on the CPU: blocks of samples are widened in the cache, and BLAS takes their real products."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType
from . import radar_tuning as tuning


def covariance(out: NDArray[Any], x: NDArray[Any], dtype: DType) -> None:
    matrices, results = x.reshape(-1, *x.shape[-2:]), out.reshape(-1, *out.shape[-2:])
    sensors, samples = x.shape[-2:]
    per_block = tuning.COVARIANCE_BLOCK_BYTES // (sensors * dtype.itemsize)
    length = min(max(per_block, tuning.LEAST_COVARIANCE_BLOCK), samples)
    together = max(per_block // length, 1)
    for first in range(0, len(matrices), together):
        some = matrices[first : first + together]
        products = _centred_products((some.real, some.imag) if dtype.kind == "c" else (some,), length)
        products /= samples - 1
        result = results[first : first + together]
        if dtype.kind == "c":
            re, im = slice(sensors), slice(sensors, None)
            result.real = products[:, re, re] + products[:, im, im]
            result.imag = products[:, im, re] - products[:, re, im]
        else:
            result[...] = products


def _centred_products(parts: tuple[NDArray[Any], ...], length: int) -> NDArray[Any]:
    """Of every two rows of the parts. The first sample comes off at once, and the rest of the mean last."""
    count, sensors, samples = parts[0].shape
    rows = len(parts) * sensors
    block, products = np.empty((count, rows, length)), np.zeros((count, rows, rows))
    sums, ones = np.zeros((count, rows, 1)), np.ones((length, 1))
    level = np.concatenate([part[..., :1] for part in parts], axis=1, dtype=block.dtype)
    for start in range(0, samples, length):
        wide = block[..., : samples - start]
        np.concatenate([part[..., start : start + length] for part in parts], axis=1, out=wide)
        wide -= level
        products += wide @ wide.mT
        sums += wide @ ones[: samples - start]
    products -= sums * (sums.mT / samples)
    return products
