"""Parameters of `rebin`, which moves runs of samples or frequency bins along the last axis."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

from .arrays import DType

MOST_RUNS = 8  # kernels/rebin.cu has room for this many


class Run(NamedTuple):
    """`y[target + i] += gain * x[source + i * step]` for i below `size`. The step is 1, -1 or 0."""

    target: int
    source: int
    size: int
    gain: float = 1.0
    step: int = 1

    def within(self, low: int, high: int) -> "Run":
        """The part of a forward run whose sources lie from `low` up to `high`; it may be empty."""
        first, stop = max(self.source, low), min(self.source + self.size, high)
        return Run(self.target + first - self.source, first, stop - first, self.gain)

    @property
    def sources(self) -> slice:
        """As a forward slice, of one sample if the step is 0."""
        last = self.source + (self.size - 1) * self.step
        return slice(min(self.source, last), max(self.source, last) + 1)


class Rebinning(NamedTuple):
    """Lines of `length` outputs, zero where no run lands. Build it with `rebinning`."""

    runs: tuple[Run, ...]  # by target; one that overlaps an earlier run lies wholly within it
    length: int
    dtype: DType
    real_bins: tuple[int, ...]  # at most two outputs, which lose their imaginary part


def rebinning(runs: Iterable[Run], length: int, dtype: DType, real_bins: tuple[int, ...] = ()) -> Rebinning:
    ordered = sorted((run for run in runs if run.size > 0), key=lambda run: (run.target, -run.size))
    assert len(ordered) <= MOST_RUNS
    return Rebinning(tuple(ordered), length, dtype, real_bins)


def transpose_of(params: Rebinning, length: int) -> Rebinning | None:
    """Back onto lines of `length` sources, or None if a source is used twice."""
    spans = sorted((run.sources.start, run.sources.stop) for run in params.runs)
    is_shared = any(stop > start for (_, stop), (start, _) in itertools.pairwise(spans))
    real_bins = tuple(
        run.source + (place - run.target) * run.step
        for run in params.runs
        for place in params.real_bins
        if 0 <= place - run.target < run.size
    )
    if is_shared or len(real_bins) > 2 or any(run.step == 0 for run in params.runs):
        return None
    runs = (
        run._replace(target=run.sources.start, source=run.target + (run.size - 1 if run.step < 0 else 0))
        for run in params.runs
    )
    return rebinning(runs, length, params.dtype, real_bins)


def half_spectrum(runs: Iterable[Run], samples: int, dtype: DType) -> Rebinning:
    """The input of an inverse real transform. cuFFT needs its zero and Nyquist bins to be truly real."""
    return rebinning(runs, samples // 2 + 1, dtype, (0,) if samples % 2 else (0, samples // 2))
