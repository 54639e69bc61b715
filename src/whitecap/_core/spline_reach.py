"""Which samples a part of a spline's result needs, and the tilings that follow from it."""

import itertools
import math
from collections.abc import Iterator

from .arrays import Shape
from .boundary import Boundary
from .spline_chunks import output_chunks, without_margins
from .splines import HIGHEST_ORDER, Coordinate, Mode, Part, Prefilter, Sampling, reaches, repetition
from .tiling import Chunks, Span, Tiling, apart, bounds

_SLACK = 3  # samples, for the rounding of a folded coordinate and the seam of the mode "wrap"
_NOTHING = Span(0, 0, 0)


def prefilter_tiling(chunks: Chunks, p: Prefilter) -> Tiling:
    halo = sum(reaches(p.order, p.dtype)) + 1

    def spans(sizes: Shape) -> Iterator[Span]:
        length = sum(sizes)
        for first, stop in list(bounds(filter(None, sizes))) or [(0, 0)]:
            low, high = first - halo, stop + halo
            if p.boundary is not Boundary.WRAP or high - low >= length:
                low, high = (0, length) if p.boundary is Boundary.WRAP else (max(low, 0), min(high, length))
            # Every call adds both margins, but only those at the ends of the axis are kept.
            before, after = p.margin * (first == 0), p.margin * (stop == length)
            yield Span(low, high, before + stop - first + after, p.margin - before + first - low)

    every = tuple(list(spans(sizes)) if axis in p.axes else apart(sizes) for axis, sizes in enumerate(chunks))
    return Tiling(every, lambda tile: p)


def sampling_tiling(chunks: Chunks, p: Sampling) -> Tiling:
    """For a map, not for points. A span of a new axis holds no samples, and its `detail` is its origin."""
    lengths, new_axes = tuple(map(sum, chunks[p.axes])), slice(p.first_axis, p.first_axis + len(p.shape))
    cuts = output_chunks(without_margins(chunks[p.axes], p.margin), _carried_volume(chunks, p), p)
    new = ([Span(0, 0, stop - first, detail=first) for first, stop in bounds(sizes)] for sizes in cuts)
    spans = (*map(apart, chunks[: p.first_axis]), *new, *map(apart, chunks[p.axes.stop :]))

    def windows(tile: tuple[Span, ...]) -> list[Span]:
        ranges = [_extremes(each, tile[new_axes], p.margin) for each in p.coordinates]
        is_idle = 0 in lengths or not all(span.outputs for span in tile)
        if is_idle or any(_is_filled(*ends, n, p) for ends, n in zip(ranges, lengths, strict=True)):
            return [_NOTHING] * len(lengths)
        return [window(*ends, n, p) for ends, n in zip(ranges, lengths, strict=True)]

    def params_of(tile: tuple[Span, ...]) -> Sampling:
        held, own = windows(tile), p._replace(shape=tuple(s.outputs for s in tile[new_axes]), chunks=None)
        if _NOTHING in held:
            return own._replace(order=0, mode=Mode.CONSTANT, margin=0)
        origin = tuple(span.detail for span in tile[new_axes])
        return own._replace(part=Part(lengths, tuple(span.first for span in held), origin))

    return Tiling(spans, params_of, reads=lambda t: (*t[: p.first_axis], *windows(t), *t[new_axes.stop :]))


def window(low: float, high: float, length: int, p: Sampling) -> Span:
    """The samples that coordinates from `low` to `high` can take. It begins within the axis, and may wrap."""
    first, stop = _window(low, high, length, p) if math.isfinite(high - low) else (0, length)
    count = min(stop - first, length)
    first = first % length if count < length else 0
    return Span(first, first + count, count)


def _window(low: float, high: float, length: int, p: Sampling) -> tuple[int, int]:
    first, stop = math.floor(low) - p.order // 2, math.floor(high) + p.order // 2 + 2
    if first >= 0 and stop <= length:
        return first, stop
    first, stop, reach = first - _SLACK, stop + _SLACK, p.order + _SLACK
    if p.mode is Mode.GRID_WRAP:
        return first, stop
    if not p.mode.repeats or (low >= 0 and high <= length - 1):
        return max(min(first, length - reach), 0), min(max(stop, reach), length)
    if p.mode is Mode.WRAP:
        laps = math.floor(low) - math.floor(low) % max(length - 1, 1)
        return first - laps, stop - laps
    period, turn = repetition(p.mode.boundary, length)
    ends = [min(each % period, turn - each % period) for each in (first, stop - 1)]
    met = [edge for edge in (0, length - 1) if (edge - first) % period < stop - first]
    return min(ends + met), max(ends + met) + 1


def _extremes(along: Coordinate, tile: tuple[Span, ...], margin: int) -> tuple[float, float]:
    """Rounding never changes the order of two numbers, so the kernels' extremes lie at corners too."""
    low = high = along.start
    for span, slope in zip(tile, along.slopes, strict=True):
        terms = [(index + along.lead) * slope for index in (span.detail, span.detail + span.outputs - 1)]
        if not all(map(math.isfinite, itertools.chain(terms, (low, high)))):
            return math.nan, math.nan
        low, high = low + min(terms), high + max(terms)
    return min(low, along.limit) + margin, min(high, along.limit) + margin


def _is_filled(low: float, high: float, length: int, p: Sampling) -> bool:
    """Whether every output is `cval` itself."""
    if p.mode is Mode.CONSTANT:
        return high < 0 or low > length - 1
    is_far = high < -HIGHEST_ORDER - 1 or low > length + HIGHEST_ORDER + 1
    return p.mode is Mode.GRID_CONSTANT and is_far and not p.sums_far_taps


def _carried_volume(chunks: Chunks, p: Sampling) -> int:
    return max(math.prod(map(max, chunks[: p.first_axis] + chunks[p.axes.stop :])), 1)
