"""`label` and `flood` on chunks: label each, join objects across the seams, and label each again to paint it.

Only a bit for each pixel waits between the two passes. The one task that sees all chunks gets the pairs of
objects that touch, and no more than a number or two for each line in which objects begin.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from dask.task_spec import List, TaskRef
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape, cut
from ..._core.neighbours import Flood, Labelling, Steps
from ..._core.primitive import Operands, Primitive
from ..._interop import NUMPY, accepted, library_of
from .. import run, seams
from .alignment import chunked_alike
from .merging import Block, Graph, blocks_of, chunk_of

_Integers = NDArray[np.int64]


class _Survey(NamedTuple):
    objects: int
    faces: seams.Faces
    notes: Any


class _Links(NamedTuple):
    objects: int
    pairs: list[tuple[int, seams.Pairs]]  # each with the number of the chunk that the second labels are in
    notes: Any


class _Numbering(NamedTuple):
    """A chunk's objects that begin in one line have consecutive numbers, unless they are absorbed."""

    firsts: _Integers
    kept: _Integers
    absorbed: _Integers  # the chunk's own labels
    numbers: _Integers


class _Labeller(NamedTuple):
    primitive: Primitive[Labelling]
    steps: Steps

    def __call__(self, bits: Array, shape: Shape) -> tuple[Array, int]:
        library, size = library_of(bits), math.prod(shape)
        with library.working_on(bits):
            mask = library.xp.unpackbits(bits)[:size].view(bool).reshape(shape)
        params = Labelling(self.steps, np.dtype(np.int32 if size < 2**31 else np.int64))
        labels, count = run(self.primitive, (mask,), params)
        return labels, int(count)


class _Passes:
    """What the two primitives share. Chunks without pixels take no part, and the others are numbered."""

    def __init__(self, graph: Graph, x: Array, labeller: _Labeller, periodic: Shape = ()) -> None:
        self._graph, self._x, self._labeller, self._periodic = graph, x, labeller, periodic
        self.blocks = [block for block in blocks_of(x) if 0 not in block.shape]
        self.grid = tuple(sum(map(bool, sizes)) for sizes in x.chunks)
        self._axes = tuple(
            axis
            for axis, count in enumerate(self.grid)
            if (count > 1 or axis in periodic) and any(step[axis] for step in labeller.steps)
        )

    def links(self, packed: list[TaskRef], noter: Callable[..., Any], *arguments: Any) -> List:
        """Each chunk's `_Links`, with `noter(labels, count, packed, block, *arguments)` as notes."""
        add, crossed = self._graph.add, seams.crossings(self._labeller.steps, self._axes)
        surveys = [
            add("survey", block.place, _survey, bits, block, self._labeller, self._axes, noter, arguments)
            for block, bits in zip(self.blocks, packed, strict=True)
        ]
        links = []
        for block, survey, place in zip(self.blocks, surveys, np.ndindex(self.grid), strict=True):
            ways = [(other, way) for way in crossed if (other := self._neighbour(place, way)) is not None]
            others = List(*(surveys[other] for other, _ in ways))
            links.append(
                add("seams", block.place, _links, survey, others, ways, self._labeller.steps, self._axes)
            )
        return List(*links)

    def _neighbour(self, place: Shape, direction: Shape) -> int | None:
        number = 0
        for axis, (at, way, count) in enumerate(zip(place, direction, self.grid, strict=True)):
            if not (0 <= at + way < count or axis in self._periodic):
                return None
            number = number * count + (at + way) % count
        return number

    def painted(self, packed: list[TaskRef], shares: TaskRef, palette: Any, dtype: DType) -> Array:
        """Each chunk is `palette(its share, its count, dtype)[its labels]`."""
        add = self._graph.add
        own = [add("share", (number,), operator.getitem, shares, number) for number in range(len(packed))]
        for block, bits, share in zip(self.blocks, packed, own, strict=True):
            add("paint", block.place, _paint, bits, block.shape, self._labeller, palette, share, dtype)
        for block in blocks_of(self._x):
            if 0 in block.shape:
                add("paint", block.place, _blank, self._x._meta, block.shape, dtype)
        return self._graph.array("paint", self._x.chunks, dtype, self._x)


