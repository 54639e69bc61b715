"""`sample` at listed points: each point travels to the chunk that it lies in, and its value travels back.

So the image is never gathered, wherever the points are. A cell is a chunk of the image, with a halo.
"""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import dask.array
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import TaskRef

from ..._core.arrays import Array, DType, Shape
from ..._core.integers import ceil_div
from ..._core.primitive import Primitive
from ..._core.spline_chunks import chunks_of_points, without_margins
from ..._core.spline_reach import window
from ..._core.splines import Mode, Part, Sampling, repetition
from ..._core.tiling import Chunks, Tiling, bounds
from ..._interop import library_of
from .. import run
from .exchange import FAN, Mail, exchanged, letters_for
from .gather import Source
from .graph import Tasks, add_task

_Round = tuple[Sequence[int], Sequence[int]]  # blocks of points, and the cells that they may write to


def at_points(primitive: Primitive[Sampling], x: Array, points: Array, p: Sampling) -> Array:
    """`points` may be in memory. Then each block of the result depends only on the cells that it needs."""
    sorter = _Sorter(x.chunks, p.mode, p.margin)
    cells = list(itertools.product(*(_windows(sizes, p) for sizes in sorter.chunks)))
    if isinstance(points, dask.array.Array):
        points = points.rechunk({0: -1})
        needs: list[Sequence[int]] = [range(len(cells))] * points.npartitions
    else:
        chunks = ((x.ndim,), *chunks_of_points(without_margins(x.chunks, p.margin), p.shape))
        needs = [sorter.cells_of(points[place]) for place in dask.array.core.slices_from_chunks(chunks)]
        points = dask.array.from_array(points, chunks, asarray=False)
    points = library_of(x).adopt(points, x)
    token = tokenize(primitive.name, x, points, p, sum(map(len, needs)))
    name, graph = f"{primitive.name}-{token}", Tasks()
    source = Source(graph, token, 0, x, x, Tiling((), lambda tile: None))
    blocks = list(itertools.product(*(list(enumerate(sizes)) for sizes in points.chunks[1:])))
    places, shapes = ([tuple(each[part] for each in block) for block in blocks] for part in (0, 1))
    meta = np.empty_like(x._meta, dtype=p.dtype, shape=(0,) * len(p.shape))

    def add(step: str, place: Shape, function: Callable[..., Any], *arguments: Any) -> TaskRef:
        return add_task(graph, (f"{step}-{token}", *place), function, *arguments)

    held = {cell: add("cell", (cell,), _same, source.argument(cells[cell])) for cell in _union(needs)}
    for number, (senders, receivers) in enumerate(_rounds(needs, len(held))):
        asked = [add("sort", (j,), sorter.mail, j, TaskRef((points.name, 0, *places[j]))) for j in senders]
        answers = []
        for cell, mail in exchanged(graph, f"relay-{token}", asked, receivers):
            part = Part(x.shape, tuple(span.first for span in cells[cell]), (0,))
            sampler = _Sampler(primitive, p._replace(part=part), cell)
            answers.append(add("values", (number, cell), sampler, held[cell], *mail))
        for j, mail in exchanged(graph, f"relay_back-{token}", answers, senders):
            add(primitive.name, places[j], _Assembler(j, shapes[j], meta), *mail)
    layers = HighLevelGraph.from_collections(name, graph, [x, points])
    return dask.array.Array(layers, name, points.chunks[1:], meta=meta)


def tabulated(x: Array, shape: Shape, points_from: Callable[[Shape, Shape], Array]) -> Array:
    """Lazy points for x, of which `points_from(origin, shape)` gives any block."""
    chunks, meta = ((x.ndim,), *chunks_of_points(x.chunks, shape)), np.empty((0,) * (1 + len(shape)))
    return dask.array.map_blocks(_block_of, points_from, chunks=chunks, meta=meta, dtype=meta.dtype)


def _block_of(points_from: Callable[[Shape, Shape], Array], block_info: Any = None) -> Array:
    own = block_info[None]
    return points_from(tuple(int(first) for first, _ in own["array-location"][1:]), own["chunk-shape"][1:])


def _windows(sizes: Shape, p: Sampling) -> list[Any]:
    """With a sample to spare, since the sorter rounds otherwise than the kernels."""
    return [window(first - 1, stop, sum(sizes), p) for first, stop in bounds(sizes)]


def _union(needs: Sequence[Sequence[int]]) -> list[int]:
    return sorted(set().union(*set(needs)))


