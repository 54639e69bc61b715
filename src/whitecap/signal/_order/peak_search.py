"""`find_peaks`: local maxima, narrowed down by one condition after another."""

import math
from collections.abc import Iterable
from typing import Any

from ..._core.arrays import Array
from ..._core.peaks import Interval
from ..._interop import library_of
from ..._ops import marks, walks
from .arguments import REAL, checked_reach, checked_rel_height, checked_signal, moved_beside, without_gradient
from .peak_properties import report

_ANY_VALUE = Interval(-math.inf, math.inf)
_PROMINENCE_DATA = ("prominences", "left_bases", "right_bases")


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
    x : NumPy, CuPy or torch array, or a list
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
    if distance is not None and not distance >= 1:
        raise ValueError(f"distance must be at least 1, not {distance}")
    given = {
        "plateau_size": plateau_size, "height": height, "threshold": threshold, "prominence": prominence,
        "width": width,
    }  # fmt: skip
    bounds = {name: _Bounds(value, x, name) for name, value in given.items() if value is not None}
    reach = checked_reach(wlen, x) if prominence is not None or width is not None else None
    if width is not None:
        rel_height = checked_rel_height(rel_height)

    with library_of(x).working_on(x):
        table = _local_maxima(x, bounds)
        if distance is not None and distance > 1:
            spacing = math.ceil(min(distance, x.shape[0]))
            table.keep(walks.spaced(table["peaks"], table["peak_heights"], spacing))
        if height is None:
            del table["peak_heights"]
        if reach is not None:
            *prominence_data, trouble = walks.prominences(x, table["peaks"], reach)
            table.add(_PROMINENCE_DATA, prominence_data)
            table.narrow("prominences", bounds.get("prominence"))
            if wlen is not None:  # a true peak lacks prominence only if the window ends on its plateau
                report(trouble, "prominence")
            if width is not None:
                prominence_data = [table[name] for name in _PROMINENCE_DATA]
                *widths, trouble = walks.widths(x, table["peaks"], prominence_data, rel_height, reach)
                table.add(("widths", "width_heights", "left_ips", "right_ips"), widths)
                table.narrow("widths", bounds["width"])
                report(trouble, "width")
    return table.pop("peaks"), dict(table)


class _Bounds:
    """One condition. Each bound is None, a float, or an array with a value for each sample."""

    def __init__(self, condition: Any, x: Array, name: str) -> None:
        is_pair = getattr(condition, "ndim", 1) and hasattr(condition, "__len__") and len(condition) == 2
        self._low, self._high = (
            _checked_bound(each, x, name) for each in (condition if is_pair else (condition, None))
        )
        self.is_open = self._low is None and self._high is None
        self.interval = None
        if all(each is None or type(each) is float for each in (self._low, self._high)):
            self.interval = Interval(
                -math.inf if self._low is None else self._low, math.inf if self._high is None else self._high
            )

    def tests(self, peaks: Array, *columns: Array) -> Iterable[Array]:
        """Masks that all hold for the peaks whose values lie within the bounds."""
        for bound, is_least in ((self._low, True), (self._high, False)):
            if bound is not None:
                limit = bound if type(bound) is float else bound[peaks]
                yield from (limit <= values if is_least else values <= limit for values in columns)


def _checked_bound(bound: Any, x: Array, name: str) -> Any:
    if bound is None:
        return None
    if getattr(bound, "ndim", 0) == 0 and not isinstance(bound, list | tuple):
        return float(bound)
    array = moved_beside(bound, x, REAL).reshape(-1)
    if array.shape[0] == x.shape[0]:
        return array
    if isinstance(bound, list | tuple) and array.shape[0] == 1:
        return float(array[0])
    raise ValueError(f"a bound of {name} has {array.shape[0]} values, but x has {x.shape[0]} samples")


class _Table(dict[str, Array]):
    """The remaining peaks and their properties, as columns. Dropping rows waits for the device."""

    def add(self, names: Iterable[str], columns: Iterable[Array]) -> None:
        self.update(zip(names, columns, strict=True))

    def keep(self, *masks: Array) -> None:
        if masks:
            combined = masks[0]
            for mask in masks[1:]:
                combined = combined & mask
            self._keep_within(combined, Interval(1, 1))

    def narrow(self, name: str, bounds: _Bounds | None) -> None:
        if bounds is None or bounds.is_open:
            return
        if bounds.interval is None:
            self.keep(*bounds.tests(self["peaks"], self[name]))
        else:
            self._keep_within(self[name], bounds.interval)

    def _keep_within(self, values: Array, interval: Interval) -> None:
        self.add(list(self), marks.rows_within(values, interval, list(self.values())))


def _local_maxima(x: Array, bounds: dict[str, _Bounds]) -> _Table:
    """Those that meet the conditions which need only a peak's own samples and its neighbours."""
    library, height = library_of(x), bounds.get("height")
    interval = (height and height.interval) or _ANY_VALUE
    columns = marks.local_maxima(x, interval, edges="plateau_size" in bounds, drops="threshold" in bounds)
    (peaks, heights), edges, drops = columns[:2], columns[2:4], columns[4:]
    table, masks = _Table(peaks=peaks), list[Array]()
    if "plateau_size" in bounds:
        sizes = edges[1] - edges[0] + 1
        table.add(("plateau_sizes", "left_edges", "right_edges"), (sizes, *edges))
        masks += bounds["plateau_size"].tests(peaks, library.astype(sizes, REAL))
    table["peak_heights"] = heights
    if height and height.interval is None:
        masks += height.tests(peaks, heights)
    if "threshold" in bounds:
        table.add(("left_thresholds", "right_thresholds"), drops)
        masks += bounds["threshold"].tests(peaks, *drops)
    table.keep(*masks)
    return table
