"""Peaks and their properties as columns, and the conditions that narrow them down."""

import importlib
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from ..._core.arrays import Array
from ..._core.peaks import Interval
from ..._core.warning import warn
from ..._interop import library_of
from ..._ops import marks
from .._design import scipy_design
from .arguments import REAL

PLATEAU_DATA = ("plateau_sizes", "left_edges", "right_edges")
THRESHOLD_DATA = ("left_thresholds", "right_thresholds")
PROMINENCE_DATA = ("prominences", "left_bases", "right_bases")
WIDTH_DATA = ("widths", "width_heights", "left_ips", "right_ips")
BAD_INDEX_MESSAGES = {
    "prominence": "one of the peaks is not a valid index into x",
    "width": "prominence_data is invalid: each peak must lie between its bases, inside x",
}
_ANY_VALUE = Interval(-math.inf, math.inf)


class Bounds:
    """One condition. Each bound is None, a float, or an array with a value for each sample."""

    def __init__(self, low: Any, high: Any) -> None:
        self.ends = low, high
        self.is_open = low is None and high is None
        self.interval = None
        if all(each is None or type(each) is float for each in self.ends):
            self.interval = Interval(-math.inf if low is None else low, math.inf if high is None else high)

    def at(self, peaks: Array) -> "Bounds":
        """With a value for each of these samples instead."""
        return Bounds(*(each if each is None or type(each) is float else each[peaks] for each in self.ends))

    def tests(self, *columns: Array) -> Iterable[Array]:
        """After `at`, masks that all hold for the peaks whose values lie within the bounds."""
        for limit, is_least in zip(self.ends, (True, False), strict=True):
            if limit is not None:
                yield from (limit <= values if is_least else values <= limit for values in columns)


class Search(NamedTuple):
    bounds: dict[str, Bounds]  # of the conditions that were given
    spacing: int  # the least distance
    reach: int | None  # of the walks to the bases, if those are wanted
    rel_height: float | None  # if widths are wanted
    has_window: bool = True


class Table(dict[str, Array]):
    """The remaining peaks and their properties, as columns. Dropping rows waits for the device."""

    def add(self, names: Iterable[str], columns: Iterable[Array]) -> None:
        self.update(zip(names, columns, strict=True))

    def keep(self, *masks: Array) -> None:
        if masks:
            combined = masks[0]
            for mask in masks[1:]:
                combined = combined & mask
            self._keep_within(combined, Interval(1, 1))

    def narrow(self, name: str, bounds: Bounds | None) -> None:
        if bounds is None or bounds.is_open:
            return
        if bounds.interval is None:
            self.keep(*bounds.at(self["peaks"]).tests(self[name]))
        else:
            self._keep_within(self[name], bounds.interval)

    def _keep_within(self, values: Array, interval: Interval) -> None:
        self.add(list(self), marks.rows_within(values, interval, list(self.values())))


def height_interval(bounds: dict[str, Bounds]) -> Interval:
    height = bounds.get("height")
    return (height and height.interval) or _ANY_VALUE


def local_maxima(x: Array, bounds: dict[str, Bounds]) -> tuple[Array, ...]:
    """The columns of `marks.local_maxima` that the conditions need."""
    edges, drops = "plateau_size" in bounds, "threshold" in bounds
    return marks.local_maxima(x, height_interval(bounds), edges=edges, drops=drops)


def tabled(maxima: Sequence[Array], bounds: dict[str, Bounds]) -> Table:
    """Those maxima that meet the conditions which need only a peak's own samples and its neighbours."""
    (peaks, heights), edges, drops = maxima[:2], maxima[2:4], maxima[4:]
    table, masks, height = Table(peaks=peaks), list[Array](), bounds.get("height")
    if "plateau_size" in bounds:
        sizes = edges[1] - edges[0] + 1
        table.add(PLATEAU_DATA, (sizes, *edges))
        masks += bounds["plateau_size"].at(peaks).tests(library_of(sizes).astype(sizes, REAL))
    table["peak_heights"] = heights
    if height and height.interval is None:
        masks += height.at(peaks).tests(heights)
    if "threshold" in bounds:
        table.add(THRESHOLD_DATA, drops)
        masks += bounds["threshold"].at(peaks).tests(*drops)
    table.keep(*masks)
    return table


def warn_of_zeros(quantity: str) -> None:
    home = importlib.import_module(f"{scipy_design().__name__}._peak_finding_utils")
    warn(f"some peaks have a {quantity} of 0", home.PeakPropertyWarning)
