"""Stereo FM from cu8 at 2.4 MS/s to 48 kHz, beside the same receiver made of the peer's functions."""

import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.signal

from tests.broadcast import DEVIATION, PILOT, broadcast, quality, quantised
from whitecap import stream

from ..devices import Cpu
from ..row import ELEMENTS
from ..tables import if_it_works, table_line

_RATE, _OFFSET, _CHANNEL_RATE = 2.4e6, 250_000, 240e3
_TARGETS = {"cpu": "100 MS/s", "cuda": "5,000 MS/s"}
_BLOCKS = {"cpu": 2**17, "cuda": 2**22}
_CHECKED_FRAMES = 48_000


def lines(device: Cpu) -> Iterator[str]:
    # With an exact pilot, every tone fits a whole number of times in a second, so seconds join smoothly.
    second = quantised(broadcast(1, _RATE, _OFFSET, ppm=0))
    raw = device.put(np.resize(second, (ELEMENTS[device.name], 2)))
    peer = _Peer(device, raw)
    peer_speed = if_it_works(device.peer_name, lambda: _speed(device, peer.sound, len(raw)))
    peer_speed = f"{peer_speed} {device.peer_name}" if peer_speed else "none"
    for label, size in (("whole", len(raw)), (f"blocks of {_BLOCKS[device.name]:,}", _BLOCKS[device.name])):
        receiver = stream.FMReceiver(_RATE, _OFFSET)

        def sound(receiver: stream.FMReceiver = receiver, size: int = size) -> list[Any]:
            return [*(receiver(raw[at : at + size]) for at in range(0, len(raw), size)), receiver.flush()]

        speed = _speed(device, sound, len(raw))
        yield table_line(
            f"Stereo FM, 2.4 MS/s cu8 to 48 kHz, {label}", speed, peer_speed, _TARGETS[device.name]
        )


def _speed(device: Cpu, sound: Callable[[], list[Any]], samples: int) -> str:
    """It counts only if the sound is good."""
    joined = np.concatenate([device.get(part) for part in sound()], axis=1)
    separation, sinad = quality(joined[:, :_CHECKED_FRAMES])
    if separation < 50 or sinad < 55:
        raise AssertionError(f"the sound has {separation:.0f} dB of separation and {sinad:.0f} dB of SINAD")
    return f"{samples / device.median_ms(sound) / 1e3:,.1f} MS/s"


class _Peer:
    """It takes the signal whole and keeps no state, and its oscillator and filters are made beforehand."""

    def __init__(self, device: Cpu, raw: Any) -> None:
        def taps(count: int, cutoff: float, rate: float) -> np.ndarray:
            return scipy.signal.firwin(count, cutoff, window=("kaiser", 7), fs=rate).astype(np.float32)

        self._raw, self._signal, self._xp = raw, device.peer_module("signal"), _array_module(raw)
        period = np.exp(-2j * np.pi * _OFFSET / _RATE * np.arange(48)).astype(np.complex64)
        self._oscillator = device.put(np.resize(period, len(raw)))
        pilot = taps(401, 1000, _CHANNEL_RATE) * np.exp(
            2j * np.pi * PILOT / _CHANNEL_RATE * np.arange(-200, 201)
        )
        audio = taps(281, 17e3, _CHANNEL_RATE) * np.float32(_CHANNEL_RATE / (2 * np.pi * DEVIATION))
        deemphasis = scipy.signal.tf2sos(*scipy.signal.bilinear([1], [75e-6, 1], 48e3)).astype(np.float32)
        filters = taps(161, 120e3, _RATE), pilot.astype(np.complex64), audio, deemphasis
        self._filters = [device.put(each) for each in filters]

    def sound(self) -> list[Any]:
        xp, signal, (channel_taps, pilot_taps, audio_taps, deemphasis) = self._xp, self._signal, self._filters
        iq = (self._raw.astype(np.float32) - 128).view(np.complex64)[:, 0] * self._oscillator
        channel = signal.upfirdn(channel_taps, iq, 1, 10)
        multiplex = xp.angle(channel[1:] * channel[:-1].conj())
        pilot = signal.oaconvolve(multiplex, pilot_taps, "same")
        subcarrier = xp.sin(2 * xp.angle(pilot)) * (-2 / float(np.sinc(2 * PILOT / _CHANNEL_RATE)))
        total, side = (signal.upfirdn(audio_taps, multiplex * each, 1, 5) for each in (1, subcarrier))
        return [signal.sosfilt(deemphasis, xp.stack([total + side, total - side]))]


def _array_module(x: Any) -> Any:
    return sys.modules[type(x).__module__.partition(".")[0]]
