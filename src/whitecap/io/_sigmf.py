"""Read a SigMF recording's metadata and locate its samples."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from ._problems import RecordingError, warn
from ._rates import exact_rate
from ._sample_format import SampleFormat
from ._sigmf_document import JsonObject, load_document
from ._stored_samples import Run, StoredSamples, regular_file_size, whole_frames

META_SUFFIX, DATA_SUFFIX = ".sigmf-meta", ".sigmf-data"
_DATATYPE = re.compile(r"(?P<field>[rc])(?P<type>f32|f64|[iu](?:8|16|32))(?P<order>_le|_be)?")
_HASH_BLOCK_BYTES = 2**22


@dataclass(frozen=True)
class SigmfRecording:
    samples: StoredSamples
    sample_rate: Fraction | None  # SigMF does not require one
    meta_path: Path
    metadata: JsonObject
    first_index: int  # what the captures and annotations call the file's first frame


def pair_paths(path: Path) -> tuple[Path, Path]:
    """The metadata and data files that go with either of them, or with their base name."""
    base = path.stem if path.suffix in (META_SUFFIX, DATA_SUFFIX) else path.name
    return path.parent / (base + META_SUFFIX), path.parent / (base + DATA_SUFFIX)


def read_sigmf(path: Path) -> SigmfRecording:
    meta_path, data_path = pair_paths(path)
    if data_path.exists() and not meta_path.exists():
        raise RecordingError(data_path, f"its metadata file, {meta_path.name}, is missing")
    metadata = load_document(meta_path)
    fields = metadata["global"]
    sample_format = parse_datatype(meta_path, fields["core:datatype"])
    if fields.get("core:metadata_only"):
        raise RecordingError(meta_path, "this recording has no samples: core:metadata_only is set")
    if "core:dataset" in fields:
        data_path = meta_path.parent / fields["core:dataset"]
    if not data_path.exists():
        raise RecordingError(meta_path, f"its data file, {data_path.name}, is missing")
    for extension in fields.get("core:extensions", []):
        if extension.get("optional") is False:
            warn(meta_path, f"the required extension {extension.get('name')!r} is not interpreted")
    channels = fields.get("core:num_channels", 1)
    first_index = _first_index(meta_path, metadata)
    frame_bytes = channels * sample_format.components * sample_format.component_bytes
    runs = _runs(data_path, metadata, first_index, frame_bytes)
    rate = exact_rate(fields["core:sample_rate"]) if "core:sample_rate" in fields else None
    samples = StoredSamples(data_path, sample_format, channels, runs)
    return SigmfRecording(samples, rate, meta_path, metadata, first_index)


def parse_datatype(path: Path, datatype: str) -> SampleFormat:
    parts = _DATATYPE.fullmatch(datatype)
    if parts is None:
        raise RecordingError(path, f"{datatype!r} is not a SigMF datatype, such as cf32_le, ri16_be or cu8")
    component_bytes = int(parts["type"][1:]) // 8
    if component_bytes > 1 and not parts["order"]:
        raise RecordingError(path, f"the datatype {datatype!r} needs a byte order: add _le or _be")
    is_complex = parts["field"] == "c"
    return SampleFormat(
        parts["type"][0], component_bytes, ">" if parts["order"] == "_be" else "<", is_complex
    )


def verify_checksum(recording: SigmfRecording, advance: Callable[[int], None]) -> None:
    """Raise if the data file differs from its recorded hash. Reports bytes read to `advance`."""
    recorded = recording.metadata["global"].get("core:sha512")
    if not recorded:
        return
    digest = hashlib.sha512()
    path = recording.samples.path
    whole_file = StoredSamples(path, SampleFormat("u", 1), 1, (Run(0, regular_file_size(path)),))
    for block in whole_file.byte_blocks(_HASH_BLOCK_BYTES):
        digest.update(block)
        advance(len(block))
    if digest.hexdigest() != recorded.strip().lower():
        raise RecordingError(
            path,
            f"the data does not match core:sha512 in {recording.meta_path.name}, so it is damaged or was "
            "edited; to use it anyway, remove that key",
        )


def _first_index(meta_path: Path, metadata: JsonObject) -> int:
    offset = metadata["global"].get("core:offset", 0)
    segments = metadata["captures"] or metadata["annotations"]
    if segments and segments[0]["core:sample_start"] < offset:
        warn(meta_path, "sample indices start below core:offset, so they are counted from the file's start")
        return 0
    return offset


def _runs(data_path: Path, metadata: JsonObject, first_index: int, frame_bytes: int) -> tuple[Run, ...]:
    """The frames between the captures' headers."""
    end = regular_file_size(data_path) - metadata["global"].get("core:trailing_bytes", 0)
    if end < 0:
        raise RecordingError(data_path, "the file is shorter than its core:trailing_bytes")
    runs = []
    position, index = 0, first_index
    for capture in metadata["captures"]:
        frames = capture["core:sample_start"] - index
        header_start = position + frames * frame_bytes
        if header_start >= end:
            break
        if header_bytes := capture.get("core:header_bytes"):
            if header_start + header_bytes > end:
                warn(data_path, "the file ends inside a capture's header")
            runs.append(Run(position, frames))
            position, index = min(header_start + header_bytes, end), index + frames
    return (*runs, Run(position, whole_frames(data_path, end - position, frame_bytes)))
