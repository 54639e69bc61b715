"""Stream a recording through the resampler into a new one."""

from collections.abc import Generator, Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import Any

from ..io._containers import Recording, check_name_suits, read_recording
from ..io._problems import RecordingError, warn
from ..io._rates import plain_number, rescale_position
from ..io._sigmf import SigmfRecording, pair_paths, verify_checksum
from ..io._sigmf_metadata import sigmf_at_rate
from ..io._sigmf_writer import write_sigmf
from ..io._wav_metadata import wav_at_rate
from ..io._wav_writer import write_wav
from ._device import Device, DeviceChoice, open_device
from ._messages import CommandError, progress

_BLOCK_COMPONENTS = 2**20  # in a block of input, and in the block of output that it makes


def resample_file(source: Path, target: Path, rate: Fraction, choice: DeviceChoice) -> str:
    """Returns one line that says what was done."""
    recording = read_recording(source)
    check_name_suits(target, recording)
    conversion = _Conversion(recording, rate, open_device(choice))
    # The writers check their files before they ask for a block, so a bad OUT fails before any long work.
    with closing(conversion.blocks()) as blocks:
        if isinstance(recording, SigmfRecording):
            write_sigmf(target, sigmf_at_rate(recording, rate, target), blocks)
            target, _ = pair_paths(target)
        else:
            write_wav(target, wav_at_rate(recording, rate, target), conversion.frames, blocks)
    if conversion.clipped:
        warn(target, f"{conversion.clipped:,} sample(s) passed full scale and were clipped")
    return f"Wrote {target}: {conversion.summary()}"


class _Conversion:
    def __init__(self, recording: Recording, rate: Fraction, device: Device) -> None:
        if recording.sample_rate is None:
            assert isinstance(recording, SigmfRecording)
            raise RecordingError(recording.meta_path, "the rate is unknown; add core:sample_rate to global")
        self._recording = recording
        self._samples = recording.samples
        self._device = device
        self._old_rate, self._new_rate = recording.sample_rate, rate
        self._ratio = rate / recording.sample_rate
        most_frames = _BLOCK_COMPONENTS // self._samples.columns
        self._block_frames = max(1, min(most_frames, most_frames // self._ratio))
        self.frames = rescale_position(self._samples.frames, self._ratio)
        self.clipped = 0

    def blocks(self) -> Generator[bytes, None, None]:
        """The new samples, in the recording's own format."""
        resampler = None if self._ratio == 1 else self._resampler()
        if isinstance(self._recording, SigmfRecording):
            with progress("Checking", self._samples.path.stat().st_size) as advance:
                verify_checksum(self._recording, advance)
        with progress("Resampling", self.frames * self._samples.frame_bytes) as advance:
            for block in self._copied() if resampler is None else self._resampled(resampler):
                yield block
                advance(len(block))

    def summary(self) -> str:
        made = f"{self.frames:,} frames at {plain_number(self._new_rate):,} Hz"
        if self._ratio == 1:
            return f"{made}, copied unchanged"
        original = f"{self._samples.frames:,} at {plain_number(self._old_rate):,} Hz"
        return f"{made}, from {original}, on the {self._device.name}"

    def _resampler(self) -> Any:
        from ..stream import Resampler

        try:
            return Resampler(self._ratio.numerator, self._ratio.denominator, axis=0)
        except ValueError as error:
            raise CommandError(
                f"the ratio of {plain_number(self._new_rate)} Hz to {plain_number(self._old_rate)} Hz is "
                f"{self._ratio.numerator}/{self._ratio.denominator} in lowest terms, which needs too long a "
                "filter; choose a rate with a simpler ratio"
            ) from error

    def _copied(self) -> Iterator[bytes]:
        return self._samples.byte_blocks(self._block_frames)

    def _resampled(self, resampler: Any) -> Iterator[bytes]:
        for stored in self._samples.blocks(self._block_frames):
            yield self._encode(resampler(self._samples.format.centre(self._device.upload(stored))))
        yield self._encode(resampler.flush())

    def _encode(self, values: Any) -> bytes:
        if values.size == 0:
            return b""
        stored, clipped = self._samples.format.quantise(values)
        self.clipped += clipped
        return self._samples.format.pack(self._device.download(stored))
