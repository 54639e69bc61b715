"""FIR filters given by their taps alone."""

from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._interop import library_of
from ..._ops.quadrature_mirror import quadrature_mirror
from .._recursive import filtfilt, lfilter
from .arguments import accepted_vector

_NO_FEEDBACK = np.ones(1, bool)  # of the one dtype that widens no other


def firfilter(b: Any, x: Any, axis: int = -1, zi: Any = None) -> Any:
    """`lfilter(b, 1, x, axis, zi)`, in the common dtype of b, x and zi, which must be floating-point.

    With an initial state `zi`, of x's rank and with `len(b) - 1` entries along `axis`, the final state is
    returned too.
    """
    return lfilter(b, _NO_FEEDBACK, x, axis, zi)


def firfilter2(
    b: Any,
    x: Any,
    axis: int = -1,
    padtype: str | None = "odd",
    padlen: int | None = None,
    method: str = "pad",
    irlen: int | None = None,
) -> Array:
    """`filtfilt(b, 1, x, ...)`: the filter forward and then backward, in the common dtype of b and x."""
    return filtfilt(b, _NO_FEEDBACK, x, axis, padtype, padlen, method, irlen)


def firfilter_zi(b: Any) -> Array:
    """The state of `firfilter` after a long run of ones: entry i is the sum of the taps after tap i."""
    b, dtype = accepted_vector(b, "b")
    if b.shape[0] == 0:
        raise ValueError("b must have at least one tap")
    library = library_of(b)
    with library.working_on(b):
        later = library.xp.flip(library.astype(b[1:], np.promote_types(dtype, np.float32)), axis=0)
        return library.copy(library.xp.flip(later.cumsum(0), axis=0))


def qmf(hk: Any) -> Array:
    """The quadrature mirror of a filter: its taps reversed, with every second one negated.

    The dtype stays, unless it has no sign.
    """
    hk, dtype = accepted_vector(hk, "hk")
    if dtype.kind in "bu":
        hk = library_of(hk).astype(hk, np.promote_types(dtype, np.int8))
    return quadrature_mirror(hk)