def label(primitive: Primitive[Labelling], operands: Operands, params: Labelling) -> tuple[Array, Array]:
    (x,), graph = operands, Graph("label", *operands, params)
    passes = _Passes(graph, x, _Labeller(primitive, params.steps), params.periodic)
    packed = [graph.add("pack", block.place, _pack, chunk_of(x, block)) for block in passes.blocks]
    last_cut = max((axis for axis, count in enumerate(passes.grid) if count > 1), default=0)
    numberings = graph.add("merge", (0,), _numberings, passes.links(packed, _beginnings, last_cut), params)
    graph.add("count", (), _count, numberings, x._meta)
    labels = passes.painted(packed, numberings, _numbers, params.dtype)
    return labels, graph.array("count", (), np.dtype(np.int64), x)


def flood(primitive: Any, operands: Operands, params: Flood) -> Array:
    region, seeds = operands if operands[1] is None else chunked_alike(*operands)
    graph = Graph("flood", region, seeds, params)
    passes = _Passes(graph, region, _Labeller(primitive.labelling, params.steps))
    complement = params.complement_region
    packed = [
        graph.add("pack", block.place, _pack, chunk_of(region, block), chunk_of(seeds, block), complement)
        for block in passes.blocks
    ]
    open_axes = [
        a for a in range(region.ndim) if params.from_outside and any(step[a] for step in params.steps)
    ]
    links = passes.links(packed, _reached, open_axes)
    palettes = graph.add("merge", (0,), _flooded, links, params.complement_result)
    return passes.painted(packed, palettes, _as_it_is, np.dtype(bool))


def _pack(region: Array, seeds: Array | None = None, complement: bool = False) -> list[Array]:
    """The bits of the pixels that are labelled, and those of any seeds."""
    region, _ = accepted(region, "a chunk")
    library = library_of(region)
    with library.working_on(region):
        flat = region.reshape(-1)
        bits = library.xp.packbits(flat == 0 if complement else flat.astype(bool, copy=False))
        if seeds is None:
            return [bits]
        sown = _pack(seeds)[0]
        return [bits | sown, sown]


def _survey(
    packed: list[Array],
    block: Block,
    labeller: _Labeller,
    axes: Shape,
    noter: Any,
    arguments: tuple[Any, ...],
) -> _Survey:
    labels, count = labeller(packed[0], block.shape)
    with library_of(labels).working_on(labels):
        notes = noter(labels, count, packed, block, *arguments)
    return _Survey(count, seams.faces_of(labels, count, axes), notes)


def _links(
    own: _Survey, others: list[_Survey], ways: list[tuple[int, Shape]], steps: Steps, axes: Shape
) -> _Links:
    crossed = seams.crossings(steps, axes)
    pairs = [
        (number, seams.contacts(own.faces, other.faces, other.objects, way, crossed[way]))
        for other, (number, way) in zip(others, ways, strict=True)
        if own.objects and other.objects
    ]
    return _Links(own.objects, pairs, own.notes)


def _joined(chunks: list[_Links]) -> tuple[_Integers, _Integers, NDArray[Any]]:
    """With all chunks' objects in one row: where each chunk's start, those at a seam, and their groups."""
    starts = np.cumsum([0, *(each.objects for each in chunks)])
    pairs = [
        pairs + starts[[own, other], None] - 1
        for own, each in enumerate(chunks)
        for other, pairs in each.pairs
    ]
    return starts, *seams.groups_of(np.hstack([seams.NO_PAIRS, *pairs]))


def _paint(
    packed: list[Array], shape: Shape, labeller: _Labeller, palette: Any, share: Any, dtype: DType
) -> Array:
    labels, count = labeller(packed[0], shape)
    return seams.looked_up(palette(share, count, dtype), labels)


def _blank(like: Array, shape: Shape, dtype: DType) -> Array:
    return library_of(like).adopt(np.empty(shape, dtype), like)


