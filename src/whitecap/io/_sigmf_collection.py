"""Open one of the recordings that a .sigmf-collection file lists."""

import hashlib
from pathlib import Path
from typing import Any

from ._json import metadata_text, parse_json
from ._problems import RecordingError, warn
from ._sigmf import META_SUFFIX, SigmfRecording, chosen_name, read_sigmf
from ._sigmf_document import is_file_name

COLLECTION_SUFFIX = ".sigmf-collection"


def read_collection(path: Path, wanted: str | None, datatype: str | None) -> SigmfRecording:
    hashes = _streams(path, parse_json(path, metadata_text(path)))
    name = chosen_name(path, list(hashes), wanted)
    if not is_file_name(name):
        raise RecordingError(path, f"the recording {name!r} is not in the collection's own directory")
    recording = read_sigmf(path.parent / (name + META_SUFFIX), datatype)
    if hashes[name] and hashlib.sha512(metadata_text(recording.path)).hexdigest() != hashes[name].lower():
        warn(path, f"{recording.path.name} has changed since the collection was made")
    return recording


def _streams(path: Path, document: Any) -> dict[str, str]:
    """The hash of each recording's metadata, by name. Old collections list pairs, and new ones objects."""
    try:
        streams = document["collection"].get("core:streams", [])
        hashes = dict(
            (each["name"], each.get("hash", "")) if isinstance(each, dict) else each for each in streams
        )
        are_pairs = not any(isinstance(each, str) for each in streams)  # two letters would pass for one
        if are_pairs and all(isinstance(text, str) for pair in hashes.items() for text in pair):
            return hashes
    except (AttributeError, KeyError, TypeError, ValueError):
        pass
    raise RecordingError(
        path, "a SigMF collection needs a 'collection' with names and hashes in core:streams"
    )
