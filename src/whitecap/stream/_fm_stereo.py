"""Left and right from the multiplex of an FM broadcast.

The difference is mixed down by a free oscillator at the nominal 38 kHz. What is left of the true subcarrier
turns a few times a second at most, and the pilot tells its angle, so it is undone at a low rate. There is no
loop to lock and no decision to remember: every output depends on a bounded stretch of the input alone.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .._core.arrays import Array
from .._interop import library_of
from ._block import Progress
from ._fm_design import PILOT, PILOT_DOWN, Design
from ._mixer import Mixer

# Of full deviation. Stations send 8 to 10%; between these two, the sound fades from mono to stereo.
_NO_PILOT, _FULL_PILOT = 0.03, 0.05


class Decoding(NamedTuple):
    mixers: tuple[Progress | None, ...] = (None, None, None)
    # The sum and the difference that wait for the pilot, and the pilot at the first of them.
    waiting: tuple[Array, Array, Array] | None = None
    ramp: Array | None = None  # from one sample of the pilot to the next; kept to save an upload each call


class StereoDecoder:
    """Gives an array of one or two channels at the baseband's rate."""

    def __init__(self, design: Design, channel_rate: Fraction, stereo: bool) -> None:
        down, taps = design.baseband_down, design.baseband_taps
        self._stereo = stereo
        self._sum = Mixer(0, channel_rate, down=down, taps=taps)
        self._difference = Mixer(2 * PILOT, channel_rate, down=down, taps=taps * design.difference_gain)
        self._pilot = Mixer(PILOT, channel_rate / down, down=PILOT_DOWN, taps=design.pilot_taps)

    def step(self, state: Decoding, multiplex: Array, final: bool) -> tuple[Array, Decoding]:
        library = library_of(multiplex)
        xp = library.xp
        total, total_progress = self._sum._step(state.mixers[0], multiplex, final)
        if not self._stereo:
            return xp.real(total)[None], Decoding((total_progress,))
        difference, difference_progress = self._difference._step(state.mixers[1], multiplex, final)
        pilot, pilot_progress = self._pilot._step(state.mixers[2], total, final)
        total = xp.real(total)
        if state.waiting:
            pairs = zip(state.waiting, (total, difference, pilot), strict=True)
            total, difference, pilot = (xp.concat(pair) for pair in pairs)
        if final:  # the last stretch keeps its pilot to the end
            pilot = xp.concat([pilot, pilot[-1:]])
        ramp = state.ramp
        if ramp is None:
            ramp = library.adopt(np.arange(PILOT_DOWN, dtype=np.float32) / PILOT_DOWN, multiplex)

        stretches = max(0, pilot.shape[0] - 1)
        ready = min(stretches * PILOT_DOWN, total.shape[0])
        side = xp.imag(difference[:ready] * _undoing(pilot, ramp)[:ready])
        channels = xp.stack([total[:ready] + side, total[:ready] - side])
        waiting = library.copy(total[ready:]), library.copy(difference[ready:]), pilot[stretches:]
        return channels, Decoding((total_progress, difference_progress, pilot_progress), waiting, ramp)


def _undoing(pilot: Array, ramp: Array) -> Array:
    """For each sample, what turns the difference onto the imaginary axis, or silences it without a pilot."""
    xp = library_of(pilot).xp
    level = xp.clip(xp.abs(pilot), _NO_PILOT, None)
    share = (xp.clip(level, None, _FULL_PILOT) - _NO_PILOT) / (_FULL_PILOT - _NO_PILOT)
    turn = xp.conj(pilot) / level
    knots = share * turn * turn
    return xp.reshape(
        knots[:-1, None] + (knots[1:] - knots[:-1])[:, None] * ramp, (ramp.shape[0] * knots[1:].shape[0],)
    )
