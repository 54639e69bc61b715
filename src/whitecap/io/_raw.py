"""Read files that hold samples and nothing else."""

from pathlib import Path

from ._dataset import Dataset
from ._names import FOREIGN_SUFFIXES, raw_hints
from ._problems import RecordingError, option
from ._sample_format import parse_datatype
from ._stored_samples import StoredRecording, one_run


def read_raw(path: Path, datatype: str | None) -> StoredRecording:
    dataset, hints = Dataset(path), raw_hints(path)
    if path.suffix.lower() in FOREIGN_SUFFIXES:
        raise RecordingError(
            path, "whitecap does not read this kind of file; make it SigMF, WAV or raw first"
        )
    datatype = datatype or hints.datatype
    if datatype is None:
        raise RecordingError(
            path,
            f"neither a header nor the name says how the samples are stored; give {option('datatype')}, "
            "such as cu8 (rtl_sdr), ci8 (HackRF), cf32_le (GNU Radio) or rf32_le (real floats)",
        )
    return StoredRecording(
        container="raw",
        path=path,
        samples=one_run(dataset, parse_datatype(path, datatype), 1, 0, dataset.size),
        sample_rate=hints.sample_rate,
        center_frequency=hints.center_frequency,
        start_time=hints.start_time,
    )
