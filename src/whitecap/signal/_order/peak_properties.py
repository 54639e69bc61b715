"""The prominences and widths of given peaks."""

import importlib
from typing import Any

from ..._core.arrays import Array
from ..._core.peaks import Trouble
from ..._core.warning import warn
from ..._interop import library_of
from ..._ops import walks
from .._design import scipy_design
from .arguments import REAL, checked_indices, checked_reach, checked_rel_height, checked_signal, moved_beside

_BAD_INDEX_MESSAGES = {
    "prominence": "one of the peaks is not a valid index into x",
    "width": "prominence_data is invalid: each peak must lie between its bases, inside x",
}


def peak_prominences(x: Any, peaks: Any, wlen: float | None = None) -> tuple[Array, Array, Array]:
    """How far each peak stands above its surroundings, and its left and right base.

    A base is the lowest sample between the peak and the next higher one on that side, looking no further than
    a window of `wlen` samples centred on the peak. The prominence is the height above the higher base.
    """
    x = checked_signal(x)
    peaks = checked_indices(peaks, x, "peaks")
    prominences, left, right, trouble = walks.prominences(x, peaks, checked_reach(wlen, x))
    report(trouble, "prominence")
    return prominences, left, right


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
        *data, trouble = walks.prominences(x, peaks, reach)
        report(trouble, "prominence")
    else:
        reach, data = x.shape[0], _checked_prominence_data(prominence_data, x, peaks)
    widths, heights, left, right, trouble = walks.widths(x, peaks, data, rel_height, reach)
    report(trouble, "width")
    return widths, heights, left, right


def report(trouble: Array, quantity: str) -> None:
    """Raises or warns of what a walk met, for the caller's caller. Waits for the device."""
    met = int(library_of(trouble).to_numpy(trouble)[0])
    if met & Trouble.BAD_INDEX.value:
        raise ValueError(_BAD_INDEX_MESSAGES[quantity])
    if met:
        home = importlib.import_module(f"{scipy_design().__name__}._peak_finding_utils")
        warn(f"some peaks have a {quantity} of 0", home.PeakPropertyWarning)


def _checked_prominence_data(given: Any, x: Array, peaks: Array) -> list[Array]:
    if len(given) != 3 or any(each is None for each in given):
        raise TypeError("prominence_data must be three arrays, and none of them None")
    bases = [checked_indices(each, x, "the bases in prominence_data") for each in given[1:]]
    data = [moved_beside(given[0], x, REAL), *bases]
    if any(each.shape != peaks.shape for each in data):
        raise ValueError(f"each array in prominence_data needs one entry for each of {peaks.shape[0]} peaks")
    return data
