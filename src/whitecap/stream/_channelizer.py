"""A streaming filter bank."""

from fractions import Fraction
from typing import Any

from .._core.arrays import Array
from .._core.integers import round_up
from ..signal._channels import channels_of
from ..signal._resampling_filter import checked_rate
from ._block import Block, Step
from ._history import latest, recalled
from ._taps import centre_of_energy, kept_taps


class Channelizer(Block[Array | None]):
    """Splits a signal that arrives in chunks of any length into evenly spaced channels.

    Time is the last axis of chunks and of outputs, which are shaped `(..., n_chans, m)` and join up to
    `signal.channelize_poly(x, taps, n_chans)` of the whole signal. `flush()` returns none: as there, samples
    after the last whole group are not used.

    Parameters
    ----------
    taps, n_chans
        As `h` and `n_chans` of `signal.channelize_poly`.
    """

    def __init__(self, taps: Any, n_chans: int) -> None:
        self._taps, self._width = kept_taps(taps, "taps"), checked_rate(n_chans, "n_chans")
        self._rate = Fraction(1, self._width)

    @property
    def delay(self) -> float:
        """The taps' delay in outputs, less the part of one by which an output waits for its group's end."""
        return (centre_of_energy(self._taps) - (self._width - 1)) / self._width

    def _advance(self, state: Array | None, chunk: Array, step: Step) -> tuple[Array, Array | None]:
        history, width = recalled(state, chunk), self._width
        out = channels_of(chunk, self._taps, width, history, step.consumed % width)
        older, waiting = (
            round_up(self._taps.shape[0], width) - width,
            (step.consumed + chunk.shape[-1]) % width,
        )
        return out, latest(history, chunk, older + waiting, step.axis)
