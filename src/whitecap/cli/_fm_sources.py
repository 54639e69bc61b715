"""Find a station in a recording, or tune a radio to it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import typer

from ..io._radio.radio import Radio, open_radio
from ..io._rates import figure
from ._messages import CommandError, report
from ._source_options import Source, chosen_channels, is_retuned

_RADIO_RATE = 2_400_000
# Tuning beside the station keeps it clear of the spike that most receivers have at their centre.
_BESIDE, _HALF_A_CHANNEL = 250_000, 200_000
_RADIO_BLOCK_SECONDS = 0.05  # what Ctrl-C can cut off
_FILE_BLOCK_SAMPLES = 2**21
_LOWEST_STATION = 10_000


class Station(NamedTuple):
    frequency: float | None
    offset: float | None

    def offset_from(self, centre: float | None, sample_rate: float) -> float:
        offset = self.offset or 0.0
        if self.frequency is not None:
            if centre is None:
                raise CommandError("the centre frequency is unknown; give --center, or --offset instead")
            offset = self.frequency - centre
        if abs(offset) > sample_rate / 2:
            low, high = (figure((centre or 0) + side * sample_rate / 2) for side in (-1, 1))
            raise CommandError(
                f"the station at {figure((centre or 0) + offset)} Hz is outside the band, {low} to {high} Hz"
            )
        return offset


class Feed(NamedTuple):
    blocks: Callable[[str], Iterator[Any]]  # of raw IQ, on the named device
    sample_rate: float
    offset: float
    length: int | None
    radio: Radio | None


@contextmanager
def from_recording(source: Source, station: Station, channel: int | None, target: Path) -> Iterator[Feed]:
    if None not in station:
        raise typer.BadParameter("give --frequency or --offset, not both")
    with source.open() as recording:
        assert recording.sample_rate is not None
        if target.exists() and target.samefile(recording._data_path):
            raise CommandError(f"{target}: the sound would replace the recording; name another file")
        if not recording.datatype.startswith("c"):
            advice = f"; if its channels are I and Q, give --datatype c{recording.datatype[1:]}"
            raise CommandError(
                f"{source.path}: FM needs IQ, but this is real{advice * (recording.channels == 2)}"
            )
        (index,) = chosen_channels(source, recording, channel, most=1)
        if is_retuned(source, recording):
            report("warning", f"{source.path}: the centre frequency changes, but the first offset is kept")

        def blocks(device: str) -> Iterator[Any]:
            n = max(1, _FILE_BLOCK_SAMPLES // recording.channels)
            whole = recording.blocks(n, device=device, raw=True)
            return whole if recording.channels == 1 else (block[index] for block in whole)

        offset = station.offset_from(recording.center_frequency, recording.sample_rate)
        yield Feed(blocks, recording.sample_rate, offset, len(recording), None)


@contextmanager
def from_radio(
    url: str, station: Station, sample_rate: Fraction | None, centre: float | None, settings: dict[str, Any]
) -> Iterator[Feed]:
    rate = float(sample_rate or _RADIO_RATE)
    frequency, centre = _tuning(station, centre, rate)
    station = Station(frequency, None)
    station.offset_from(centre, rate)
    try:
        radio = open_radio(url, rate, centre, **settings)
    except (ValueError, OSError, ImportError) as error:
        raise CommandError(str(error)) from error

    def blocks(device: str) -> Iterator[Any]:
        return radio.blocks(round(rate * _RADIO_BLOCK_SECONDS), device=device, raw=True)

    with radio:
        offset = station.offset_from(radio.center_frequency, radio.sample_rate)
        yield Feed(blocks, radio.sample_rate, offset, None, radio)


def _tuning(station: Station, centre: float | None, rate: float) -> tuple[float, float]:
    """The station's frequency and the radio's."""
    frequency, offset = station
    if frequency is None:
        if centre is None:
            raise CommandError("a radio needs the station's frequency, as in --frequency 98.1M")
        return centre + (offset or 0), centre
    if frequency < _LOWEST_STATION:
        raise CommandError(f"--frequency is in Hz, so write {frequency:g}M for megahertz")
    if centre is None:
        beside = min(_BESIDE, max(0, rate / 2 - _HALF_A_CHANNEL))
        return frequency, frequency - (beside if offset is None else offset)
    if offset is not None:
        raise typer.BadParameter("give at most two of --frequency, --offset and --center")
    return frequency, centre
