"""Stream IQ through the FM receiver into a WAV file that is valid after every block."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..io._wav import WAV_SUFFIXES
from ..io._write_recording import writing_blocks
from ..stream import FMReceiver
from ._device import Device, DeviceChoice, open_device
from ._fm_sources import Feed
from ._messages import CommandError, progress
from ._signals import Stopped

_AUDIO_RATE = 48000


class Sound(NamedTuple):
    rate: Fraction | None
    deemphasis_microseconds: float
    stereo: bool
    seconds: float | None


def listen(opening: AbstractContextManager[Feed], path: Path, sound: Sound, choice: DeviceChoice) -> None:
    if path.suffix.lower() not in WAV_SUFFIXES:
        raise CommandError(f"{path}: the sound is saved as WAV, so end the name in .wav")
    if 0 < sound.deemphasis_microseconds < 1:
        raise CommandError("--deemphasis is in microseconds, such as 75 or 50")
    device, rate = open_device(choice), float(sound.rate or _AUDIO_RATE)
    frames, stopped = 0, None
    with opening as feed:
        receiver, length = _receiver(feed, sound, rate), _length(feed, sound)
        example = np.empty((1 + sound.stereo, 0), np.float32)
        with writing_blocks(path, example, rate, datatype="ri16_le") as write:
            try:
                for audio in _audio(feed, receiver, length, device):
                    write(audio)
                    frames += audio.shape[-1]
            except Stopped as interruption:
                # With no end in sight, Ctrl-C is the way to finish, and the file is complete.
                if length is not None or not frames:
                    raise
                stopped = interruption
    gaps = f", with {len(feed.radio.gaps):,} gap(s)" if feed.radio and feed.radio.gaps else ""
    made = f"{frames / rate:,.2f} s of {'stereo' if sound.stereo else 'mono'} at {rate:,.0f} Hz"
    print(f"Wrote {path}: {made}{gaps}, on the {device.name}", flush=True)
    if stopped:
        raise stopped


def _receiver(feed: Feed, sound: Sound, rate: float) -> FMReceiver:
    deemphasis = sound.deemphasis_microseconds / 1e6
    try:
        return FMReceiver(
            feed.sample_rate, feed.offset, audio_rate=rate, deemphasis=deemphasis, stereo=sound.stereo
        )
    except ValueError as error:
        raise CommandError(str(error)) from error


def _length(feed: Feed, sound: Sound) -> int | None:
    """The samples to take, or None for no limit."""
    if sound.seconds is None:
        return feed.length
    return max(1, round(min(sound.seconds * feed.sample_rate, feed.length or math.inf)))


def _audio(feed: Feed, receiver: FMReceiver, length: int | None, device: Device) -> Iterator[Any]:
    left, failure = length, None
    with progress("Receiving", length) as advance:
        try:
            for block in feed.blocks(device.argument):
                wanted = block[:left]
                yield device.download(receiver(wanted))
                advance(len(wanted))
                if left is not None and not (left := left - len(wanted)):
                    break
        except (ConnectionError, TimeoutError) as error:
            failure = error
    if (tail := receiver.flush()).size:
        yield device.download(tail)
    if failure:
        raise CommandError(str(failure)) from failure
