"""The latest samples of a stream, which later outputs still need."""

from typing import Any

from .._core.arrays import Array, cut
from .._interop import library_of
from .._ops.any_library import is_on_gpu
from . import _tuning as tuning


def recalled(history: Array | None, chunk: Array) -> Array | None:
    """The history in the chunk's dtype, which may have widened since, or be in the other byte order."""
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


def joined(history: Array | None, chunk: Array, axis: int) -> Array:
    return chunk if history is None else library_of(chunk).xp.concat([history, chunk], axis=axis)


def for_upfirdn(history: Array | None, chunk: Array, axis: int) -> tuple[Array | None, Array, int]:
    """The history and the samples to pass, and where in those the chunk begins.

    The CPU's kernels read a history one sample at a time, so a short chunk is better joined to it.
    """
    if history is None or is_on_gpu(chunk):
        return history, chunk, 0
    if chunk.shape[axis] > tuning.COPIES_PER_HISTORY_READ * history.shape[axis]:
        return history, chunk, 0
    return None, joined(history, chunk, axis), history.shape[axis]


def is_read_in_place(chunk: Array, axis: int, reach: int, *others: Any) -> bool:
    """Whether to work on the chunk where it lies, and then once more on the `reach` samples around its start.

    Dask and autograd, which may also follow the `others`, cannot have outputs overwritten.
    """
    if chunk.shape[axis] < tuning.LEAST_IN_PLACE_REACHES * reach:
        return False
    library = library_of(chunk)
    least = tuning.LEAST_IN_PLACE_BYTES if library.gpu(chunk) is None else tuning.LEAST_IN_PLACE_GPU_BYTES
    return (
        chunk.nbytes >= least
        and library.backend != "dask"
        and not any(library_of(each).tracks_gradient(each) for each in (chunk, *others))
    )
