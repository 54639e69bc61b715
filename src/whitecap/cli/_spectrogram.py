"""`whitecap spectrogram`."""

from pathlib import Path
from typing import Annotated

import typer

from .._core.extras import imported
from . import _source_options as options
from ._device import DeviceChoice, DeviceOption
from ._messages import CommandError


def spectrogram(
    source: options.InArgument,
    target: Annotated[
        Path, typer.Argument(metavar="OUT", readable=False, help="A .png, .jpg, .pdf or .svg file to write.")
    ],
    fft_size: Annotated[
        int,
        typer.Option(
            min=8, max=2**20, metavar="N", help="Samples in a segment. More resolve frequency, fewer time."
        ),
    ] = 1024,
    peak: Annotated[
        bool,
        typer.Option("--peak", help="Show each pixel's highest power, not its mean, to find short bursts."),
    ] = False,
    depth: Annotated[
        float | None,
        typer.Option(
            "--range",
            parser=options.parse_positive,
            metavar="DB",
            help="How far below the strongest pixel the colours reach. By default, to the noise.",
        ),
    ] = None,
    channel: options.ChannelOption = None,
    datatype: options.DatatypeOption = None,
    sample_rate: options.SampleRateOption = None,
    center: options.CenterOption = None,
    choice: DeviceOption = DeviceChoice.AUTO,
) -> None:
    """Draw a recording's power against time and frequency."""
    try:
        imported("matplotlib", "spectrogram", "plot")
    except ImportError as error:
        raise CommandError(str(error)) from error
    from ._spectrogram_file import Style, draw_file

    recording = options.Source(source, datatype, sample_rate, center)
    print(draw_file(recording, channel, target, Style(fft_size, peak, depth), choice))
