"""Stream a recording into a new one, of another container, datatype or rate."""

from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from .._ops.widen import widen
from ..io._choose_target import choose_target
from ..io._containers import read_recording
from ..io._rates import plain_number, rate_text, rescale_position
from ..io._sigmf import recorded_checksum, verify_checksum
from ..io._stored_samples import StoredRecording, StoredSamples
from ..io._target import Signal
from ..io._writing import Sink, all_or_nothing
from ._device import Device, DeviceChoice, open_device
from ._messages import CommandError, progress
from ._source_options import Source, unknown_rate

_BLOCK_COMPONENTS = 2**20  # in a block of input, and in the block of output that it makes


def convert_file(
    source: Source,
    path: Path,
    datatype: str | None,
    rate: Fraction | None = None,
    choice: DeviceChoice = DeviceChoice.CPU,
) -> str:
    """Returns one line that says what was done. Without a `rate`, the recording keeps its own."""
    recording, device = read_recording(*source), open_device(choice)
    samples, old_rate = recording.samples, recording.sample_rate
    if rate and old_rate is None:
        raise unknown_rate(source.path)
    ratio = rate / old_rate if rate and old_rate else Fraction(1)
    centre, start_time = recording.center_frequency, recording.start_time
    signal = Signal(samples.format, samples.channels, rate or old_rate, centre, start_time)
    target = choose_target(path, signal, datatype, rescale_position(samples.frames, ratio), recording)
    # The files are opened first, so that a bad OUT fails before any long work.
    with all_or_nothing(target) as sink:
        resampler = _resampler(old_rate, rate) if rate and old_rate and ratio != 1 else None
        if recorded_checksum(recording):  # damaged data must not get a fresh one
            check_with_progress(recording)
        origin = _copy(samples, sink) if resampler is None else _resample(recording, sink, resampler, device)
    made = f"{sink.frames:,} frames of {target.signal.format.datatype} at {rate_text(signal.sample_rate)}"
    return f"Wrote {target.paths[0]}: {made}, {origin}"


def check_with_progress(recording: StoredRecording) -> None:
    with progress("Checking", recording.samples.dataset.size) as advance:
        verify_checksum(recording, advance)


def _copy(samples: StoredSamples, sink: Sink) -> str:
    with progress("Converting", samples.frames) as advance:
        for stored in samples.pieces(most=_block_frames(samples, Fraction(1))):
            sink.write(stored, samples.format)
            advance(len(stored))
    is_same = sink.target.signal.format.datatype == samples.format.datatype
    return "copied unchanged" if is_same else f"from {samples.format.datatype}"


def _resample(recording: StoredRecording, sink: Sink, resampler: Any, device: Device) -> str:
    samples, old_rate, new_rate = recording.samples, recording.sample_rate, sink.target.signal.sample_rate
    assert old_rate is not None
    assert new_rate is not None
    widening = samples.format.widening._replace(dtype=np.dtype(np.float64))
    with progress("Resampling", samples.frames) as advance:
        for stored in samples.pieces(most=_block_frames(samples, new_rate / old_rate)):
            _write(sink, resampler(widen(device.upload(stored), widening)), device)
            advance(len(stored))
        _write(sink, resampler.flush(), device)
    return f"from {samples.frames:,} at {rate_text(old_rate)}, on the {device.name}"


def _block_frames(samples: StoredSamples, ratio: Fraction) -> int:
    most = _BLOCK_COMPONENTS // samples.columns
    return max(1, min(most, most // ratio))


def _resampler(old_rate: Fraction, new_rate: Fraction) -> Any:
    from ..stream import Resampler

    ratio = new_rate / old_rate
    try:
        return Resampler(ratio.numerator, ratio.denominator, axis=0)
    except ValueError as error:
        raise CommandError(
            f"the ratio of {plain_number(new_rate)} Hz to {plain_number(old_rate)} Hz is "
            f"{ratio.numerator}/{ratio.denominator} in lowest terms, which needs too long a "
            "filter; choose a rate with a simpler ratio"
        ) from error


def _write(sink: Sink, values: Any, device: Device) -> None:
    if values.size:  # rounded where it lies, so that it comes back from a GPU narrow
        stored, clipped = sink.target.signal.format.quantise(values)
        sink.clipped += clipped
        sink.write(device.download(stored))
