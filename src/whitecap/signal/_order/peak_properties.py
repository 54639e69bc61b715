"""The prominences and widths of given peaks."""

import importlib
import warnings
from typing import Any

from ..._core.arrays import Array
from ..._core.peaks import Trouble
from ..._interop import library_of
from ..._ops import walks
from .._design import scipy_design
from .arguments import REAL, checked_indices, checked_reach, checked_rel_height, checked_signal, moved_beside


def peak_prominences(x: Any, peaks: Any, wlen: float | None = None) -> tuple[Array, Array, Array]:
    """How far each peak stands above its surroundings, and its left and right base.

    A base is the lowest sample between the peak and the next higher one on that side, looking no further than
    a window of `wlen` samples centred on the peak. The prominence is the height above the higher base.
    """
    x = checked_signal(x)
    return prominences_of(x, checked_indices(peaks, x, "peaks"), checked_reach(wlen, x))


def peak_widths(
    x: Any, peaks: Any, rel_height: float = 0.5, prominence_data: Any = None, wlen: float | None = None
) -> tuple[Array, Array, Array, Array]:
    """The width of each peak in samples, the height at which it is measured, and its two ends.

    That height is `rel_height` prominences below the peak; the ends are interpolated linearly.
    `prominence_data` is what `peak_prominences` returns. Without it, that is called with `wlen`.
    """
    x = checked_signal(x)
    peaks, rel_height = checked_indices(peaks, x, "peaks"), checked_rel_height(rel_height)
    if prominence_data is None:
        reach = checked_reach(wlen, x)
        return widths_of(x, peaks, rel_height, prominences_of(x, peaks, reach), reach)
    if len(prominence_data) != 3 or any(each is None for each in prominence_data):
        raise TypeError("prominence_data must be three arrays, and none of them None")
    data = (
        moved_beside(prominence_data[0], x, REAL),
        *(checked_indices(bases, x, "the bases in prominence_data") for bases in prominence_data[1:]),
    )
    if any(each.shape != peaks.shape for each in data):
        raise ValueError(f"each array in prominence_data needs one entry for each of {peaks.shape[0]} peaks")
    return widths_of(x, peaks, rel_height, data, x.shape[0])


def prominences_of(x: Array, peaks: Array, reach: int) -> tuple[Array, Array, Array]:
    prominences, left, right, trouble = walks.prominences(x, peaks, reach)
    _report(trouble, "prominence", f"one of the peaks is not a valid index for {x.shape[0]} samples")
    return prominences, left, right


def widths_of(
    x: Array, peaks: Array, rel_height: float, prominence_data: tuple[Array, ...], reach: int
) -> tuple[Array, Array, Array, Array]:
    prominences, *bases = prominence_data
    with library_of(x).working_on(x):
        drops = prominences * rel_height  # a kernel would fuse this with a subtraction, and round otherwise
    widths, heights, left, right, trouble = walks.widths(x, peaks, drops, bases[0], bases[1], reach)
    _report(trouble, "width", "prominence_data is invalid: each peak must lie between its bases, inside x")
    return widths, heights, left, right


def _report(trouble: Array, quantity: str, bad_index: str) -> None:
    met = int(library_of(trouble).to_numpy(trouble)[0])
    if met & Trouble.BAD_INDEX.value:
        raise ValueError(bad_index)
    if met:
        home = importlib.import_module(f"{scipy_design().__name__}._peak_finding_utils")
        warnings.warn(f"some peaks have a {quantity} of 0", home.PeakPropertyWarning, stacklevel=4)
