"""The root that ends a norm."""

from .._core.arrays import Array
from .._interop import library_of


def root(squares: Array) -> Array:
    """The square root. At zero its gradient is zero, as that of torch's own norms is, and not NaN."""
    library = library_of(squares)
    xp = library.xp
    if not library.tracks_gradient(squares):
        return xp.sqrt(squares)
    is_zero = squares == 0
    return xp.where(is_zero, 0, xp.sqrt(xp.where(is_zero, 1, squares)))
