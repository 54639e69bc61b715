"""Connected components of the pixels that are not zero."""

from typing import Any

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.neighbours import Flood, Labelling
from .._core.primitive import Primitive, Result
from .lazy import is_lazy


def label(x: Array, params: Labelling) -> tuple[Array, Any]:
    """Objects numbered from 1 in the order of their first pixels, as int32 or int64, and their number."""
    labels, found = run(_LABEL, (x,), params)
    if is_lazy(found):
        return labels, found
    params.check(count := int(found))
    return labels, count


def flood(region: Array, seeds: Array | None, params: Flood, into: Array | None = None) -> Array:
    """Those objects of the region and the seeds together that hold a seed, or that the outside reaches."""
    return run(_FLOOD, (region, seeds), params, into)


class _Label(Primitive[Labelling]):
    name, merged_in = "label", "components"

    def result(self, shape: Shape, params: Labelling) -> list[Result]:
        return [(shape, params.dtype), ((), np.dtype(np.int64))]


class _Flood(Primitive[Flood]):
    name, merged_in = "flood", "components"
    labelling = _Label()  # for each chunk

    def result(self, shape: Shape, params: Flood) -> Result:
        return shape, np.dtype(bool)


_LABEL, _FLOOD = _Label(), _Flood()
