"""Bounding boxes as a table. Unlike SciPy's list, it has no gaps, so labels may be any integers."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.extras import imported
from ..._core.tallies import Statistic
from ..._core.tiling import bounds
from ..._interop import library_of
from ...ndimage._measurements.selection import INTEGER, select
from ._laziness import lazy

_Boxes = tuple[NDArray[Any], NDArray[np.int64]]  # the labels, and for each its ends along every axis


def find_objects(label_image: Any) -> Any:
    """A Dask DataFrame with a row for each label but 0, and for each axis a column of slices."""
    labels = lazy(label_image)
    if labels.dtype.kind not in "iu":
        raise ValueError(f"label_image must hold integers, but its dtype is {labels.dtype}")
    if not labels.ndim or np.isnan(labels.size):
        raise ValueError("label_image must have at least one axis, and chunks of known size")
    dataframe = imported("dask.dataframe", "find_objects", "dataframe")
    import dask

    corners = itertools.product(*([first for first, _ in bounds(sizes)] for sizes in labels.chunks))
    parts = list(map(dask.delayed(_in_chunk, pure=True), labels.to_delayed().flat, corners))
    table = dask.delayed(_table, pure=True)(parts)
    with dask.config.set({"dataframe.convert-string": False}):  # or the slices would become text
        return dataframe.from_delayed([table], meta=_table([_none(labels.dtype, labels.ndim)]))


def _none(dtype: DType, ndim: int) -> _Boxes:
    return np.empty(0, dtype), np.empty((0, ndim, 2), np.int64)


def _in_chunk(chunk: Array, corner: Shape) -> _Boxes:
    library = library_of(chunk)
    with library.working_on(chunk):
        present = library.to_numpy(library.xp.unique_values(chunk[chunk != 0]))
    if not present.size:
        return _none(chunk.dtype, chunk.ndim)
    ends = library.to_numpy(select(chunk, chunk, present).measure(Statistic.BOX, INTEGER))
    return present, ends + np.array(corner)[:, None]


def _table(parts: list[_Boxes]) -> Any:
    import pandas

    labels, ends = map(np.concatenate, zip(*parts, strict=True))
    starts, stops = (
        pandas.DataFrame(ends[..., end]).groupby(labels.astype(labels.dtype.kind + "8")) for end in (0, 1)
    )
    starts, stops = starts.min(), stops.max()
    slices = {axis: list(map(slice, starts[axis], stops[axis])) for axis in starts}
    return pandas.DataFrame(slices, starts.index, dtype=object)
