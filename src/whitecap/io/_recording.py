"""`open_recording`, and the object that it returns."""

import os
import uuid
from collections.abc import Iterator
from typing import Any, Self

from .._core.arrays import Array
from .._core.cached import cached
from .._core.extras import imported
from .._interop import gpu
from .._ops.widen import Widening
from ._arguments import as_path, checked_centre, checked_datatype, checked_rate, finite_number, whole_number
from ._containers import read_recording
from ._decoding import Decoder
from ._problems import RecordingError
from ._rates import rate_text
from ._segments import Segment, annotations_of, captures_of
from ._sigmf import verify_checksum
from ._sigmf_metadata import as_sigmf
from ._stored_samples import StoredRecording

_DASK_CHUNK_BYTES = 2**26


def open_recording(
    path: str | os.PathLike[str],
    datatype: str | None = None,
    sample_rate: float | None = None,
    *,
    center_frequency: float | None = None,
    full_scale: float | None = None,
    zero_level: float | None = None,
    checksum: bool = False,
) -> "Recording":
    """Open a SigMF, WAV, SDRangel or raw recording. No sample is read until it is asked for.

    Parameters
    ----------
    path
        The file. For SigMF, either file of a pair, their base name, an archive or a collection. Where one of
        the last two holds several recordings, add the name of one: ``"survey.sigmf/north"``.
    datatype
        How samples are stored, in SigMF's spelling, such as ``"cu8"`` or ``"ci16_le"``. It is needed for a
        raw file whose name does not say, and to read an unmarked stereo WAV file as IQ.
    sample_rate, center_frequency
        In Hz. They take the place of what the file or its name says.
    full_scale, zero_level
        A stored value v becomes ``(v - zero_level) / full_scale``. For integers, full scale is 2^(bits-1) by
        default, and the zero level is that for unsigned types and 0 for signed ones.
    checksum
        Read all the data now, and raise unless it matches the hash in its SigMF metadata.
    """
    rate = None if sample_rate is None else checked_rate(sample_rate)
    stored = read_recording(as_path(path), checked_datatype(datatype), rate, checked_centre(center_frequency))
    widening = stored.samples.format.widening
    if zero_level is not None:
        widening = widening._replace(zero=finite_number(zero_level, "zero_level"))
    if full_scale is not None:
        if finite_number(full_scale, "full_scale") <= 0:
            raise ValueError(f"full_scale must be above 0, not {full_scale}")
        widening = widening._replace(gain=1 / float(full_scale))
    if checksum:
        verify_checksum(stored)
    return Recording(stored, widening)


class Recording:
    """Samples on disk. Threads may share it, and it can be pickled.

    Attributes
    ----------
    sample_rate, center_frequency
        In Hz, or None if unknown. The centre is that of the first capture.
    datatype, channels
        How the samples are stored, in SigMF's spelling, and how many channels are interleaved.
    metadata
        SigMF's global object. Other formats fill in what they know.
    captures, annotations
        Lists of ``(start, count, fields)``, counted from the first sample of the file.
    """

    def __init__(self, stored: StoredRecording, widening: Widening) -> None:
        self._stored: StoredRecording | None = stored
        self._path, self._frames, self._widening = stored.path, stored.samples.frames, widening
        self._data_path = stored.samples.dataset.path
        self._document, self._first_index = as_sigmf(stored)
        self.sample_rate = None if stored.sample_rate is None else float(stored.sample_rate)
        self.center_frequency = stored.center_frequency
        self.datatype = stored.samples.format.datatype
        self.channels = stored.samples.channels
        self.metadata: dict[str, Any] = self._document["global"]

    @cached
    def captures(self) -> list[Segment]:
        return captures_of(self._document, self._first_index, self._frames)

    @cached
    def annotations(self) -> list[Segment]:
        return annotations_of(self._document, self._first_index, self.captures)

    def __len__(self) -> int:
        """The samples in each channel."""
        return self._frames

    def read(
        self, start: int = 0, count: int | None = None, device: Any = None, *, raw: bool = False
    ) -> Array:
        """`count` samples from `start`, or as many as there are, in a new array.

        Time is the last axis, after one for channels if there are several. Samples are single precision, or
        double if the file has more than that holds. `device` is "cpu" (or None) for a NumPy array, and "cuda"
        or "cuda:N" for a CuPy array. With `raw`, the numbers are as stored, and complex integers have a last
        axis of I and Q.
        """
        start = whole_number(start, "start", 0)
        if start > self._frames:
            raise ValueError(f"start is {start:,}, but the recording has {self._frames:,} samples")
        left = self._frames - start
        count = left if count is None else min(left, whole_number(count, "count", 0))
        return self._decoder(device, raw).read(start, count)

    def blocks(self, n: int, *, device: Any = None, raw: bool = False) -> Iterator[Array]:
        """The whole recording as `read` gives it, `n` samples at a time. The last block may be shorter."""
        return self._decoder(device, raw).blocks(whole_number(n, "n", 1))

    def to_dask(self, n: int | None = None, *, device: Any = None) -> Array:
        """What `read` gives, as a lazy Dask array in chunks of `n` samples; by default, of 64 MiB."""
        dask_array = imported("dask.array", "to_dask", "dask")
        decoder = self._decoder(device, raw=False)
        meta = decoder.read(0, 0)
        usual = max(1, _DASK_CHUNK_BYTES // (meta.itemsize * self.channels))
        n = usual if n is None else whole_number(n, "n", 1)
        spans = [(start, min(n, self._frames - start)) for start in range(0, self._frames or 1, n)]
        name, leading = f"recording-{uuid.uuid4().hex}", meta.shape[:-1]
        graph = {(name, *[0] * len(leading), at): (decoder.read, *span) for at, span in enumerate(spans)}
        chunks = (*((length,) for length in leading), tuple(count for _, count in spans))
        return dask_array.Array(graph, name, chunks, meta=meta)

    def close(self) -> None:
        """Let go of the file. Iterators and Dask arrays that were made earlier keep it until they go."""
        self._stored = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        channels = f"{self.channels} x " if self.channels > 1 else ""
        rate = rate_text(self.sample_rate)
        return (
            f"<recording {str(self._path)!r}: {channels}{self._frames:,} {self.datatype} samples at {rate}>"
        )

    def _decoder(self, device: Any, raw: bool) -> Decoder:
        if (stored := self._stored) is None:
            raise RecordingError(self._path, "the recording is closed")
        return Decoder(stored.samples, None if raw else self._widening, gpu.number_of(device))
