"""How lines are cut into segments for a transform. kernels/segments.cuh is the CUDA twin."""

import enum
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import DType, Shape


class Trend(enum.IntEnum):
    """What a least-squares fit takes off each segment."""

    NONE = 0
    LEVEL = 1
    SLOPE = 2  # and the level


class Output(enum.Enum):
    """What becomes of the spectra X of a line's segments."""

    SPECTRA = enum.auto()
    MAGNITUDES = enum.auto()
    POWERS = enum.auto()
    MEAN_POWER = enum.auto()
    MEAN_CROSS = enum.auto()  # of conj(X) * Y, with the spectra Y of a second signal

    @property
    def is_mean(self) -> bool:
        return self in (Output.MEAN_POWER, Output.MEAN_CROSS)

    @property
    def is_squared(self) -> bool:
        return self not in (Output.SPECTRA, Output.MAGNITUDES)


class Segments(NamedTuple):
    """`total` segments of `length` samples, `hop` apart, along the last axis; each is padded to `size`.

    Samples outside a line are zero. One-sided powers include their negative frequencies' share.
    """

    length: int
    hop: int
    total: int
    size: int
    one_sided: bool
    trend: Trend
    output: Output
    scale: float  # of the output
    real: DType
    origin: int = 0  # where the first segment starts

    @property
    def bins(self) -> int:
        return self.size // 2 + 1 if self.one_sided else self.size

    @property
    def doubled_below(self) -> int:
        """The bins from 1 up to this one have a twin at the negative frequency."""
        return (self.size + 1) // 2 if self.one_sided else 0

    @property
    def dtype(self) -> DType:
        return complex_dtype(self.real) if self.output in (Output.SPECTRA, Output.MEAN_CROSS) else self.real

    def result_shape(self, shape: Shape) -> Shape:
        return (*shape[:-1], *(() if self.output.is_mean else (self.total,)), self.bins)

    def window(self, first: int, stop: int) -> tuple[int, int]:
        """The range of samples under the segments from `first` up to `stop`."""
        return self.origin + first * self.hop, self.origin + (stop - 1) * self.hop + self.length

    @property
    def term_scale(self) -> float:
        """The factor on each segment's contribution."""
        return self.scale / self.total if self.output.is_mean else self.scale

    @property
    def trend_weights(self) -> tuple[float, float]:
        """The level and the slope are these multiples of `sum(x[n])` and of `sum((n - middle) * x[n])`."""
        return 1 / self.length, 12 / (self.length**3 - self.length) if self.length > 1 else 0.0


class Batch(NamedTuple):
    """Some segments of one line, or every segment of some lines."""

    first_line: int
    line_count: int
    first_segment: int
    segment_count: int

    @property
    def lines(self) -> slice:
        return slice(self.first_line, self.first_line + self.line_count)

    @property
    def segments(self) -> slice:
        return slice(self.first_segment, self.first_segment + self.segment_count)


def batches(lines: int, segments: int, most: int) -> Iterator[Batch]:
    """Batches of at most `most` segments, but at least one, that cover the lines in order."""
    most = max(most, 1)
    together = max(most // segments, 1)
    for line in range(0, lines, together):
        for segment in range(0, segments, most):
            yield Batch(line, min(together, lines - line), segment, min(most, segments - segment))


def complex_dtype(real: DType) -> DType:
    return np.promote_types(real, np.complex64)
