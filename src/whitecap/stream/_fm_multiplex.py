"""Sound from the multiplex of an FM broadcast.

The difference is mixed down by a free oscillator at the nominal 38 kHz. What is left of the true subcarrier
turns a few times a second at most, and the pilot tells its angle, so it is undone at a low rate. There is no
loop to lock and no decision to remember: any stretch of sound follows from a stretch of the multiplex alone.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array
from .._core.integers import ceil_div
from .._core.mixing import Mixing
from .._core.polyphase import Polyphase
from .._ops.mix import mix_decimate
from .._ops.retime import Times, retime
from .._ops.stereo_matrix import Pilot, stereo_matrix
from ._fm_design import PILOT, Design

# Amplitudes are parts of full deviation. Stations send a pilot of 8 to 10%.
_PILOT = Pilot(spacing=128, absent=0.03, full=0.05)
_COMPLEX = np.dtype(np.complex64)


class _Band(NamedTuple):
    """Brings a part of the multiplex to baseband, with one output for every `down` samples."""

    turns: tuple[int, int]
    taps: NDArray[Any]
    down: int

    def outputs(self, multiplex: Array, origin: int, first: int, count: int) -> Array:
        length = len(self.taps)
        window = Polyphase(1, self.down, first * self.down + length // 2 - origin, count, length, 0, _COMPLEX)
        return mix_decimate(multiplex, self.taps, Mixing(*self.turns, origin, _COMPLEX, False, window))


class MultiplexDecoder:
    """Work is done in whole stretches, each from one value of the pilot to the next."""

    def __init__(self, design: Design, channel_rate: Fraction, audio_rate: Fraction, stereo: bool) -> None:
        down, turns = design.baseband_down, PILOT / channel_rate
        self.channels = 2 if stereo else 1
        self._stretch = down * _PILOT.spacing  # in samples of the multiplex
        self._total = _Band((0, 1), design.total_taps, down)
        self._difference = _Band((2 * turns).as_integer_ratio(), design.difference_taps, down)
        self._pilot = _Band(turns.as_integer_ratio(), design.pilot_taps, self._stretch)
        self._margin = len(design.pilot_taps if stereo else design.total_taps) // 2
        self._table, self._depth, self._lead = design.audio_table, design.audio_depth, design.audio_lead
        self._samples, self._frames = (channel_rate / down / audio_rate).as_integer_ratio()  # in equal times

    def frames_within(self, samples: int) -> int:
        """How many frames of sound need no more than this many samples of the multiplex."""
        baseband = (samples - 1 - self._margin) // self._stretch * _PILOT.spacing
        return max(0, ceil_div((baseband + self._lead - self._depth + 1) * self._frames, self._samples))

    def oldest_sample(self, frame: int) -> int:
        """Of the multiplex, that this frame and later ones need."""
        return max(0, self._window_start(frame) // _PILOT.spacing * self._stretch - self._margin)

    def sound(self, multiplex: Array, origin: int, first: int, stop: int) -> Array:
        """Frames `first` up to `stop`, from the samples at `origin` and after, with zeros around them."""
        begin = self._window_start(first) // _PILOT.spacing
        end = ceil_div(self._window_start(stop - 1) + self._depth, _PILOT.spacing)
        # With no spare samples, calls come in few shapes, and their plans are found again.
        multiplex = multiplex[: end * self._stretch + self._margin + 1 - origin]
        start, count = begin * _PILOT.spacing, (end - begin) * _PILOT.spacing
        total = self._total.outputs(multiplex, origin, start, count)
        if self.channels == 1:
            baseband = total.real[None]
        else:
            difference = self._difference.outputs(multiplex, origin, start, count)
            pilot = self._pilot.outputs(multiplex, origin, begin, end - begin + 1)
            baseband = stereo_matrix(total, difference, pilot, _PILOT)
        time = (first * self._samples - (start + self._lead) * self._frames) / self._frames
        return retime(
            baseband, self._table, Times(time, self._samples / self._frames, stop - first, self._depth)
        )

    def _window_start(self, frame: int) -> int:
        """The first baseband sample under a frame."""
        return frame * self._samples // self._frames - self._lead
