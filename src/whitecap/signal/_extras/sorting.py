"""The order in which roots are listed."""

from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._interop import library_of
from ..._ops.chunkwise import on_lines
from ..._ops.lazy import is_lazy
from .arguments import accepted_vector


def cmplx_sort(p: Any) -> tuple[Array, Array]:
    """A 1-D array in rising order, and the indices that put it so.

    Complex numbers go by magnitude, and real ones by value. Equals keep their order.
    """
    p, dtype = accepted_vector([p] if np.isscalar(p) else p, "p")
    library = library_of(p)
    if is_lazy(p):
        return on_lines("cmplx_sort", cmplx_sort, [p], [0], [(p.shape, dtype), (p.shape, np.dtype(np.int64))])
    with library.working_on(p):
        order = library.xp.argsort(abs(p) if dtype.kind == "c" else p, stable=True)
        return p[order], order
