"""Long double has no vector instructions and no Numba type, so SciPy's loops serve it."""

import numpy as np
import scipy.signal

from ..._core.arrays import Array, cut, resized
from ..._core.polyphase import Polyphase
from ..._core.primitive import Operands, Primitive

_scipy_upfirdn = scipy.signal.upfirdn  # bound now, in case the name is later pointed at whitecap


def upfirdn(primitive: Primitive[Polyphase], operands: Operands, p: Polyphase) -> Array:
    unfused = primitive.unfused(operands, p)
    if unfused is not None:
        return unfused
    x, taps = operands[:2]
    out = np.zeros(resized(x.shape, p.axis, p.outputs), p.dtype)
    if x.shape[p.axis]:
        # SciPy's outputs start at tap 0, so zeros in front bring one of them onto our first.
        lead = -p.start % p.down
        skipped = (p.start + lead) // p.down
        full = _scipy_upfirdn(np.pad(taps, (lead, 0)), x, p.up, p.down, p.axis)
        kept = cut(full, p.axis, max(skipped, 0), max(skipped + p.outputs, 0))
        cut(cut(out, p.axis, max(-skipped, 0), None), p.axis, 0, kept.shape[p.axis])[...] = kept
    return out
