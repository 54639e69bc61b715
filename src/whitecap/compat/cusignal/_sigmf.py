"""SigMF pairs as cuSignal's programs keep them: the metadata may say no more than the datatype."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._interop import accepted, library_of
from ..._interop.exchange.conversion import convert
from ...io._arguments import as_path
from ...io._atomic import blaming, replacing
from ...io._dataset import Dataset
from ...io._json import JsonObject, json_text, metadata_text, parse_json
from ...io._problems import RecordingError
from ...io._recording import Recording
from ...io._sample_format import SampleFormat, parse_datatype
from ...io._sigmf import DATA_SUFFIX, META_SUFFIX, describe_sigmf, pair_paths
from ...io._sigmf_document import checked_document
from ...io._sigmf_metadata import new_metadata
from ...io._sigmf_writer import SigmfPair
from ...io._target import Signal
from ...io._write_recording import format_of
from ._binary import add_to, host_bytes
from ._placement import device

_DATATYPE, _CHECKSUM = "core:datatype", "core:sha512"
_WITHOUT_BYTE_ORDER = re.compile(r"[rc][fiu](16|32|64)")


def read_sigmf(
    data_file: Any, meta_file: Any = None, buffer: Any = None, num_samples: int | None = None, offset: int = 0
) -> Array:
    """`num_samples` samples of a SigMF recording from `offset` on, or as many as there are, unscaled.

    Complex integers become complex floats. The metadata is by default beside the data, under the extension
    `.sigmf-meta`. The file is read a bounded piece at a time, so `buffer` is not used.
    """
    meta_path, data_path = _paths(data_file)
    meta_path = meta_path if meta_file is None else as_path(meta_file)
    stored = describe_sigmf(meta_path, _metadata(meta_path), lambda _: Dataset(data_path), None, "SigMF")
    sample_format = stored.samples.format
    with Recording(stored, sample_format.widening._replace(zero=0.0, gain=1.0)) as recording:
        return recording.read(offset, num_samples, device(), raw=not sample_format.is_complex)


def write_sigmf(data_file: Any, data: Any, buffer: Any = None, append: bool = True) -> None:
    """`write_bin`, and SigMF metadata beside the data.

    Metadata that is there already keeps its fields, and its datatype too if the array's bytes can be of it.
    Integers of shape (n, 2) are I and Q.
    """
    meta_path, data_path = _paths(data_file)
    data, dtype = accepted(data if library_of(data).backend == "cuda" else convert(data, "numpy"), "data")
    given = format_of(dtype, dtype.kind in "iu" and data.ndim == 2 and data.shape[1] == 2)
    # In the machine's byte order, and never half precision, which SigMF lacks.
    data = library_of(data).astype(data, np.promote_types(dtype, given.native_dtype))
    adds = append and data_path.exists() and data_path.stat().st_size > 0
    text, raw = _new_text(meta_path, given, adds), host_bytes(data, buffer)
    if text is None:
        add_to(data_path, raw)
    elif append:
        with replacing(meta_path) as (meta,), blaming(meta_path):
            meta.write(text)
            meta.flush()
            add_to(data_path, raw)
    else:
        with replacing(meta_path, data_path) as (meta, samples), blaming(data_path):
            meta.write(text)
            samples.write(raw.data)


def _paths(data_file: Any) -> tuple[Path, Path]:
    path = as_path(data_file)
    if path.suffix.lower() == META_SUFFIX:
        return pair_paths(path)
    return pair_paths(path.with_suffix(DATA_SUFFIX))[0], path


def _metadata(path: Path) -> JsonObject:
    document = parse_json(path, metadata_text(path))
    if isinstance(document, dict) and "global" not in document and _DATATYPE in document:
        document = {"global": document}
    document = checked_document(path, document)
    if _WITHOUT_BYTE_ORDER.fullmatch(document["global"][_DATATYPE]):
        document["global"][_DATATYPE] += "_le"
    return document


def _new_text(path: Path, given: SampleFormat, adds: bool) -> bytes | None:
    """The metadata once the samples are written, or None if it needs no change."""
    if not path.exists():
        return SigmfPair(path, Signal(given, 1, None, None), new_metadata(None, None)).metadata(None)
    document = _metadata(path)
    declared = parse_datatype(path, document["global"][_DATATYPE])
    fits = _can_be(given, declared)
    if not adds:
        return SigmfPair(path, Signal(declared if fits else given, 1, None, None), document).metadata(None)
    if not fits:
        raise RecordingError(
            path,
            f"its samples are {declared.datatype}, so {given.datatype} cannot be added; pass append=False",
        )
    is_stale = document["global"].pop(_CHECKSUM, None) is not None
    return json_text(document) if is_stale else None


def _can_be(given: SampleFormat, declared: SampleFormat) -> bool:
    """Real numbers may be I and Q in turn, and bytes may be anything that `pack_bin` packed."""
    if given == format_of(np.dtype(np.uint8), False):
        return True
    is_alike = (given.native_dtype, given.byte_order) == (declared.native_dtype, declared.byte_order)
    return is_alike and given.is_complex <= declared.is_complex
