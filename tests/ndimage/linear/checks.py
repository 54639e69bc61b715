import numpy as np

from tests import kinds
from tests.oracle import noise

EAGER = (*kinds.LEAVES, "torch", "torch_cuda")


def patchy(shape, dtype, seed=0):
    """Wide noise with flat patches, on which sums land within rounding of whole numbers."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "iu":
        x = rng.integers(
            max(np.iinfo(dtype).min, -(2**30)), min(np.iinfo(dtype).max, 2**30), shape, dtype, True
        )
    else:
        x = noise(shape, dtype, seed) * (1 if dtype.kind == "b" else 50)
    coarse = x[np.ix_(*(np.arange(n) // 24 * 24 for n in shape))]
    is_flat = np.arange(x.size).reshape(shape) % shape[-1] < shape[-1] * 0.6
    return np.where(is_flat, np.round(coarse) if dtype.kind == "f" else coarse, x).astype(dtype)
