"""SDRangel's .sdriq files: one short header, then IQ."""

import struct
import zlib
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

from ._dataset import Dataset
from ._problems import RecordingError, option, warn
from ._rates import HIGHEST_HERTZ
from ._sample_format import SampleFormat, parse_datatype
from ._stored_samples import StoredRecording, one_run

SDRIQ_SUFFIX = ".sdriq"
SDRIQ_FORMATS = {
    16: SampleFormat("i", 2, is_complex=True),
    24: SampleFormat("i", 4, is_complex=True, sign_bits=8),
}
_FIELDS = struct.Struct("<IQQII")  # rate, centre, start time, bits, filler; their CRC-32 follows
_HEADER_BYTES = _FIELDS.size + 4
_MILLISECONDS_FROM = 10**11  # the year 1973 in milliseconds, and 5138 in the seconds of old versions


def read_sdriq(path: Path, datatype: str | None) -> StoredRecording:
    dataset = Dataset(path)
    if dataset.size < _HEADER_BYTES:
        raise RecordingError(path, f"the file is cut short: its header alone needs {_HEADER_BYTES} bytes")
    header = bytes(dataset.window(0, _HEADER_BYTES))
    rate, centre, time, bits, _ = _FIELDS.unpack_from(header)
    sample_format = SDRIQ_FORMATS.get(bits)
    if sample_format is None or header != _sealed(header[: _FIELDS.size]):
        if datatype is None:
            raise RecordingError(
                path, f"the header is damaged; to read the samples after it, give {option('datatype')}"
            )
        sample_format, rate, centre, time = parse_datatype(path, datatype), 0, 0, 0
    elif datatype not in (None, sample_format.datatype):
        raise RecordingError(path, f"the header says that the samples are {sample_format.datatype}")
    if centre > HIGHEST_HERTZ:
        warn(path, f"the header's centre frequency, {centre:,} Hz, is impossible and is ignored")
        centre = 0
    return StoredRecording(
        container="SDRangel",
        path=path,
        samples=one_run(dataset, sample_format, 1, _HEADER_BYTES, dataset.size - _HEADER_BYTES),
        sample_rate=Fraction(rate) or None,
        center_frequency=float(centre) or None,
        start_time=_utc(time) if time else None,
    )


def sdriq_header(
    path: Path, rate: Fraction, centre: float | None, start_time: str | None, bits: int
) -> bytes:
    if rate.denominator != 1 or rate >= 2**32 or not 0 <= (centre or 0) <= HIGHEST_HERTZ:
        raise RecordingError(
            path, "an .sdriq file needs a whole rate below 2^32 Hz, and a positive centre of at most 1 THz"
        )
    return _sealed(_FIELDS.pack(int(rate), round(centre or 0), _milliseconds(start_time), bits, 0))


def _sealed(fields: bytes) -> bytes:
    return fields + struct.pack("<I", zlib.crc32(fields))


def _milliseconds(start_time: str | None) -> int:
    """0 if it is unknown. SigMF's times are in UTC, even where the Z was left out."""
    try:
        moment = datetime.fromisoformat(start_time or "")
        return max(0, round(1000 * moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()))
    except (ValueError, OverflowError):
        return 0


def _utc(time: int) -> str | None:
    try:
        moment = datetime.fromtimestamp(time / 1000 if time >= _MILLISECONDS_FROM else time, UTC)
    except (ValueError, OverflowError, OSError):
        return None
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")
