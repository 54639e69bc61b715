"""Flat peaks that span chunks. Each chunk tells the next where the run of equal samples at its end began."""

import bisect
import math
from typing import NamedTuple

import numpy as np

from ...._core.arrays import Array
from ..peak_table import Bounds, height_interval, local_maxima
from .tile import Place, to_device, working_on

_GLANCE = 64  # samples, in which nearly every run ends


class _Start(NamedTuple):
    left: int = 0
    before: float = math.nan


class _Runs(NamedTuple):
    ending: tuple[float, int, float] | None  # of one that came in: height, last place and next sample
    last: _Start | None  # None if it came in too


class Plateau(NamedTuple):
    left: int
    before: float
    height: float
    right: int
    after: float

    @property
    def middle(self) -> int:
        return (self.left + self.right) // 2


class Carried(NamedTuple):
    run: _Start = _Start()
    ended: tuple[Plateau, ...] = ()  # the peak that came in and ends in this chunk, if there is one


def runs_of(tile: Array, place: Place) -> _Runs:
    samples, begin = place.part(tile, 1)
    if not len(samples):
        return _Runs(None, None)
    origin = place.start + begin
    backward = samples[: place.stop - origin][::-1]
    with working_on(tile):
        leading, trailing = _run_length(samples), _run_length(backward)
        ends, begins = 1 < leading < len(samples), trailing < len(backward)
        return _Runs(
            (float(samples[0]), origin + leading - 1, float(samples[leading])) if ends else None,
            _Start(place.stop - trailing, float(backward[trailing])) if begins else None,
        )


def _run_length(samples: Array) -> int:
    for rest in (samples[1:_GLANCE], samples[1:]):
        if (differs := rest != samples[0]).any():
            return int(differs.argmax()) + 1
    return len(samples)


def carried(earlier: Carried, runs: _Runs) -> Carried:
    flat = runs.ending and Plateau._make((*earlier.run, *runs.ending))
    return Carried(
        runs.last or earlier.run, (flat,) if flat and flat.before < flat.height > flat.after else ()
    )


def by_middles(chunks: list[Carried], stops: tuple[int, ...]) -> list[Carried]:
    """Each plateau with the chunk that holds its middle instead."""
    found: list[list[Plateau]] = [[] for _ in chunks]
    for plateau in (each for chunk in chunks for each in chunk.ended):
        found[bisect.bisect(stops, plateau.middle)].append(plateau)
    return [Carried(ended=tuple(each)) for each in found]


def maxima(tile: Array, place: Place, spanning: Carried, bounds: dict[str, Bounds]) -> list[Array]:
    """`local_maxima` of the chunk and the plateaus given to it. Places count from the tile's start."""
    samples, begin = place.part(tile, 1)
    columns = [each + begin if each.dtype.kind == "i" else each for each in local_maxima(samples, bounds)]
    low, high = height_interval(bounds)
    is_wanted = [True] * 2 + ["plateau_size" in bounds] * 2 + ["threshold" in bounds] * 2
    for flat in (each for each in spanning.ended if low <= each.height <= high):
        middle, left, right = (each - place.start for each in (flat.middle, flat.left, flat.right))
        drops = flat.height - (flat.before if middle == left else flat.height), flat.height - flat.height
        with working_on(tile) as xp:
            for number, value in enumerate((middle, flat.height, left, right, *drops)):
                if is_wanted[number]:
                    pair = [to_device(np.array([value], columns[number].dtype), tile), columns[number]]
                    columns[number] = xp.concat(pair if flat.left < place.first else pair[::-1])
    return columns
