"""The arguments and options that name a recording, and say what its file does not."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from ..io._arguments import checked_datatype
from ..io._problems import RecordingError
from ._rate_option import parse_frequency, parse_rate

if TYPE_CHECKING:
    from ..io._recording import Recording

_LARGEST_NUMBER = 1e9


def parse_positive(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) <= _LARGEST_NUMBER:
            return float(text)
    raise typer.BadParameter(f"{text!r} is not a number above 0 and at most {_LARGEST_NUMBER:.0e}")


RECORDING_HELP = "A SigMF, WAV, .sdriq or raw recording."
InArgument = Annotated[Path, typer.Argument(metavar="IN", readable=False, help=RECORDING_HELP)]
OutArgument = Annotated[
    Path,
    typer.Argument(
        metavar="OUT",
        readable=False,
        help="Its extension gives the format: .sigmf-meta, .sigmf, .wav, .sdriq, .cu8, .cf32 and so on.",
    ),
]
DatatypeOption = Annotated[
    str | None,
    typer.Option(
        "--datatype",
        parser=checked_datatype,
        metavar="TYPE",
        help="How the input's samples are stored, if its file does not say: cu8, ci16_le, cf32_le...",
    ),
]
OutDatatypeOption = Annotated[
    str | None,
    typer.Option(
        "--out-datatype",
        parser=checked_datatype,
        metavar="TYPE",
        help="How to store the output's samples. By default, as its extension says or like the input's.",
    ),
]
SampleRateOption = Annotated[
    Fraction | None,
    typer.Option(
        "--sample-rate", parser=parse_rate, metavar="HZ", help="The input's sample rate, such as 2.4M."
    ),
]
CenterOption = Annotated[
    float | None,
    typer.Option(
        "--center-frequency",
        "--center",
        parser=parse_frequency,
        metavar="HZ",
        help="The input's centre frequency, such as 100.3M.",
    ),
]
ChannelOption = Annotated[
    int | None,
    typer.Option("--channel", min=0, metavar="N", help="One of a recording's channels, counted from 0."),
]


class Source(NamedTuple):
    path: Path
    datatype: str | None
    sample_rate: Fraction | None
    center_frequency: float | None

    def open(self) -> "Recording":
        """The recording, whose sample rate is then known."""
        from ..io._recording import open_recording

        rate = None if self.sample_rate is None else float(self.sample_rate)
        recording = open_recording(self.path, self.datatype, rate, center_frequency=self.center_frequency)
        if recording.sample_rate is None:
            raise unknown_rate(self.path)
        return recording


def chosen_channels(source: Source, recording: "Recording", channel: int | None, most: int) -> range:
    """The one that was asked for, or all if they are few enough. Each has samples."""
    if not len(recording):
        raise RecordingError(source.path, "there are no samples")
    if channel is None and recording.channels <= most:
        return range(recording.channels)
    if channel is None or channel >= recording.channels:
        choices = f"--channel 0 to {recording.channels - 1}" if recording.channels > 1 else "only channel 0"
        raise RecordingError(source.path, f"there are {recording.channels:,} channel(s); give {choices}")
    return range(channel, channel + 1)


def is_retuned(source: Source, recording: "Recording") -> bool:
    centres = {capture.fields.get("core:frequency") for capture in recording.captures}
    return source.center_frequency is None and len(centres - {None}) > 1


def unknown_rate(path: Path) -> RecordingError:
    return RecordingError(path, "the sample rate is unknown; give it with --sample-rate")
