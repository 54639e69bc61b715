"""Chunks that hold I and Q as pairs of integers."""

from .._core.arrays import Array
from .._interop import library_of
from ._block import Progress

PAIRING = "interleaved I and Q become that with .reshape(-1, 2)"


def holds_integers(chunk: Array) -> bool:
    return library_of(chunk).dtype(chunk).kind in "iu"


def check_same_format(chunk: Array, progress: Progress) -> None:
    """Raw integers cannot be promoted, since their scale depends on their type."""
    new, old = (library_of(each).dtype(each).newbyteorder("=") for each in (chunk, progress.empty))
    if chunk.shape[progress.axis] and new != old and {new.kind, old.kind} & set("iu"):
        raise TypeError(
            f"this chunk is {new}, but earlier ones were {old}, and raw IQ cannot change its format"
        )
