"""What each kind of radio is asked for, and what it must offer."""

from typing import Any, NamedTuple, Protocol

from numpy.typing import NDArray


class Settings(NamedTuple):
    sample_rate: float
    center_frequency: float
    gain: float | None  # in decibels; None is automatic
    ppm: float
    antenna: str | None
    timeout: float


class Arrival(NamedTuple):
    samples: int
    lost: int | None = 0  # samples missing just before these; None if some are, but not how many


class Link(Protocol):
    """A radio that is tuned and streaming. One thread reads it and closes it."""

    name: str
    sample_rate: float
    center_frequency: float
    dtype: str
    sample_shape: tuple[int, ...]

    def read(self, into: NDArray[Any]) -> Arrival:
        """Fill the start of a contiguous array, or return within a fraction of a second with nothing."""

    def close(self) -> None: ...
