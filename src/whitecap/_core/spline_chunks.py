"""Chooses the chunks of a warp's result: like the input's, unless they would need too much of the input."""

import math
from collections.abc import Sequence

from .arrays import Shape
from .integers import ceil_div
from .splines import Sampling
from .tiling import Chunks, split

_CHUNKS_READ = 4  # by one chunk of the result, counted by volume; a turn by 45 degrees reads 2
_MOST_GROWN = 1 << 22  # samples of a chunk that grows with the result
_MORE_CHUNKS = 4  # times as many as usual, beyond which each may rather read up to `_MOST_READ` samples
_MOST_READ = 1 << 24
_MOST_CHUNKS = 1 << 20
_LEAST_LISTED = 1 << 16  # points in a chunk of a list


def without_margins(chunks: Chunks, margin: int) -> Chunks:
    """The chunks before the prefilter added to the first and the last, and with none empty."""
    trimmed = (
        [size - margin * ((at == 0) + (at == len(sizes) - 1)) for at, size in enumerate(sizes)]
        for sizes in chunks
    )
    return tuple(tuple(size for size in sizes if size > 0) or (1,) for sizes in trimmed)


def output_chunks(chunks: Chunks, carried: int, p: Sampling) -> Chunks:
    """Along `p.shape`, from the `chunks` of the sampled axes and the volume of a chunk along the others."""
    lengths, sides = tuple(map(sum, chunks)), tuple(map(max, chunks))
    slopes = [[abs(slope) if math.isfinite(slope) else 1e300 for slope in c.slopes] for c in p.coordinates]

    def read(tile: Sequence[int]) -> float:
        extents = (sum(slope * (side - 1) for slope, side in zip(row, tile, strict=True)) for row in slopes)
        return math.prod(min(each + p.order + 1, n) for each, n in zip(extents, lengths, strict=True))

    def grown(most_read: float) -> Chunks:
        """Doubles the side that costs least, again and again."""
        tile = [1] * len(p.shape)
        while True:
            longer = [
                [*tile[:axis], min(2 * tile[axis], length), *tile[axis + 1 :]]
                for axis, length in reversed(list(enumerate(p.shape)))
                if tile[axis] < length
            ]
            allowed = [each for each in longer if math.prod(each) <= volume and read(each) <= most_read]
            if not allowed:
                return tuple(map(split, p.shape, tile))
            tile = min(allowed, key=lambda each: read(each) / math.prod(each))

    leading = [max(range(len(chunks)), key=lambda i: slopes[i][axis]) for axis in range(len(p.shape))]
    largest = max(math.prod(sides), _MOST_GROWN // carried)
    usual = p.chunks or _alike([chunks[axis] for axis in leading], p.shape, largest)
    volume = math.prod(map(max, usual))
    room = _CHUNKS_READ * max(math.prod(side + p.order + 1 for side in sides), volume)
    if read([max(sizes) for sizes in usual]) <= room:
        return usual
    smaller = grown(room)
    if _count(smaller) > _MORE_CHUNKS * (_count(chunks) + _count(usual)):
        smaller = grown(max(room, _MOST_READ // carried))
    if _count(smaller) > max(_MOST_CHUNKS, _MORE_CHUNKS * (_count(chunks) + _count(usual))):
        raise ValueError(
            "neighbouring outputs lie so far apart in the input that the result would need "
            f"{_count(smaller)} chunks; ask for a smaller output, or give the input larger chunks"
        )
    return smaller


def chunks_of_points(chunks: Chunks, shape: Shape) -> Chunks:
    """For a result that has no known relation to the input: chunks of about the same volume."""
    if len(shape) == len(chunks):
        sides = tuple(map(max, chunks))
        return _alike(without_margins(chunks, 0), shape, max(math.prod(sides), _MOST_GROWN))
    return _within(list(shape), shape, max(math.prod(map(max, chunks)), _LEAST_LISTED))


def _alike(models: Sequence[Shape], shape: Shape, largest: int) -> Chunks:
    """Along each axis its model's chunks, or a multiple of them if the axis is several times as long."""
    sides = [max(sizes) * max(n // sum(sizes), 1) for sizes, n in zip(models, shape, strict=True)]
    cuts = _within(list(map(min, sides, shape)), shape, largest)
    return tuple(
        model if sum(model) == sum(sizes) and max(model) == max(sizes) else sizes
        for model, sizes in zip(models, cuts, strict=True)
    )


def _within(sides: list[int], shape: Shape, largest: int) -> Chunks:
    while math.prod(sides) > max(largest, 1):
        longest = sides.index(max(sides))
        sides[longest] = ceil_div(sides[longest], 2)
    return tuple(split(length, max(side, 1)) for length, side in zip(shape, sides, strict=True))


def _count(chunks: Chunks) -> int:
    return math.prod(map(len, chunks))
