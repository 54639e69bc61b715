"""Lets `compat.dask_image` choose the chunks of a result, for which SciPy's signatures have no place."""

import contextlib
import contextvars
from collections.abc import Iterator
from typing import Any

from ..._core.arrays import Array, DType, Shape
from ..._core.tiling import Chunks
from ..._ops.lazy import is_lazy

_wanted: contextvars.ContextVar[Any] = contextvars.ContextVar("output_chunks", default=None)


@contextlib.contextmanager
def output_chunks(chunks: Any) -> Iterator[None]:
    """Within the block, `affine_transform` and `rotate` give these chunks, in any spelling, unless None."""
    token = _wanted.set(chunks)
    try:
        yield
    finally:
        _wanted.reset(token)


def wanted_chunks(x: Array, shape: Shape, dtype: DType) -> Chunks | None:
    if _wanted.get() is None or not is_lazy(x):
        return None
    from dask.array.core import normalize_chunks

    return normalize_chunks(_wanted.get(), shape, dtype=dtype)
