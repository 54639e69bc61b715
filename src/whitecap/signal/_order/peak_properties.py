"""The prominences and widths of given peaks."""

import importlib
import math
from typing import Any

from ..._core.arrays import Array
from ..._interop.host import refuse_gradient
from ..._ops.lazy import is_lazy
from . import peaks_in_memory
from .arguments import checked_column, checked_indices, checked_reach, checked_rel_height, checked_signal


def worker_for(x: Array) -> Any:
    """The module that finds and measures the peaks of this kind of signal."""
    return importlib.import_module(f"{__package__}.chunked") if is_lazy(x) else peaks_in_memory


def peak_prominences(x: Any, peaks: Any, wlen: float | None = None) -> tuple[Array, Array, Array]:
    """How far each peak stands above its surroundings, and its left and right base.

    A base is the lowest sample between the peak and the next higher one on that side, looking no further than
    a window of `wlen` samples centred on the peak. The prominence is the height above the higher base.
    """
    x = checked_signal(refuse_gradient(x, "x through peak_prominences"))
    prominences, left, right = worker_for(x).prominences(
        x, checked_indices(peaks, "peaks"), checked_reach(wlen, x)
    )
    return prominences, left, right


def peak_widths(
    x: Any, peaks: Any, rel_height: float = 0.5, prominence_data: Any = None, wlen: float | None = None
) -> tuple[Array, Array, Array, Array]:
    """The width of each peak in samples, the height at which it is measured, and its two ends.

    That height is `rel_height` prominences below the peak; the ends are interpolated linearly.
    `prominence_data` is what `peak_prominences` returns. Without it, that is called with `wlen`.
    """
    x = checked_signal(refuse_gradient(x, "x through peak_widths"))
    peaks, rel_height = checked_indices(peaks, "peaks"), checked_rel_height(rel_height)
    data = None if prominence_data is None else _checked_prominence_data(prominence_data, peaks)
    reach = checked_reach(None if data else wlen, x)
    widths, heights, left, right = worker_for(x).widths(x, peaks, reach, rel_height, data)
    return widths, heights, left, right


def _checked_prominence_data(given: Any, peaks: Array) -> list[Array]:
    if len(given) != 3 or any(each is None for each in given):
        raise TypeError("prominence_data must be three arrays, and none of them None")
    bases = [checked_indices(each, "the bases in prominence_data") for each in given[1:]]
    data = [checked_column(refuse_gradient(given[0], "prominence_data"), "the prominences"), *bases]
    if data[0].ndim != 1 or len({len(each) for each in (peaks, *data) if not math.isnan(each.shape[0])}) > 1:
        raise ValueError(f"each array in prominence_data needs one entry for each of {peaks.shape[0]} peaks")
    return data
