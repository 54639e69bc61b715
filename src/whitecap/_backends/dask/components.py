"""`label` and `flood` on chunks: label each, join objects across the seams, and label each again to paint it.

Only a bit for each pixel waits between the two passes. The one task that sees all chunks gets the pairs of
objects that touch, and keeps a few numbers for each object of each chunk.
"""

import itertools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from dask.task_spec import List, TaskRef
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape, cut
from ..._core.neighbours import Flood, Labelling, Steps
from ..._core.primitive import Operands, Primitive
from ..._core.tiling import bounds
from ..._interop import NUMPY, accepted, library_of
from .. import run, seams
from .alignment import chunked_alike
from .blocks import Block, blocks_of, chunk_of
from .graph import Graph
from .masks import stowed, unstowed

_Integers = NDArray[np.int64]


class _Survey(NamedTuple):
    objects: int
    faces: seams.Faces
    notes: Any


class _Links(NamedTuple):
    objects: int
    pairs: list[tuple[int, seams.Pairs]]  # each with the number of the chunk that the second labels are in
    notes: Any


class _Labeller(NamedTuple):
    primitive: Primitive[Labelling]
    steps: Steps

    def __call__(self, bits: Array, shape: Shape) -> tuple[Array, int]:
        size = math.prod(shape)
        mask = unstowed(bits, size).reshape(shape)
        params = Labelling(self.steps, seams.label_dtype(size))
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

    def links(self, packed: list[TaskRef], noter: Callable[..., Any], *arguments: Any) -> TaskRef:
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
        # With a tree, Dask takes neighbours one after another, so that few faces wait.
        return self._graph.merged("gather", links, _gathered)

    def _neighbour(self, place: Shape, direction: Shape) -> int | None:
        number = 0
        for axis, (at, way, count) in enumerate(zip(place, direction, self.grid, strict=True)):
            if not (0 <= at + way < count or axis in self._periodic):
                return None
            number = number * count + (at + way) % count
        return number

    def painted(self, packed: list[TaskRef], palettes: TaskRef, dtype: DType) -> Array:
        """Each chunk is `its palette[its labels]`."""
        add = self._graph.add
        own = [add("palette", (number,), operator.getitem, palettes, number) for number in range(len(packed))]
        for block, bits, palette in zip(self.blocks, packed, own, strict=True):
            add("paint", block.place, _paint, bits, block.shape, self._labeller, palette)
        for block in blocks_of(self._x):
            if 0 in block.shape:
                add("paint", block.place, _blank, self._x._meta, block.shape, dtype)
        return self._graph.array("paint", self._x.chunks, dtype, self._x)


def label(primitive: Primitive[Labelling], operands: Operands, params: Labelling) -> tuple[Array, Array]:
    (x,), graph = operands, Graph("label", *operands, params)
    passes = _Passes(graph, x, _Labeller(primitive, params.steps), params.periodic)
    packed = [graph.add("pack", block.place, _pack, block, chunk_of(x, block)) for block in passes.blocks]
    last_cut = max((axis for axis, count in enumerate(passes.grid) if count > 1), default=0)
    palettes = graph.add("merge", (0,), _numbered, passes.links(packed, _beginnings, last_cut), params)
    graph.add("count", (), _count, palettes, x._meta)
    labels = passes.painted(packed, palettes, params.dtype)
    return labels, graph.array("count", (), np.dtype(np.int64), x)


def flood(primitive: Any, operands: Operands, params: Flood) -> Array:
    region, seeds = operands if operands[1] is None else chunked_alike(*operands)
    graph = Graph("flood", region, seeds, params)
    passes = _Passes(graph, region, _Labeller(primitive.labelling, params.steps))
    complement = params.complement_region
    packed = [
        graph.add(
            "pack", block.place, _pack, block, chunk_of(region, block), chunk_of(seeds, block), complement
        )
        for block in passes.blocks
    ]
    open_axes = [
        a for a in range(region.ndim) if params.from_outside and any(step[a] for step in params.steps)
    ]
    links = passes.links(packed, _reached, open_axes)
    palettes = graph.add("merge", (0,), _flooded, links, params.complement_result)
    return passes.painted(packed, palettes, np.dtype(bool))


