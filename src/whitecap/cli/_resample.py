"""`whitecap resample`."""

from fractions import Fraction
from pathlib import Path
from typing import Annotated

import typer

from ._device import DeviceChoice, DeviceOption
from ._rate_option import parse_rate


def resample(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="IN",
            readable=False,
            help="A WAV file, or a SigMF recording: either file of the pair, or their base name.",
        ),
    ],
    target: Annotated[
        Path,
        typer.Argument(
            metavar="OUT",
            readable=False,
            help="Where to write. It is replaced only once the result is whole.",
        ),
    ],
    rate: Annotated[
        Fraction,
        typer.Option(parser=parse_rate, metavar="HZ", help="The new sample rate: 44100, 44.1k, 2.4M, 2.4e6."),
    ],
    choice: DeviceOption = DeviceChoice.AUTO,
) -> None:
    """Change a recording's sample rate, keeping its sample format and metadata."""
    from ._resample_file import resample_file

    print(resample_file(source, target, rate, choice))
