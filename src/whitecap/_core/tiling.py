"""How a primitive's result is put together from calls on tiles of its data. Dask and `offload` follow it."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .arrays import Shape
from .boundary import Boundary
from .window import Window

Chunks = tuple[Shape, ...]  # for each axis, the lengths of its parts


class Span(NamedTuple):
    """Along one axis, a call on samples `first` up to `stop` gives the next `outputs`, after `skip` others.

    Samples past either end of the axis come from its other end.
    """

    first: int
    stop: int
    outputs: int
    skip: int = 0
    detail: Any = None  # for `Tiling.params_of`

    @property
    def kept(self) -> slice:
        """Of the call's outputs."""
        return slice(self.skip, self.skip + self.outputs)

    def runs(self, length: int) -> Iterator[tuple[int, int]]:
        """The samples as consecutive ranges within an axis of this length. There is always one."""
        if self.first == self.stop:
            yield 0, 0
            return
        for lap in range(self.first // length, (self.stop - 1) // length + 1):
            yield max(self.first - lap * length, 0), min(self.stop - lap * length, length)


class Carry(NamedTuple):
    """Along an axis, each call's second result is the next call's second operand."""

    axis: int
    reverse: bool
    memory: Callable[[], int | None]  # the samples after which a state shows in no result, if there are such
    restarts: bool = False  # the spans overlap by that many, so a call may start from rest instead

    def starts_in(self, span: Span, length: int) -> bool:
        return span.stop == length if self.reverse else span.first == 0


class Tiling(NamedTuple):
    """Tiles are the products of each axis's spans. The result's axes match the data's as far as both go."""

    spans: tuple[Sequence[Span], ...]
    params_of: Callable[[tuple[Span, ...]], Any]
    # For an operand that is not shared by all tiles, the data's axis along which each of its own is cut.
    follows: Mapping[int, tuple[int | None, ...]] = {}
    whole: tuple[int, ...] = ()  # axes that cannot be cut, however the data is chunked
    prefers_unfused: bool = False  # to joining those axes, since `unfused` can do with parts of them
    carry: Carry | None = None
    is_summed: bool = False  # the calls along the last axis add up, and each gives all of its outputs
    reads: Callable[[tuple[Span, ...]], tuple[Span, ...]] | None = None  # a tile's data, if not its own spans

    def operand_spans(self, index: int, shape: Shape, tile: tuple[Span, ...]) -> tuple[Span, ...]:
        """The part of an operand that a tile needs. An axis of length one is broadcast."""
        if self.reads and not index:
            return self.reads(tile)
        axes = self.follows.get(index, (None,) * len(shape)) if index else range(len(shape))
        pairs = zip(axes, shape, strict=True)
        return tuple(Span(0, n, n) if axis is None or (index and n == 1) else tile[axis] for axis, n in pairs)


def bounds(sizes: Iterable[int]) -> Iterator[tuple[int, int]]:
    return itertools.pairwise(itertools.accumulate(sizes, initial=0))


def slices(sizes: Iterable[int]) -> list[slice]:
    return list(itertools.starmap(slice, bounds(sizes)))


def split(length: int, side: int) -> Shape:
    """Parts of `side`, and a shorter one for the rest. There is always one."""
    return (side,) * (length // side) + (length % side,) * (length % side > 0) if length else (0,)


def apart(sizes: Shape) -> list[Span]:
    """Along an axis whose positions have nothing to do with each other."""
    return [Span(first, stop, stop - first) for first, stop in bounds(sizes)]


def along(chunks: Chunks, axis: int, spans: Sequence[Span], **more: Any) -> Tiling:
    """For work on lines along one axis. Each span's `detail` is its parameters."""
    every = tuple(spans if each == axis else apart(sizes) for each, sizes in enumerate(chunks))
    return Tiling(every, lambda tile: tile[axis].detail, **more)


def whole_lines(chunks: Chunks, axes: Iterable[int], result: Shape, params: Any, **more: Any) -> Tiling:
    """For work in which each output may need every sample along these axes."""
    whole = tuple(axes)
    every = tuple(
        [Span(0, sum(sizes), result[axis])] if axis in whole else apart(sizes)
        for axis, sizes in enumerate(chunks)
    )
    return Tiling(every, lambda tile: params, whole=whole, **more)


def around(
    chunks: Chunks, margins: Sequence[int | None], wraps: Sequence[bool], params: Any, **more: Any
) -> Tiling:
    """For a filter that keeps the shape, and looks no farther than a margin, or None, along each axis.

    A tile that meets an end of the data stops there, so the call's own boundary mode does the rest.
    """

    def spans(sizes: Shape, margin: int | None, is_wrapped: bool) -> Iterator[Span]:
        length = sum(sizes)
        for first, stop in bounds((length,) if margin is None else sizes):
            if margin is None or stop - first in (0, length):
                yield Span(first, stop, stop - first)
            elif is_wrapped:
                yield Span(first - margin, stop + margin, stop - first, margin)
            else:
                yield Span(
                    max(first - margin, 0), min(stop + margin, length), stop - first, min(first, margin)
                )

    every = tuple(list(spans(*each)) for each in zip(chunks, margins, wraps, strict=True))
    whole = tuple(axis for axis, margin in enumerate(margins) if margin is None)
    return Tiling(every, lambda tile: params, whole=whole, **more)


def margin_of(extent: int, centre: int) -> int:
    """The longer side, since a mirror shows the far side of a window to the near one."""
    return max(abs(centre), abs(extent - 1 - centre))


def under_window(chunks: Chunks, window: Window, boundaries: Iterable[Boundary], params: Any) -> Tiling:
    margins = list(map(margin_of, window.extents, window.centres))
    return around(chunks, margins, [boundary is Boundary.WRAP for boundary in boundaries], params)


def cut_where_complete(
    sizes: Shape, total: int, complete: Callable[[int], int], least: int = 1
) -> list[tuple[int, int]]:
    """Of `total` outputs, the range that each chunk completes, if n samples complete `complete(n)`.

    A result as long as the data keeps its cuts instead. Ranges are joined until they have `least` outputs.
    """
    cuts, keeps_cuts = [0], total == sum(sizes)
    for end in itertools.accumulate(sizes[:-1]):
        cut = end if keeps_cuts else complete(end)
        if cuts[-1] + least <= cut < total:
            cuts.append(cut)
    return list(itertools.pairwise([*cuts, total]))


def under_taps(
    sizes: Shape, origin: int, taps: int, outputs: int, boundary: Boundary, least: int = 1
) -> list[Span]:
    """Where output i needs `taps` samples from `origin + i` on. Each span's detail is its own origin."""
    length, spans = sum(sizes), []
    for first, stop in cut_where_complete(sizes, outputs, lambda n: n - origin - taps + 1, least):
        oldest, end = covering(origin + first, origin + stop + taps - 1, length, boundary)
        spans.append(Span(oldest, end, stop - first, 0, origin + first - oldest))
    return spans


def clipped(first: int, stop: int, length: int) -> tuple[int, int]:
    """The part of a range that lies within an axis."""
    first = min(max(first, 0), length)
    return first, min(max(stop, first), length)


def covering(first: int, stop: int, length: int, boundary: Boundary) -> tuple[int, int]:
    """The samples from which a call's own boundary mode, any but LINE, makes the same range of the axis.

    There is at least one, if the axis has any.
    """
    if boundary is Boundary.WRAP:
        return (first, stop) if 0 < stop - first < length else (0, length)
    if boundary is not Boundary.CONSTANT:  # what a mirror shows, and the slope at an end
        first, stop = min(first, 2 * length - stop - 1) if stop > length else first, max(stop, 1 - first)
    return clipped(min(first, length - 1), max(stop, 1), length)
