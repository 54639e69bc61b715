"""The work of the peak functions on a Dask array, as graphs. Results have unknown lengths.

Each chunk finds and measures its own peaks. What reaches across chunks is settled from small tables:
`plateaus`, `spacing`, and `far_walks` where no halo holds the windows.
"""

from collections.abc import Callable, Sequence
from typing import Any

from ...._backends.dask.stretches import Stretches
from ...._core.arrays import Array
from ..arguments import INDEX, REAL
from ..peak_table import PLATEAU_DATA, PROMINENCE_DATA, THRESHOLD_DATA, WIDTH_DATA, Bounds, Search
from . import far_walks, plateaus, spacing, tables
from .tile import Place, with_margins


def find(x: Array, search: Search) -> dict[str, Array]:
    ends = [each for bounds in search.bounds.values() for each in bounds.ends]
    search = search._replace(bounds=dict.fromkeys(search.bounds, Bounds(None, None)))  # tasks fill them in
    graph = _Peaks("find_peaks", x, search, *ends)
    ranks = [getattr(each, "ndim", None) for each in ends]
    scalars = {n: graph.on_host(f"bound{n}", each) for n, each in enumerate(ends) if ranks[n] == 0}
    tiles = graph.tiles("tiles", *scalars.values())

    spanning: list[Any] = [plateaus.Carried()]
    for number, runs in enumerate(graph.each("runs", plateaus.runs_of, tiles, graph.places)):
        spanning.append(graph.add("carry", (number,), plateaus.carried, spanning[-1], runs))
    del spanning[0]
    if 1 in ranks:  # a plateau's bounds are those at its middle, which may lie in any earlier chunk
        moved = graph.once("plateaus", plateaus.by_middles, spanning, graph.stops)
        spanning = graph.shares("own_plateaus", moved)
        tiles = graph.tiles("tiles_again", spanning)

    columns = [
        graph.samples(f"bound{n}", each, graph.spans) if ranks[n] else graph.same(scalars.get(n, each))
        for n, each in enumerate(ends)
    ]
    settings = graph.same(search), graph.same(graph.holds_windows)
    found = graph.each("search", tables.searched, tiles, graph.places, spanning, *settings, *columns)
    removed = graph.same(None)
    if search.spacing > 1:
        unsettled = graph.each("unsettled", tables.unsettled, found)
        removed = graph.shares("removed", graph.once("spacing", spacing.removed, unsettled, search.spacing))
    done = graph.each("complete", tables.completed, found, graph.far(tiles, found, True), removed)
    return {name: graph.column(name, done, _dtype_of(name)) for name in _names(search)}


def prominences(x: Array, peaks: Array, reach: int) -> Sequence[Array]:
    return _properties(x, [peaks], Search({}, 1, reach, None), PROMINENCE_DATA)


def widths(
    x: Array, peaks: Array, reach: int, rel_height: float, data: Sequence[Array] | None
) -> Sequence[Array]:
    return _properties(x, [peaks, *(data or ())], Search({}, 1, reach, rel_height), WIDTH_DATA)


def _properties(x: Array, given: list[Array], search: Search, wanted: Sequence[str]) -> list[Array]:
    """Peaks may come in any order and chunks, so one task shares them out, and one restores their order."""
    graph, names = _Peaks("peak_properties", x, search, *given), ("peaks", *PROMINENCE_DATA)[: len(given)]
    hosted = [graph.on_host(f"given_{name}", each) for name, each in zip(names, given, strict=True)]
    own = graph.shares("own", graph.once("share", tables.shared_out, names, graph.stops, *hosted))
    tiles = graph.tiles("tiles", own)
    settings = graph.same(search), graph.same(graph.holds_windows)
    found = graph.each("examine", tables.examined, tiles, graph.places, own, *settings)
    far = graph.far(tiles, found, len(given) == 1)
    done = graph.each("complete", tables.completed, found, far, graph.same(None))
    whole = graph.once("order", tables.in_order, done, "order")
    return [graph.column(name, [whole], _dtype_of(name), given[0].shape[0]) for name in wanted]


def _names(search: Search) -> list[str]:
    groups = [
        (PLATEAU_DATA, "plateau_size" in search.bounds),
        (("peak_heights",), "height" in search.bounds),
        (THRESHOLD_DATA, "threshold" in search.bounds),
        (PROMINENCE_DATA, search.reach is not None),
        (WIDTH_DATA, search.rel_height is not None),
    ]
    return ["peaks", *(name for names, is_wanted in groups if is_wanted for name in names)]


def _dtype_of(name: str) -> Any:
    return INDEX if name in (*tables.PLACES, *PLATEAU_DATA) else REAL


class _Peaks(Stretches):
    def __init__(self, title: str, x: Array, search: Search, *arguments: Any) -> None:
        super().__init__(title, x, search, *arguments)
        self._search, reach = search, search.reach or 0
        self.holds_windows = len(self.ranges) == 1 or 2 * reach <= x.chunksize[0]
        # A plateau belongs to the chunk in which it ends, so its window may lie twice as far back.
        before, after = (2 * reach + 1, reach + 1) if self.holds_windows else (1, 1)
        self.spans = [(max(first - before, 0), min(stop + after, len(x))) for first, stop in self.ranges]
        self.places = [Place(start, *own) for (start, _), own in zip(self.spans, self.ranges, strict=True)]
        self.stops = tuple(stop for _, stop in self.ranges)

    def same(self, value: Any) -> list[Any]:
        return [value] * len(self.ranges)

    def tiles(self, step: str, *awaited: Any) -> list[Any]:
        signal = self.signal_after(f"signal_of_{step}", *awaited)
        return self.each(step, _as_it_is, self.samples(step, signal, self.spans))

    def far(self, tiles: list[Any], found: list[Any], needs_bases: bool) -> list[Any]:
        """For each chunk, the properties of its far peaks."""
        if self.holds_windows:
            return self.same(None)
        reach, rel_height = self._search.reach, self._search.rel_height
        extremes = self.each("extremes", far_walks.extremes_of, tiles, self.places)
        # Later passes take the margins from this one, so that no chunk waits in memory for its neighbours.
        margins = self.each("margins", Place.margins, self.places, tiles)
        far: Any = self.each("far", tables.far_columns, found)

        def walked(step: str, setting: Any, route: Callable[..., Any], *stages: Callable[..., Any]) -> Any:
            routes = self.once(f"routes_to_{step}", route, far, extremes, setting)
            asked = self.shares(f"question_of_{step}", self.once(f"ask_{step}", far_walks.questions, routes))
            own = self.samples(step, self.signal_after(f"signal_for_{step}", asked, margins), self.ranges)
            tiles = self.each(f"tiles_for_{step}", with_margins, own, margins)
            answers = self.each(step, stages[0], tiles, self.places, asked, self.same(setting))
            return self.once(f"merge_{step}", stages[1], routes, answers)

        if needs_bases:
            far = walked(
                "bases", reach, far_walks.routes_to_bases, far_walks.bases, far_walks.with_prominences
            )
        if rel_height is not None:
            far = walked(
                "ends", rel_height, far_walks.routes_to_crossings, far_walks.ends, far_walks.with_widths
            )
        return self.shares("measured", far)


def _as_it_is(tile: Array) -> Array:
    return tile
