"""What each chunk does with its own peaks, before and after it hears from the others."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...._core.arrays import Array
from ...._ops import walks
from ..arguments import INDEX, REAL
from ..peak_table import (
    BAD_INDEX_MESSAGES,
    PLATEAU_DATA,
    PROMINENCE_DATA,
    WIDTH_DATA,
    Bounds,
    Search,
    Table,
    tabled,
    warn_of_zeros,
)
from . import plateaus, spacing
from .far_walks import Columns
from .near_walks import bases_or_beyond, crossings
from .tile import Place, to_device, to_host, working_on

PLACES = ("peaks", *PLATEAU_DATA[1:], *PROMINENCE_DATA[1:])
_QUANTITIES = {"prominence": "prominences", "width": "widths"}


class Found(NamedTuple):
    """A chunk's peaks, with places in the whole signal."""

    near: Table  # measured and narrowed down
    far: Table  # those whose walks leave the tile
    far_bounds: dict[str, Bounds]  # at each of those, for the quantities that are yet to be measured
    unsettled: spacing.Unsettled | None = None


def searched(
    tile: Array, place: Place, spanning: plateaus.Carried, search: Search, holds_windows: bool, *ends: Any
) -> Found:
    """`ends` are those of every condition in turn; an array among them covers the tile."""
    pairs = iter([float(each) if getattr(each, "ndim", None) == 0 else each for each in ends])
    search = search._replace(bounds={name: Bounds(next(pairs), next(pairs)) for name in search.bounds})
    with working_on(tile):
        table = tabled(plateaus.maxima(tile, place, spanning, search.bounds), search.bounds)
        unsettled = spacing.thin_out(table, place.start, search.spacing) if search.spacing > 1 else None
        return _measured(tile, place, table, search, holds_windows)._replace(unsettled=unsettled)


def shared_out(names: tuple[str, ...], stops: tuple[int, ...], *given: NDArray[Any]) -> list[Columns]:
    """Given peaks and any prominence data, for the chunks that hold them. A column remembers their order."""
    if len({each.shape for each in given}) > 1:
        raise ValueError(f"each array in prominence_data needs one entry for each of {len(given[0])} peaks")
    columns = {n: each.astype(INDEX if n in PLACES else REAL) for n, each in zip(names, given, strict=True)}
    peaks = columns["peaks"]
    left, right = (columns.get(name, peaks) for name in PROMINENCE_DATA[1:])
    if not ((left >= 0) & (left <= peaks) & (peaks <= right) & (right < stops[-1])).all():
        raise ValueError(BAD_INDEX_MESSAGES["width" if len(given) > 1 else "prominence"])
    order = peaks.argsort(kind="stable")
    parts = np.split(order, peaks[order].searchsorted(stops[:-1]))
    return [{"order": rows} | {name: each[rows] for name, each in columns.items()} for rows in parts]


def examined(tile: Array, place: Place, given: Columns, search: Search, holds_windows: bool) -> Found:
    with working_on(tile):
        table = _shifted(Table({name: to_device(each, tile) for name, each in given.items()}), -place.start)
        table["peak_heights"] = tile[table["peaks"]].astype(REAL)
        return _measured(tile, place, table, search, holds_windows)


def _measured(tile: Array, place: Place, table: Table, search: Search, holds_windows: bool) -> Found:
    bounds, _, reach, rel_height, _ = search
    if reach is None:
        return Found(_shifted(table, place.start), Table(), {})
    pending = ["prominence"] * ("prominences" not in table) + ["width"] * (rel_height is not None)
    far = Table()
    if holds_windows and "prominence" in pending:
        # A peak farther back has all its window on its plateau, as has the sample that stands in for it.
        table["stand_ins"] = table["peaks"].clip(place.first - place.start - reach - 1, None)
        table.add(PROMINENCE_DATA, walks.prominences(tile, table["stand_ins"], reach)[:3])
    else:
        far = _taken_if_far(tile, table, reach)
        table["stand_ins"] = table["peaks"]
    if "prominence" in pending:
        _warn_if_zero(table, "prominence")
        table.narrow("prominences", bounds.get("prominence"))
    shifts = table["peaks"] - table["stand_ins"]
    if rel_height is not None:
        data = [table[name] for name in PROMINENCE_DATA]
        heights, left, right = crossings(
            tile, place.start + shifts, table["stand_ins"], data, rel_height, reach
        )
        table.add(WIDTH_DATA, (right - left, heights, left, right))
    del table["stand_ins"]
    table.add(PROMINENCE_DATA[1:], [table[name] + shifts for name in PROMINENCE_DATA[1:]])
    if rel_height is not None:
        _warn_if_zero(table, "width")
        table.narrow("widths", bounds.get("width"))
    far_bounds = {name: bounds.get(name, Bounds(None, None)).at(far["peaks"]) for name in pending if far}
    return Found(_shifted(table, place.start), _shifted(far, place.start), far_bounds)


def _taken_if_far(tile: Array, table: Table, reach: int) -> Table:
    """Takes out the rows whose bases may lie outside the tile. The others get their prominence data."""
    far = Table(table)
    if "prominences" not in table:
        table.add(PROMINENCE_DATA, bases_or_beyond(tile, table["peaks"].clip(0, None), reach))
    is_far = (table["peaks"] < 0) | (table["left_bases"] < 0) | (table["right_bases"] >= len(tile))
    far.keep(is_far)
    table.keep(~is_far)
    return far


def _shifted(table: Table, shift: int) -> Table:
    return Table({name: each + shift if name in PLACES else each for name, each in table.items()})


def _warn_if_zero(table: Table, quantity: str) -> None:
    if (table[_QUANTITIES[quantity]] == 0).any():
        warn_of_zeros(quantity)


def far_columns(found: Found) -> Columns:
    wanted = ("peaks", "peak_heights", *PROMINENCE_DATA)
    return {name: to_host(column) for name, column in found.far.items() if name in wanted}


def unsettled(found: Found) -> spacing.Unsettled | None:
    return found.unsettled


def completed(found: Found, measured: Columns | None, removed: NDArray[np.int64] | None) -> Table:
    """All of a chunk's peaks in order, given its far ones' properties and those that the distance removes."""
    table = Table(found.near)
    like = table["peaks"]
    with working_on(like) as xp:
        if measured is not None:
            far = Table(found.far | {name: to_device(each, like) for name, each in measured.items()})
            is_kept = xp.ones(len(far["peaks"]), dtype=bool)
            for quantity, bounds in found.far_bounds.items():
                values = far[_QUANTITIES[quantity]]
                _warn_if_zero(Table({_QUANTITIES[quantity]: values[is_kept]}), quantity)
                for test in bounds.tests(values):
                    is_kept &= test
            far.keep(is_kept)
            table = in_order([table, far], "peaks")
        if removed is not None and len(removed):
            table.keep(~xp.isin(table["peaks"], to_device(removed, like)))
    return table


def in_order(tables: list[Table], key: str) -> Table:
    with working_on(tables[0][key]) as xp:
        order = xp.argsort(xp.concat([each[key] for each in tables]), stable=True)
        return Table({name: xp.concat([each[name] for each in tables])[order] for name in tables[0]})
