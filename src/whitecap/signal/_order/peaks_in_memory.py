"""The work of the peak functions on a signal in memory. `chunked` has the same functions for Dask."""

from collections.abc import Sequence

from ..._core.arrays import Array
from ..._core.peaks import Trouble
from ..._interop import library_of
from ..._ops import walks
from .arguments import INDEX, REAL, moved_beside
from .peak_table import (
    BAD_INDEX_MESSAGES,
    PROMINENCE_DATA,
    WIDTH_DATA,
    Search,
    local_maxima,
    tabled,
    warn_of_zeros,
)


def find(x: Array, search: Search) -> dict[str, Array]:
    bounds, spacing, reach, rel_height, has_window = search
    with library_of(x).working_on(x):
        table = tabled(local_maxima(x, bounds), bounds)
        if spacing > 1:
            table.keep(walks.spaced(table["peaks"], table["peak_heights"], spacing))
        if "height" not in bounds:
            del table["peak_heights"]
        if reach is not None:
            *prominence_data, trouble = walks.prominences(x, table["peaks"], reach)
            table.add(PROMINENCE_DATA, prominence_data)
            table.narrow("prominences", bounds.get("prominence"))
            if has_window:  # a true peak lacks prominence only if the window ends on its plateau
                _report(trouble, "prominence")
            if rel_height is not None:
                prominence_data = [table[name] for name in PROMINENCE_DATA]
                *found, trouble = walks.widths(x, table["peaks"], prominence_data, rel_height, reach)
                table.add(WIDTH_DATA, found)
                table.narrow("widths", bounds["width"])
                _report(trouble, "width")
    return table


def prominences(x: Array, peaks: Array, reach: int) -> Sequence[Array]:
    *found, trouble = walks.prominences(x, moved_beside(peaks, x, INDEX), reach)
    _report(trouble, "prominence")
    return found


def widths(
    x: Array, peaks: Array, reach: int, rel_height: float, data: Sequence[Array] | None
) -> Sequence[Array]:
    peaks = moved_beside(peaks, x, INDEX)
    if data is None:
        data = prominences(x, peaks, reach)
    else:
        data = [moved_beside(each, x, dtype) for each, dtype in zip(data, (REAL, INDEX, INDEX), strict=True)]
    *found, trouble = walks.widths(x, peaks, data, rel_height, reach)
    _report(trouble, "width")
    return found


def _report(trouble: Array, quantity: str) -> None:
    """Raises or warns of what a walk met. Waits for the device."""
    met = int(library_of(trouble).to_numpy(trouble)[0])
    if met & Trouble.BAD_INDEX.value:
        raise ValueError(BAD_INDEX_MESSAGES[quantity])
    if met:
        warn_of_zeros(quantity)
