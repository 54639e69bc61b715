"""Where each label or value lies."""

import operator
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.tallies import GREATEST, UNKNOWN, Choice, Rule, Statistic, Tally
from ..._interop import library_of
from ..._interop.host import on_host
from ..._ops.group_by_value import group_by_value
from ..._ops.lazy import is_lazy, known, when_known
from ..._ops.tally import tally
from .._arguments import image
from .selection import INTEGER


def find_objects(input: Any, max_label: Any = 0) -> Any:
    """The bounding slices of labels 1 to `max_label`, or to the greatest; None for a label without pixels.

    For a Dask array, the list is `Delayed`.
    """
    labels, dtype = image(input)
    library, ndim = library_of(labels), labels.ndim
    if dtype.kind == "f":
        labels, dtype = library.astype(labels, INTEGER), INTEGER
    labels = labels if ndim else labels.reshape(1)
    limit = max_label if is_lazy(max_label) else operator.index(on_host(max_label))
    count = _greatest(labels, dtype) if is_lazy(limit) or limit < 1 else limit
    wanted = Tally(Statistic.BOX, Choice(Rule.RANGE, count, 1), INTEGER)
    return when_known(_objects, tally(labels, labels, None, wanted), limit, ndim)


def _objects(table: Array, limit: Any, ndim: int) -> list[tuple[slice, ...] | None]:
    boxes = library_of(table).to_numpy(table)
    count = operator.index(limit) if limit >= 1 else len(boxes)
    present = np.flatnonzero(boxes[:count, 0, 1])
    along_axes = (map(slice, *ends) for ends in boxes[present, :ndim].transpose(1, 2, 0).tolist())
    found: list[Any] = list(zip(*along_axes, strict=True)) if ndim else [()] * len(present)
    if len(found) == count:
        return found
    objects: list[Any] = [None] * count
    for place, box in zip(present.tolist(), found, strict=True):
        objects[place] = box
    return objects


def _greatest(labels: Array, dtype: DType) -> int:
    """At least 0 if known. A library's own search has the least overhead, but torch's lacks some dtypes."""
    library = library_of(labels)
    if is_lazy(labels):
        return UNKNOWN
    if library.backend in ("cpu", "cuda") and labels.size:
        with library.working_on(labels):
            return max(0, int(labels.max()))
    search = Tally(Statistic.EXTREMES, Choice(Rule.EVERYTHING), dtype, ends=(GREATEST,), spreads_nan=True)
    return max(0, int(library.to_numpy(tally(labels, None, None, search)[0]).item()))


def value_indices(arr: Any, *, ignore_value: Any = None) -> Any:
    """For each value of an integer array, in ascending order, what `nonzero(arr == value)` gives.

    The keys are NumPy integers. The coordinates are views of one array for each axis.
    For a Dask array, the dict is `Delayed`.
    """
    x, dtype = image(arr, "arr", allow_complex=True)
    if dtype.kind not in "iu":
        raise ValueError(f"arr must hold integers, but its dtype is {dtype}")
    ignored = None if ignore_value is None else int(dtype.type(on_host(known(ignore_value, "ignore_value"))))
    return group_by_value(x, ignored)
