"""`find_peaks`: local maxima, narrowed down by one condition after another."""

import math
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._interop import library_of
from ..._interop.host import refuse_gradient
from ..._ops.lazy import is_lazy, known
from .arguments import (
    REAL,
    checked_reach,
    checked_rel_height,
    checked_signal,
    moved_beside,
    without_gradient,
)
from .peak_properties import worker_for
from .peak_table import Bounds, Search


def find_peaks(
    x: Any,
    height: Any = None,
    threshold: Any = None,
    distance: float | None = None,
    prominence: Any = None,
    width: Any = None,
    wlen: float | None = None,
    rel_height: float = 0.5,
    plateau_size: Any = None,
) -> tuple[Array, dict[str, Array]]:
    """The indices of the local maxima of a 1-D signal that meet every condition, and their properties.

    Parameters
    ----------
    x : NumPy, CuPy, torch or Dask array, or a list
        The signal. A flat peak is reported at its middle, rounded down.
    height, threshold, prominence, width, plateau_size : optional
        Each is a least value or a pair `(least, greatest)`; a bound is None, a number, or an array as long as
        `x`. The threshold bounds the drop to both neighbouring samples.
    distance : number, optional
        Peaks nearer than this to a higher remaining peak are removed. Of equal peaks the later one wins.
    wlen, rel_height
        As for `peak_prominences` and `peak_widths`.

    Returns
    -------
    peaks : array
    properties : dict of arrays
        What each given condition measured, under SciPy's keys. All are of the same kind and device as `x`.
    """
    x = checked_signal(x)
    if all(each is None for each in (height, threshold, prominence, width)):
        x = without_gradient(x)
    refuse_gradient(x, "x from the properties that find_peaks measures")
    if distance is not None and not known(distance, "distance") >= 1:
        raise ValueError(f"distance must be at least 1, not {distance}")
    given = {
        "plateau_size": plateau_size, "height": height, "threshold": threshold, "prominence": prominence,
        "width": width,
    }  # fmt: skip
    bounds = {name: _checked_bounds(value, x, name) for name, value in given.items() if value is not None}
    search = Search(
        bounds,
        1 if distance is None else math.ceil(min(without_gradient(distance), x.shape[0])),
        None if prominence is None and width is None else checked_reach(wlen, x),
        None if width is None else checked_rel_height(rel_height),
        wlen is not None,
    )
    table = worker_for(x).find(x, search)
    return table.pop("peaks"), dict(table)


def _checked_bounds(condition: Any, x: Array, name: str) -> Bounds:
    is_pair = getattr(condition, "ndim", 1) and hasattr(condition, "__len__") and len(condition) == 2
    low, high = condition if is_pair else (condition, None)
    return Bounds(_checked_bound(low, x, name), _checked_bound(high, x, name))


def _checked_bound(bound: Any, x: Array, name: str) -> Any:
    if bound is None:
        return None
    if getattr(bound, "ndim", 0) == 0 and not isinstance(bound, list | tuple):
        return bound if is_lazy(bound) and is_lazy(x) else float(without_gradient(known(bound, name)))
    if isinstance(bound, list | tuple) and len(bound) == 1 and np.size(bound) == 1:
        return float(np.reshape(bound, ()))
    array = moved_beside(library_of(bound).accept(bound, name), x, REAL).reshape(-1)
    if array.shape[0] != x.shape[0]:
        raise ValueError(f"a bound of {name} has {array.shape[0]} values, but x has {x.shape[0]} samples")
    return array