def _rounds(needs: Sequence[Sequence[int]], cells: int) -> list[_Round]:
    """Each block goes alone if that takes few tasks. Else a round has as many as there are cells.

    They come from all over the result, so that a smooth map spreads them evenly.
    """
    if sum(map(len, needs)) <= FAN * (len(needs) + cells):
        return [([block], own) for block, own in enumerate(needs)]
    count = ceil_div(len(needs), cells)
    return [(range(first, len(needs), count), _union(needs[first::count])) for first in range(count)]


def _same(chunk: Array) -> Array:
    return chunk


class _Question(NamedTuple):
    block: int
    places: Any  # of the points in their flattened block
    points: Array


class _Sorter:
    def __init__(self, chunks: Chunks, mode: Mode, margin: int) -> None:
        self.chunks, self._mode, self._margin = chunks, mode, margin
        self._cuts = [np.cumsum(sizes[:-1], dtype=np.float64) for sizes in chunks]
        self._count = math.prod(map(len, chunks))

    def cells_of(self, points: Array) -> Shape:
        if self._count == 1 or not points.size:
            return (0,) * bool(points.size)
        library = library_of(points)
        with library.working_on(points):
            return tuple(self._census(self._cells(points.reshape(len(points), -1))))

    def mail(self, block: int, points: Array) -> Mail:
        if not points.size:
            return {}
        library = library_of(points)
        with library.working_on(points):
            points = points.reshape(len(points), -1)
            cells = None if self._count == 1 else self._cells(points)
            census = {0: points.shape[1]} if cells is None else self._census(cells)
            if len(census) == 1:
                return {cell: [_Question(block, slice(None), points)] for cell in census}
            order = library.xp.argsort(cells, stable=True)
            # Each letter has memory of its own, so that it can leave or be freed without the others.
            shares = (library.copy(order[first:stop]) for first, stop in bounds(census.values()))
            return {
                cell: [_Question(block, places, library.xp.take(points, places, axis=1))]
                for cell, places in zip(census, shares, strict=True)
            }

    def _census(self, cells: Array) -> dict[int, int]:
        library = library_of(cells)
        counts = library.to_numpy(library.xp.bincount(cells))
        return {cell: int(counts[cell]) for cell in np.flatnonzero(counts).tolist()}

    def _cells(self, points: Array) -> Array:
        """A point outside goes where the mode sends it, or else to the nearest cell; a NaN to the first."""
        library, cells = library_of(points), 0
        xp = library.xp
        for along, sizes, cuts in zip(points, self.chunks, self._cuts, strict=True):
            if len(sizes) > 1:
                places = xp.fmax(self._folded(library.astype(along, cuts.dtype), sum(sizes)), -math.inf)
                numbers = xp.searchsorted(library.adopt(cuts - self._margin, points), places, side="right")
                cells = cells * len(sizes) + numbers
        narrow: DType = np.dtype(np.uint16 if self._count <= 2**16 else np.int64)  # which sorts far sooner
        return library.astype(cells, narrow)

    def _folded(self, places: Array, length: int) -> Array:
        if not self._mode.repeats:
            return places
        xp = library_of(places).xp
        period, turn = repetition(self._mode.boundary, length)
        period = length - 1 if self._mode is Mode.WRAP else period
        with np.errstate(invalid="ignore"):
            phases = places - period * xp.floor(places / period)
        return xp.minimum(phases, turn - phases) if self._mode in (Mode.MIRROR, Mode.REFLECT) else phases


class _Sampler:
    """Answers one cell's letters, with one call."""

    def __init__(self, primitive: Primitive[Sampling], params: Sampling, cell: int) -> None:
        self._primitive, self._params, self._cell = primitive, params, cell

    def __call__(self, samples: Array, *mail: Mail) -> Mail:
        questions, library = letters_for(self._cell, mail), library_of(samples)
        if not questions:
            return {}
        with library.working_on(samples):
            lists = [each.points for each in questions]
            points = lists[0] if len(lists) == 1 else library.xp.concat(lists, axis=1)
            values = run(self._primitive, (samples, points), self._params._replace(shape=points.shape[1:]))
        pairs = zip(questions, bounds(each.shape[1] for each in lists), strict=True)
        return {each.block: [(each.places, values[first:stop])] for each, (first, stop) in pairs}


class _Assembler:
    def __init__(self, block: int, shape: Shape, meta: Array) -> None:
        self._block, self._shape, self._meta = block, shape, meta

    def __call__(self, *mail: Mail) -> Array:
        answers = letters_for(self._block, mail)
        like = answers[0][1] if answers else self._meta
        with library_of(like).working_on(like):
            result = np.empty_like(like, shape=math.prod(self._shape))
            for places, values in answers:
                result[places] = values
        return result.reshape(self._shape)
