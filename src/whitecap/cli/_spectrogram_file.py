"""Stream a recording into a picture of its spectrogram."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..io._atomic import blaming, replacing
from ..io._recording import Recording
from . import _picture
from ._device import Device, DeviceChoice, open_device
from ._messages import CommandError, one_line, progress, report
from ._source_options import Source, chosen_channels, is_retuned
from ._waterfall import Waterfall

_EXTENSIONS = ("png", "jpg", "jpeg", "pdf", "svg")
_MOST_PANELS = 8


class Style(NamedTuple):
    fft_size: int
    peak: bool
    depth: float | None


def draw_file(source: Source, channel: int | None, path: Path, style: Style, choice: DeviceChoice) -> str:
    """Returns one line that says what was done."""
    if (extension := path.suffix.lower()[1:]) not in _EXTENSIONS:
        raise CommandError(f"{path}: end the picture's name in .png, .jpg, .pdf or .svg")
    device = open_device(choice)
    # The file is opened first, so that a bad OUT fails before any long work.
    with source.open() as recording, replacing(path) as (file,):
        channels = chosen_channels(source, recording, channel, _MOST_PANELS)
        rate, is_complex = recording.sample_rate, recording.datatype.startswith("c")
        assert rate is not None
        rows = _picture.rows_for(len(channels))
        waterfall = Waterfall(len(recording), style.fft_size, _picture.COLUMNS, rows, style.peak)
        centre = _centre(source, recording) if is_complex else 0.0
        with progress("Transforming", len(recording)) as advance:
            blocks = _blocks(recording, channels, waterfall.block_length(recording.channels), device, advance)
            power = waterfall.power(blocks, rate, is_complex, device)
        if not np.isfinite(power).all():
            report("warning", f"{source.path}: blank parts hold NaN or huge values; is the datatype right?")
        lowest, highest = ((centre or 0) + edge * rate for edge in waterfall.band(is_complex))
        scales = _picture.Scales(waterfall.span / rate, lowest, highest, centre is None)
        names = [f"Channel {index}" if recording.channels > 1 else "" for index in channels]
        figure = _picture.draw(power, scales, one_line(source.path.name), names, style.peak, style.depth)
        with blaming(path):
            _picture.save(figure, file, extension)
    return f"Wrote {path}: {len(recording):,} samples, {len(recording) / rate:,.6g} s, on the {device.name}"


def _centre(source: Source, recording: Recording) -> float | None:
    if not is_retuned(source, recording):
        return recording.center_frequency
    report("warning", f"{source.path}: the centre frequency changes, so the picture shows offsets from it")
    return None


def _blocks(recording: Recording, channels: range, n: int, device: Device, advance: Any) -> Iterator[Any]:
    for block in recording.blocks(n, device=device.argument):
        yield block[None] if block.ndim == 1 else block[channels.start : channels.stop]
        advance(block.shape[-1])
