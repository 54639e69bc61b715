"""The rates and filters of a broadcast FM receiver. Frequencies are in hertz.

The channel is the station alone, at a whole fraction of the input's rate. Its instantaneous frequency is the
multiplex: the sum of left and right, a pilot tone, and their difference on twice the pilot's frequency. The
sum and the difference are each brought to baseband, at a whole fraction of the channel's rate.
"""

import functools
import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.integers import round_up
from .._core.memo import frozen
from .._ops.retime import DEPTH_UNIT
from ..signal._resampling_filter import kaiser_low_pass

DEVIATION, PILOT = 75_000, 19_000

# A narrower channel distorts loud stereo, and a wider one lets in more of a station 200 kHz away.
_CHANNEL_PASS, _CHANNEL_STOP, _CHANNEL_DECIBELS = 110_000, 165_000, 70
_AUDIO_PASS, _AUDIO_STOP, _AUDIO_DECIBELS = 15_000, 18_800, 80
_LEAST_BASEBAND_RATE = 48_000
_PILOT_SECONDS = 0.03  # over which it is averaged: about 60 Hz of noise, and half of this as latency
_TIME_CONSTANTS = 10  # of de-emphasis, after which its response is cut off
_PHASES = 128  # of the audio filter's table, between which a straight line is good to 90 dB


class Design(NamedTuple):
    channel_down: int
    channel_taps: NDArray[np.float64] | None
    baseband_down: int
    # These three also turn radians a sample into parts of full deviation.
    total_taps: NDArray[np.float32]
    difference_taps: NDArray[np.float32]
    pilot_taps: NDArray[np.float32]
    audio_table: NDArray[np.float32]
    audio_depth: int
    audio_lead: int  # samples before an output's time that the table covers


@functools.lru_cache(maxsize=16)
def design(sample_rate: Fraction, audio_rate: Fraction, deemphasis: float) -> Design:
    channel_down = max(1, sample_rate // (_CHANNEL_PASS + _CHANNEL_STOP))
    channel_taps = None
    if sample_rate > 2 * _CHANNEL_STOP:
        channel_taps = _low_pass(_CHANNEL_PASS, _CHANNEL_STOP, _CHANNEL_DECIBELS, float(sample_rate))
    channel_rate = float(sample_rate / channel_down)

    baseband_down = int(channel_rate // _LEAST_BASEBAND_RATE)
    baseband_rate = channel_rate / baseband_down
    # Nothing may fold onto what the audio filter passes.
    taps = _low_pass(_AUDIO_PASS, baseband_rate - _AUDIO_STOP, _AUDIO_DECIBELS, channel_rate)
    window = np.blackman(2 * round(_PILOT_SECONDS / 2 * channel_rate) + 1)

    def scaled(taps: NDArray[np.float64], carrier: int) -> NDArray[np.float32]:
        """Mixing halves a carrier. A phase step averages over a sample, which weakens it by a sinc."""
        gain = 2 / np.sinc(carrier / channel_rate) if carrier else 1
        return frozen((taps * gain * channel_rate / (2 * np.pi * DEVIATION * taps.sum())).astype(np.float32))

    bands = scaled(taps, 0), scaled(taps, 2 * PILOT), scaled(window, PILOT)
    audio = _audio_table(channel_rate, baseband_rate, float(audio_rate), deemphasis)
    return Design(channel_down, channel_taps, baseband_down, *bands, *audio)


def _audio_table(
    channel_rate: float, baseband_rate: float, audio_rate: float, deemphasis: float
) -> tuple[NDArray[np.float32], int, int]:
    """One response, sampled finely: a low-pass, the analogue de-emphasis, and a phase step's inverse."""
    passed = min(_AUDIO_PASS, audio_rate * 15 / 32)
    stopped, fine_rate = min(_AUDIO_STOP, audio_rate - passed), baseband_rate * _PHASES
    low_pass = _low_pass(passed, stopped, _AUDIO_DECIBELS, fine_rate)
    half = len(low_pass) // 2
    ahead = half // _PHASES + 2
    depth = round_up(2 * ahead + math.ceil(_TIME_CONSTANTS * deemphasis * baseband_rate), DEPTH_UNIT)
    centred = np.concatenate([np.zeros(ahead * _PHASES - half), low_pass * _PHASES])
    f = np.fft.rfftfreq(depth * _PHASES, 1 / fine_rate)
    # A step also lies half a sample after its index.
    step = np.sinc(np.minimum(f, stopped) / channel_rate) * np.exp(1j * np.pi * f / channel_rate)
    spectrum = np.fft.rfft(centred, depth * _PHASES) / (step * (1 + 2j * np.pi * f * deemphasis))
    response = np.append(np.fft.irfft(spectrum), 0)
    table = response[np.arange(_PHASES + 1)[:, None] + _PHASES * np.arange(depth)[::-1]]
    return frozen(table.astype(np.float32).reshape(-1)), depth, depth - ahead - 1


def _low_pass(passed: float, stopped: float, decibels: float, rate: float) -> NDArray[np.float64]:
    """An odd number of taps, by Kaiser's formulas."""
    half = math.ceil((decibels - 7.95) / (2.285 * 2 * math.pi * (stopped - passed) / rate) / 2)
    return kaiser_low_pass(half, rate / (passed + stopped), 0.1102 * (decibels - 8.7))
