"""`whitecap fm`."""

from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from ..io._radio.address import names_a_radio
from . import _source_options as options
from ._device import DeviceChoice, DeviceOption
from ._rate_option import parse_frequency, parse_rate

_RADIO = "For a radio"


def fm(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE", help="An IQ recording, rtl_tcp://HOST:PORT, or soapy:driver=NAME,KEY=VALUE."
        ),
    ],
    target: Annotated[Path, typer.Argument(metavar="OUT", readable=False, help="A WAV file to write.")],
    frequency: Annotated[
        float | None,
        typer.Option(parser=parse_frequency, metavar="HZ", help="The station's frequency, such as 98.1M."),
    ] = None,
    offset: Annotated[
        float | None,
        typer.Option(
            parser=parse_frequency, metavar="HZ", help="The station less the centre, such as -250k."
        ),
    ] = None,
    deemphasis: Annotated[
        float,
        typer.Option(
            metavar="US",
            min=0,
            max=1000,
            help="Microseconds: 75 in the Americas and South Korea, 50 elsewhere, 0 for none.",
        ),
    ] = 75,
    mono: Annotated[bool, typer.Option("--mono", help="Write one channel, which has less noise.")] = False,
    duration: Annotated[
        float | None,
        typer.Option(
            parser=options.parse_positive,
            metavar="SECONDS",
            help="Stop after this long. Otherwise, at the recording's end or at Ctrl-C.",
        ),
    ] = None,
    audio_rate: Annotated[
        Fraction | None,
        typer.Option(parser=parse_rate, metavar="HZ", help="The output's sample rate; by default, 48k."),
    ] = None,
    gain: Annotated[
        float | None,
        typer.Option(metavar="DB", help="The tuner's gain; by default, automatic.", rich_help_panel=_RADIO),
    ] = None,
    ppm: Annotated[
        float | None, typer.Option("--ppm", help="The correction for its crystal.", rich_help_panel=_RADIO)
    ] = None,
    antenna: Annotated[
        str | None, typer.Option(metavar="NAME", help="A SoapySDR antenna.", rich_help_panel=_RADIO)
    ] = None,
    channel: options.ChannelOption = None,
    datatype: options.DatatypeOption = None,
    sample_rate: options.SampleRateOption = None,
    center: options.CenterOption = None,
    choice: DeviceOption = DeviceChoice.AUTO,
) -> None:
    """Turn an FM broadcast, recorded or live, into sound."""
    from ._fm_listening import Sound, listen
    from ._fm_sources import Station, from_radio, from_recording

    station, sound = Station(frequency, offset), Sound(audio_rate, deemphasis, not mono, duration)
    for_radios = {"gain": gain, "ppm": ppm, "antenna": antenna}
    if names_a_radio(source) or "://" in source:
        _refuse({"channel": channel, "datatype": datatype}, "a recording")
        settings = {name: value for name, value in for_radios.items() if value is not None}
        feed = from_radio(source, station, sample_rate, center, settings)
    else:
        _refuse(for_radios, "a radio")
        recording = options.Source(Path(source), datatype, sample_rate, center)
        feed = from_recording(recording, station, channel, target)
    listen(feed, target, sound, choice)


def _refuse(given: Mapping[str, object], owner: str) -> None:
    for name, value in given.items():
        if value is not None:
            raise typer.BadParameter(f"--{name} applies only to {owner}")
