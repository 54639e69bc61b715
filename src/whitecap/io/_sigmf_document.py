"""Load a .sigmf-meta file and check the types of the fields that whitecap relies on."""

import re
import reprlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ._json import JsonObject, metadata_text, parse_json
from ._problems import RecordingError
from ._rates import HIGHEST_HERTZ
from ._stored_samples import MOST_CHANNELS

# Of the lone surrogates, a path can hold only those that stand for bytes which are not UTF-8.
_FILE_NAME = re.compile(r"[^/\\\0\ud800-\udc7f\udd00-\udfff]{1,255}")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_count(value: Any) -> bool:
    return _is_number(value) and 0 <= value < 2**63 and value == int(value)


def is_file_name(value: Any) -> bool:
    return isinstance(value, str) and value not in (".", "..") and bool(_FILE_NAME.fullmatch(value))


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
    return checked_document(path, parse_json(path, metadata_text(path)))


def checked_document(path: Path, document: Any) -> JsonObject:
    """The metadata, with captures and annotations present and sorted, and every count an `int`."""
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
