"""The latest samples of a stream, which later outputs still need."""

from .._core.arrays import Array, cut
from .._interop import library_of


def recalled(history: Array | None, chunk: Array) -> Array | None:
    """The history in the chunk's dtype, which may have widened since."""
    if history is None or history.dtype == chunk.dtype:
        return history
    library = library_of(chunk)
    return library.astype(history, library.dtype(chunk))


def latest(history: Array | None, chunk: Array, count: int, axis: int) -> Array | None:
    """A copy of the last `count` samples of history and chunk, or of all there are; None if that is none."""
    length = chunk.shape[axis]
    if count <= 0 or (history is None and length == 0):
        return None
    library = library_of(chunk)
    if history is None or length >= count:
        return library.copy(cut(chunk, axis, max(0, length - count), None))
    return library.xp.concat([cut(history, axis, length - count, None), chunk], axis=axis)
