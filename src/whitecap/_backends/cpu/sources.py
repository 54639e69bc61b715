"""Which sample a boundary mode repeats at an index, for kernels."""

from ..._core.boundary import Boundary, boundary_terms
from .compiler import helper, keep_compact

_boundary_terms = helper(boundary_terms)


@helper
def source_of(mode: int, index: int, length: int) -> int:
    """The index of the sample that stands at `index`, or -1 for the fill value."""
    keep_compact()
    if 0 <= index < length:
        return index
    return -1 if mode == Boundary.CONSTANT else _boundary_terms(mode, index, length)[0]
