"""`whitecap resample`."""

from fractions import Fraction
from typing import Annotated

import typer

from . import _source_options as options
from ._device import DeviceChoice, DeviceOption
from ._rate_option import parse_rate


def resample(
    source: options.InArgument,
    target: options.OutArgument,
    rate: Annotated[
        Fraction,
        typer.Option(parser=parse_rate, metavar="HZ", help="The new sample rate: 44100, 44.1k, 2.4M, 2.4e6."),
    ],
    out_datatype: options.OutDatatypeOption = None,
    datatype: options.DatatypeOption = None,
    sample_rate: options.SampleRateOption = None,
    center: options.CenterOption = None,
    choice: DeviceOption = DeviceChoice.AUTO,
) -> None:
    """Change a recording's sample rate, keeping its metadata."""
    from ._conversion import convert_file

    recording = options.Source(source, datatype, sample_rate, center)
    print(convert_file(recording, target, out_datatype, rate, choice))