def _pack(block: Block, region: Array, seeds: Array | None = None, complement: bool = False) -> list[Array]:
    """The bits of the pixels that are labelled, and those of any seeds."""
    with library_of(region).working_on(region):
        masks = [_bits(region, complement)]
        if seeds is not None:
            sown = _bits(seeds)
            masks = [masks[0] | sown, sown]
    return [stowed(bits, block.whole) for bits in masks]


def _bits(chunk: Array, complement: bool = False) -> Array:
    flat = accepted(chunk, "chunk")[0].reshape(-1)
    return library_of(flat).xp.packbits(flat == 0 if complement else flat.astype(bool, copy=False))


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
) -> list[_Links]:
    crossed = seams.crossings(steps, axes)
    pairs = [
        (number, seams.contacts(own.faces, other.faces, other.objects, way, crossed[way]))
        for other, (number, way) in zip(others, ways, strict=True)
        if own.objects and other.objects
    ]
    return [_Links(own.objects, pairs, own.notes)]


def _gathered(parts: list[list[_Links]]) -> list[_Links]:
    return list(itertools.chain(*parts))


def _across_seams(chunks: list[_Links], nodes: list[NDArray[Any]]) -> Iterator[seams.Pairs]:
    """The pairs that touch, given for each chunk the node of each of its labels."""
    for own, chunk in zip(nodes, chunks, strict=True):
        for other, (ours, theirs) in chunk.pairs:
            yield own[ours], nodes[other][theirs]


def _paint(packed: list[Array], shape: Shape, labeller: _Labeller, palette: NDArray[Any]) -> Array:
    return seams.looked_up(palette, labeller(packed[0], shape)[0])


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


def _numbered(chunks: list[_Links], params: Labelling) -> list[NDArray[Any]]:
    """Each chunk's palette. Objects are nodes in the order of their first pixels, and so are their groups."""
    pixels, begun = np.hstack([np.empty((2, 0), np.int64), *(chunk.notes for chunk in chunks)])
    order, total, earlier = pixels.argsort(), int(begun.sum()), np.empty_like(begun)
    earlier[order] = begun[order].cumsum() - begun[order]
    nodes = []
    for first, stop in bounds(chunk.notes.shape[1] for chunk in chunks):
        counts = begun[first:stop]
        shifts = np.repeat(earlier[first:stop] - (counts.cumsum() - counts), counts)
        nodes.append((np.append(0, shifts) + np.arange(len(shifts) + 1)).astype(seams.label_dtype(total)))
    numbers = seams.group_numbers(total, _across_seams(chunks, nodes))
    params.check(int(numbers.max()))
    return [numbers[own].astype(params.dtype, copy=False) for own in nodes]


def _count(palettes: list[NDArray[Any]], like: Array) -> Array:
    count = np.int64(max((palette.max() for palette in palettes), default=0))
    return count if library_of(like) is NUMPY else library_of(like).adopt(np.array(count), like)


def _reached(labels: Array, count: int, packed: list[Array], block: Block, open_axes: list[int]) -> Any:
    """The objects that hold a seed or meet the outside."""
    library = library_of(labels)
    is_reached = library.xp.zeros(count + 1, dtype=bool)
    for seeds in packed[1:]:
        is_reached[labels.reshape(-1)[unstowed(seeds, labels.size)]] = True
    for axis in open_axes:
        if block.corner[axis] == 0:
            is_reached[cut(labels, axis, 0, 1)] = True
        if block.corner[axis] + block.shape[axis] == block.whole[axis]:
            is_reached[cut(labels, axis, -1, None)] = True
    return np.flatnonzero(library.to_numpy(is_reached)[1:]) + 1


def _flooded(chunks: list[_Links], complement: bool) -> list[NDArray[np.bool_]]:
    """Each chunk's palette. What is reached is linked to the outside."""
    total = sum(chunk.objects for chunk in chunks)
    spans, dtype = bounds(chunk.objects for chunk in chunks), seams.label_dtype(total)
    nodes = [np.arange(first, stop + 1, dtype=dtype) for first, stop in spans]
    reached = (
        (own[chunk.notes], np.zeros_like(chunk.notes)) for own, chunk in zip(nodes, chunks, strict=True)
    )
    numbers = seams.group_numbers(total, itertools.chain(reached, _across_seams(chunks, nodes)))
    return [np.append(False, numbers[own[1:]] == 0) != complement for own in nodes]
