"""A chunk's mask while it waits between two passes. All chunks' wait at once, so they must be small."""

import math
import zlib

import numpy as np

from ..._core.arrays import Array, Shape
from ..._interop import NUMPY, library_of

# The masks of objects deflate to about a tenth, but that takes as long as a pass over them.
_LEAST_DEFLATED_SIZE = 2**27


def stowed(bits: Array, whole: Shape) -> Array | bytes:
    """The packed bits of a chunk of an array of shape `whole`."""
    if library_of(bits) is not NUMPY or math.prod(whole) < _LEAST_DEFLATED_SIZE:
        return bits
    deflater = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return deflater.compress(bits) + deflater.flush()


def unstowed(kept: Array | bytes, size: int) -> Array:
    """The mask, flat."""
    bits = np.frombuffer(zlib.decompress(kept), np.uint8) if isinstance(kept, bytes) else kept
    library = library_of(bits)
    with library.working_on(bits):
        return library.xp.unpackbits(bits)[:size].view(bool)
