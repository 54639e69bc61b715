"""Load a .sigmf-meta file and check the types of the fields that whitecap relies on."""

import json
import reprlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ._dataset import regular_file_size
from ._problems import RecordingError
from ._rates import HIGHEST_HERTZ
from ._stored_samples import MOST_CHANNELS, MOST_METADATA_BYTES

JsonObject = dict[str, Any]


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_count(value: Any) -> bool:
    return _is_number(value) and 0 <= value < 2**63 and value == int(value)


def is_file_name(value: Any) -> bool:
    return isinstance(value, str) and value not in ("", ".", "..") and not set(value) & set("/\\\0")


def _is_list_of_objects(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


_Rule = tuple[Callable[[Any], bool], str]
_COUNT: _Rule = (_is_count, "a whole number, 0 or more")
_CHANNELS: _Rule = (
    lambda value: _is_count(value) and 0 < value <= MOST_CHANNELS,
    f"a whole number, 1 or more and at most {MOST_CHANNELS:,}",
)
_FREQUENCY: _Rule = (lambda value: _is_number(value) and abs(value) < 2**63, "a number of hertz")
_TEXT: _Rule = (lambda value: isinstance(value, str), "a string")
_OBJECTS: _Rule = (_is_list_of_objects, "a list of objects")
_RULES: dict[str, _Rule] = {
    "global": (lambda value: isinstance(value, dict), "an object"),
    "captures": _OBJECTS,
    "annotations": _OBJECTS,
    "core:datatype": _TEXT,
    "core:sample_rate": (
        lambda value: _is_number(value) and 0 < value <= HIGHEST_HERTZ,
        f"a number above 0 and at most {HIGHEST_HERTZ:.0e}",
    ),
    "core:num_channels": _CHANNELS,
    "core:dataset": (is_file_name, "the name of a file in the same directory"),
    "core:metadata_only": (lambda value: isinstance(value, bool), "true or false"),
    "core:extensions": _OBJECTS,
    "core:sha512": _TEXT,
    "core:offset": _COUNT,
    "core:trailing_bytes": _COUNT,
    "core:header_bytes": _COUNT,
    "core:global_index": _COUNT,
    "core:sample_start": _COUNT,
    "core:sample_count": _COUNT,
    "core:frequency": _FREQUENCY,
    "core:freq_lower_edge": _FREQUENCY,
    "core:freq_upper_edge": _FREQUENCY,
}


def load_document(path: Path) -> JsonObject:
    return parse_document(path, metadata_text(path))


def parse_document(path: Path, text: bytes) -> JsonObject:
    """The metadata, with captures and annotations present and sorted, and every count an `int`."""
    document = parse_json(path, text)
    if not isinstance(document, dict):
        raise RecordingError(path, "this is not SigMF metadata: the top level is not a JSON object")
    _check(path, document, "the metadata", required="global")
    _check(path, document["global"], "global", required="core:datatype")
    for section in ("captures", "annotations"):
        segments = document.setdefault(section, [])
        for index, segment in enumerate(segments):
            _check(path, segment, f"{section}[{index}]", required="core:sample_start")
        segments.sort(key=lambda segment: segment["core:sample_start"])
    return document


def metadata_text(path: Path) -> bytes:
    check_metadata_size(path, regular_file_size(path))
    return path.read_bytes()


def check_metadata_size(path: Path, size: int) -> None:
    if size > MOST_METADATA_BYTES:
        limit = f"{MOST_METADATA_BYTES // 2**20} MiB"
        raise RecordingError(path, f"the metadata has {size:,} bytes, and the limit is {limit}")


def parse_json(path: Path, text: bytes) -> Any:
    if not text:
        raise RecordingError(path, "the file is empty")
    try:
        # Given bytes, json recognises a byte-order mark and UTF-16.
        return json.loads(text, object_pairs_hook=partial(_unambiguous_object, path))
    except RecordingError:
        raise
    except UnicodeDecodeError as error:
        raise RecordingError(path, f"the text is not UTF-8 at byte {error.start}; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise RecordingError(path, f"this is not valid JSON: {error}") from None


def _unambiguous_object(path: Path, pairs: list[tuple[str, Any]]) -> JsonObject:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for key, value in pairs:
            if fields[key] != value:
                raise RecordingError(path, f"{key} is given twice, with different values")
    return fields


def _check(path: Path, fields: JsonObject, place: str, required: str) -> None:
    for key, value in list(fields.items()):
        if value is None and (key in _RULES or key.startswith("core:")):
            del fields[key]  # many serialisers write null for a field that is not set
        elif rule := _RULES.get(key):
            is_valid, expected = rule
            if not is_valid(value):
                raise RecordingError(
                    path, f"{key} in {place} is {reprlib.repr(value)}; it must be {expected}"
                )
            if rule in (_COUNT, _CHANNELS):
                fields[key] = int(value)
        elif key.strip().lower() in _RULES:  # ignoring it would misread the samples without a word
            raise RecordingError(path, f"{key!r} in {place} must be spelled {key.strip().lower()!r}")
    if required not in fields:
        raise RecordingError(path, f"{place} has no {required!r}, which SigMF requires")
