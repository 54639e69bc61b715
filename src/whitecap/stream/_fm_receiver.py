"""A receiver for FM broadcasts."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .._core.arrays import Array
from .._interop import library_of
from .._interop.host import refuse_gradient
from ..signal._numbers import exact_number
from ._block import Block, Progress, Step
from ._fm_demod import FMDemod
from ._fm_design import DEVIATION, design
from ._fm_multiplex import MultiplexDecoder
from ._history import recalled
from ._mixer import Mixer
from ._raw_iq import PAIRING, check_same_format, holds_integers

_SAMPLE_RATES, _AUDIO_RATES = (2 * DEVIATION, 10**9), (4000, 768_000)
_LONGEST_DEEMPHASIS = Fraction(1e-3)
_BATCH_SECONDS = 0.004  # less input than this waits for more, since a pass has a fixed cost
_SINGLE = np.dtype(np.float32)


class _State(NamedTuple):
    multiplex: Array  # what later frames still need of it
    origin: int = 0  # samples of it before those
    produced: int = 0
    batch: Array | None = None
    tuning: Progress | None = None
    demodulation: Progress | None = None


class FMReceiver(Block[_State]):
    """Turns IQ samples into the sound of one FM broadcast station.

    Chunks are 1-D and complex, or raw IQ: integers of shape (n, 2). Outputs are float32, of shape (2, m) for
    left and right, or (1, m) if not `stereo`. Output m lies at the time `m / audio_rate`, and full deviation,
    75 kHz, gives 1. While the station sends no pilot tone, both channels hold the mono sound.

    Parameters
    ----------
    sample_rate : float
        Of the input, in hertz, from 150 kHz up. It need not be whole, nor related to `audio_rate`.
    offset : float
        The station's frequency less the centre frequency, in hertz.
    audio_rate : float
        From 4 to 768 kHz. From 32 kHz up, the sound reaches to 15 kHz.
    deemphasis : float or None
        The time constant in seconds: 75e-6 in the Americas and South Korea, 50e-6 elsewhere.
    stereo : bool
        If false, the result is one channel, the mean of left and right.
    """

    def __init__(
        self,
        sample_rate: Any,
        offset: Any = 0.0,
        *,
        audio_rate: Any = 48000,
        deemphasis: float | None = 75e-6,
        stereo: bool = True,
    ) -> None:
        rate = _within(sample_rate, "sample_rate", *_SAMPLE_RATES, "Hz")
        offset = _within(offset, "offset", -rate / 2, rate / 2, "Hz, the band that this sample rate covers")
        audio_rate = _within(audio_rate, "audio_rate", *_AUDIO_RATES, "Hz")
        deemphasis = 0 if deemphasis is None else deemphasis
        seconds = _within(deemphasis, "deemphasis", 0, _LONGEST_DEEMPHASIS, "seconds, such as 75e-6 or 50e-6")
        plan = design(rate, audio_rate, float(seconds))
        self._tuner = Mixer(offset, rate, down=plan.channel_down, taps=plan.channel_taps, raw=True)
        self._demodulator = FMDemod()
        self._decoder = MultiplexDecoder(plan, rate / plan.channel_down, audio_rate, bool(stereo))
        self._rate, self._least_batch = audio_rate / rate, int(rate * _BATCH_SECONDS)

    @property
    def delay(self) -> float:
        """Zero, as outputs wait for the samples after them: about 20 ms of them, which `flush()` returns."""
        return 0.0

    def _time_axis(self, first: Array) -> int:
        shape, is_raw = tuple(first.shape), holds_integers(first)
        if is_raw and shape[1:] != (2,):
            raise ValueError(f"raw IQ must have shape (n, 2), not {shape}; {PAIRING}")
        if not is_raw and len(shape) != 1:
            raise ValueError(
                f"chunks must be 1-D and complex, or integers of shape (n, 2), not of shape {shape}"
            )
        return 0

    def _promoted(self, chunk: Array, progress: Progress) -> Array:
        check_same_format(chunk, progress)
        _check_iq(chunk)
        return super()._promoted(chunk, progress)

    def _advance(self, state: _State | None, chunk: Array, step: Step) -> tuple[Array, _State]:
        _check_iq(chunk)
        library, decoder = library_of(chunk), self._decoder
        consumed = step.consumed + chunk.shape[0]
        if state is None:
            state = _State(library.adopt(np.empty(0, _SINGLE), chunk))
        if state.batch is not None:
            chunk = library.xp.concat([recalled(state.batch, chunk), chunk])
        if chunk.shape[0] < self._least_batch and not step.final:
            batch = library.copy(chunk) if state.batch is None else chunk
            return self._no_sound(state), state._replace(batch=batch)

        channel, tuning = self._tuner._step(state.tuning, chunk, step.final)
        steps, demodulation = self._demodulator._step(state.demodulation, channel, step.final)
        multiplex = library.xp.concat([state.multiplex, library.astype(steps, _SINGLE)])
        del channel, steps
        known = state.origin + multiplex.shape[0]
        produced = math.ceil(consumed * self._rate) if step.final else decoder.frames_within(known)
        if produced > state.produced:
            sound = decoder.sound(multiplex, state.origin, state.produced, produced)
        else:
            sound = self._no_sound(state)
        origin = decoder.oldest_sample(produced)
        kept = library.copy(multiplex[origin - state.origin :])
        return sound, _State(kept, origin, produced, None, tuning, demodulation)

    def _no_sound(self, state: _State) -> Array:
        return state.multiplex[:0].reshape(self._decoder.channels, 0)


def _within(value: Any, name: str, least: Fraction | int, most: Fraction | int, unit: str) -> Fraction:
    number = exact_number(value, name)
    if not least <= number <= most:
        raise ValueError(
            f"{name} must be from {float(least):,.10g} to {float(most):,.10g} {unit}, not {value}"
        )
    return number


def _check_iq(chunk: Array) -> None:
    dtype = library_of(chunk).dtype(refuse_gradient(chunk, "a chunk through FMReceiver"))
    if dtype.kind in "bf" and chunk.shape[0]:
        raise TypeError(f"a receiver needs IQ, complex or as pairs of integers, but this chunk is {dtype}")
