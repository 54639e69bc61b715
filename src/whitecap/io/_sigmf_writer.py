"""Write a SigMF pair whose data file holds samples and nothing else."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from ._atomic import replacing
from ._sigmf import pair_paths
from ._sigmf_document import JsonObject

_SPEC_VERSION = "1.2.5"
_LAYOUT_KEYS = ("core:dataset", "core:trailing_bytes", "core:header_bytes")


def write_sigmf(path: Path, metadata: JsonObject, blocks: Iterable[bytes]) -> None:
    """Write `blocks`, already in the metadata's datatype, and the metadata with their hash."""
    digest = hashlib.sha512()
    with replacing(*pair_paths(path)) as (meta_file, data_file):
        for block in blocks:
            digest.update(block)
            data_file.write(block)
        fields = _without_layout(metadata["global"]) | {"core:sha512": digest.hexdigest()}
        fields.setdefault("core:version", _SPEC_VERSION)
        captures = [_without_layout(capture) for capture in metadata["captures"]]
        text = json.dumps(metadata | {"global": fields, "captures": captures}, indent=4, ensure_ascii=False)
        # A lone surrogate has no UTF-8, and its backslash form is JSON's own escape.
        meta_file.write(f"{text}\n".encode(errors="backslashreplace"))


def _without_layout(fields: JsonObject) -> JsonObject:
    return {key: value for key, value in fields.items() if key not in _LAYOUT_KEYS}