def _beginnings(labels: Array, count: int, packed: Any, block: Block, last_cut: int) -> _Integers:
    """Two rows: the first pixel of each line in which objects begin, and how many do.

    A line runs along the last axis that is cut and all later ones, so no other chunk has pixels within it.
    """
    length = math.prod(block.shape[last_cut:])
    if length == labels.size:
        greatest = np.array([count])
    else:
        greatest = library_of(labels).to_numpy(labels.reshape(-1, length).max(axis=1))
    begun = np.diff(np.maximum.accumulate(greatest), prepend=0)
    lines = np.flatnonzero(begun)
    return np.stack([block.pixels_in_whole(lines * length), begun[lines]])


def _numberings(chunks: list[_Links], params: Labelling) -> list[_Numbering]:
    """Ranks the chunks' objects by their first pixels. In a group the first absorbs the others."""
    starts, nodes, groups = _joined(chunks)
    pixels, begun = np.hstack([seams.NO_PAIRS, *(each.notes for each in chunks)])
    order, ends, first_ranks = pixels.argsort(kind="stable"), begun.cumsum(), np.empty_like(begun)
    first_ranks[order] = begun[order].cumsum() - begun[order]
    lines = ends.searchsorted(nodes, "right")
    ranks = first_ranks[lines] + nodes - (ends - begun)[lines]
    roots = seams.least_in_group(ranks, groups)
    is_absorbed = ranks != roots
    gone, absorbed = np.sort(ranks[is_absorbed]), nodes[is_absorbed]
    params.check(int(starts[-1]) - len(gone))
    firsts, numbers = (each + 1 - gone.searchsorted(each) for each in (first_ranks, roots[is_absorbed]))
    kept = begun - np.bincount(lines[is_absorbed], minlength=len(begun))
    by_line, by_node = ends.searchsorted(starts[1:-1], "right"), absorbed.searchsorted(starts[1:-1])
    columns = np.split(firsts, by_line), np.split(kept, by_line), np.split(absorbed, by_node)
    return [
        _Numbering(own_firsts, own_kept, own_absorbed - start + 1, own_numbers)
        for start, own_firsts, own_kept, own_absorbed, own_numbers in zip(
            starts[:-1], *columns, np.split(numbers, by_node), strict=False
        )
    ]


def _count(numberings: list[_Numbering], like: Array) -> Array:
    count = np.int64(sum(each.kept.sum() for each in numberings))
    return count if library_of(like) is NUMPY else library_of(like).adopt(np.array(count), like)


def _numbers(numbering: _Numbering, count: int, dtype: DType) -> NDArray[Any]:
    firsts, kept, absorbed, numbers = numbering
    table, is_kept = np.zeros(count + 1, dtype), np.ones(count + 1, bool)
    is_kept[0] = is_kept[absorbed] = False
    table[is_kept] = np.repeat(firsts - (kept.cumsum() - kept), kept) + np.arange(count - len(absorbed))
    table[absorbed] = numbers
    return table


def _reached(labels: Array, count: int, packed: list[Array], block: Block, open_axes: list[int]) -> Any:
    """For each object, whether it holds a seed or meets the outside."""
    library = library_of(labels)
    is_reached = library.xp.zeros(count + 1, dtype=bool)
    for seeds in packed[1:]:
        is_reached[labels.reshape(-1)[library.xp.unpackbits(seeds)[: labels.size].view(bool)]] = True
    for axis in open_axes:
        if block.corner[axis] == 0:
            is_reached[cut(labels, axis, 0, 1)] = True
        if block.corner[axis] + block.shape[axis] == block.whole[axis]:
            is_reached[cut(labels, axis, -1, None)] = True
    return library.to_numpy(is_reached)[1:]


def _flooded(chunks: list[_Links], complement: bool) -> list[NDArray[np.bool_]]:
    starts, nodes, groups = _joined(chunks)
    is_reached = np.concatenate([np.empty(0, bool), *(each.notes for each in chunks)])
    is_reached[nodes] = np.isin(groups, groups[is_reached[nodes]])
    return [np.append(False, own) != complement for own in np.split(is_reached, starts[1:-1])]


def _as_it_is(palette: NDArray[np.bool_], count: int, dtype: DType) -> NDArray[np.bool_]:
    return palette
