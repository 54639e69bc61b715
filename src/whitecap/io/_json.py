"""JSON metadata to and from bytes, within limits that bound its time and memory."""

import json
from functools import partial
from pathlib import Path
from typing import Any

from ._dataset import regular_file_size
from ._problems import RecordingError
from ._stored_samples import MOST_METADATA_BYTES

JsonObject = dict[str, Any]

_MOST_VALUES = 2**22  # three bytes of text can make a value that takes seventy
_MOST_LEVELS = 64  # far below the depth at which copying or writing would overflow the stack
_LONGEST_INDENTED = 2**20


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
    if sum(map(text.count, b",[{")) > _MOST_VALUES:
        raise RecordingError(path, f"the metadata passes the limit of {_MOST_VALUES:,} values")
    try:
        # Given bytes, json recognises a byte-order mark and UTF-16.
        document = json.loads(text, object_pairs_hook=partial(_unambiguous_object, path))
    except RecordingError:
        raise
    except UnicodeDecodeError as error:
        raise RecordingError(path, f"the text is not UTF-8 at byte {error.start}; save it as UTF-8") from None
    except ValueError as error:
        raise RecordingError(path, f"this is not valid JSON: {error}") from None
    except RecursionError:
        raise _too_deep(path) from None
    _check_depth(path, document)
    return document


def json_text(document: JsonObject) -> bytes:
    """Indented if it is short. Indenting a long one could take it past what can be read back."""
    text = json.dumps(document, ensure_ascii=False)
    if len(text) <= _LONGEST_INDENTED:
        text = json.dumps(document, indent=4, ensure_ascii=False)
    # A lone surrogate has no UTF-8, and its backslash form is JSON's own escape.
    return f"{text}\n".encode(errors="backslashreplace")


def _unambiguous_object(path: Path, pairs: list[tuple[str, Any]]) -> JsonObject:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        for key, value in pairs:
            if fields[key] is not value and fields[key] != value:  # NaN differs from itself
                raise RecordingError(path, f"{key} is given twice, with different values")
    return fields


def _check_depth(path: Path, document: Any) -> None:
    level: list[Any] = [[document]]
    for _ in range(_MOST_LEVELS + 1):
        values = (value for each in level for value in (each.values() if isinstance(each, dict) else each))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            return
    raise _too_deep(path)


def _too_deep(path: Path) -> RecordingError:
    return RecordingError(path, f"the metadata is nested more than {_MOST_LEVELS} levels deep")
