"""Copies that every library can view: compact, aligned, writable and in the machine's byte order."""

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array
from ..._core.host_memory import aligned_empty
from .. import gpu, library_of, streams
from .buffer import Buffer, of_cupy, of_numpy


def copied(source: Buffer, number: int | None) -> Buffer:
    """A copy on that GPU, or on the host for None. The source may be changed as soon as this returns."""
    if number is None:
        fresh = of_numpy(_on_host(source))
    else:
        fresh = of_cupy(gpu.empty(number, source.shape, source.element.storage))
        fill(fresh, source)
    return fresh._replace(element=source.element)


def fill(target: Buffer, source: Buffer) -> None:
    """Copies into GPU memory of the same shape, in CuPy's current stream."""
    assert target.gpu is not None
    if target.is_empty:
        return
    out = in_current_stream(target)
    library, stream = library_of(out), streams.current(target.gpu)
    if source.gpu == target.gpu:
        library.store(out, library.accept(in_current_stream(source), "the source"))
        return
    is_plain = (
        source.gpu is None and source.is_c_ordered and not source.is_swapped and source.element.name != "bool"
    )
    with out.device:
        landing = out if target.is_c_ordered else gpu.cupy().ndarray(out.shape, out.dtype)
        landing.set(source.in_numpy() if is_plain else _on_host(source))
    streams.order(target.gpu, stream, None)  # an upload from page-locked memory returns before it has read
    if landing is not out:
        library.store(out, landing)


def in_current_stream(buffer: Buffer) -> Array:
    """A CuPy view that is safe to use in CuPy's current stream."""
    assert buffer.gpu is not None
    return buffer.lent_to(streams.current(buffer.gpu)).in_cupy()


def _on_host(source: Buffer) -> NDArray[np.generic]:
    out = aligned_empty(source.shape, source.element.storage)
    if source.gpu is not None:
        view = in_current_stream(source)
        with view.device:
            library_of(view).accept(view, "the source").get(out=out)
    elif out.dtype.kind == "b":  # PIL stores True as 255, which other libraries would count as such
        np.not_equal(source.in_numpy().view(np.uint8), 0, out=out)
    else:
        out[...] = source.in_numpy()
    return out
