"""A recording's captures and annotations as spans of its samples."""

from bisect import bisect_right
from typing import Any, NamedTuple

from ._json import JsonObject

_PLACE_KEYS = ("core:sample_start", "core:sample_count", "core:header_bytes")


class Segment(NamedTuple):
    """`recording.read(start, count)` gives its samples. `fields` holds its other SigMF keys."""

    start: int
    count: int  # type: ignore[assignment]
    fields: dict[str, Any]


def captures_of(metadata: JsonObject, first_index: int, frames: int) -> list[Segment]:
    """They cover the samples. Captures without any are left out, and neighbours that agree are joined."""
    by_start: dict[int, JsonObject] = {0: {}}
    for capture in metadata["captures"]:
        if (start := capture["core:sample_start"] - first_index) < max(frames, 1):
            by_start[start] = _without_place(capture)
    captures: list[Segment] = []
    for (start, fields), stop in zip(by_start.items(), [*list(by_start)[1:], frames], strict=True):
        if captures and _continues(captures[-1], fields):
            start, _, fields = captures.pop()
        captures.append(Segment(start, stop - start, fields))
    return captures


def annotations_of(metadata: JsonObject, first_index: int, captures: list[Segment]) -> list[Segment]:
    """Cut to the samples that there are. One without a count runs to the end of its capture."""
    ends = [capture.start + capture.count for capture in captures]
    annotations = []
    for annotation in metadata["annotations"]:
        start = annotation["core:sample_start"] - first_index
        capture_end = ends[min(bisect_right(ends, start), len(ends) - 1)]
        stop = start + annotation.get("core:sample_count", capture_end - start)
        start, stop = (min(max(place, 0), ends[-1]) for place in (start, stop))
        annotations.append(Segment(start, stop - start, _without_place(annotation)))
    return annotations


def samples_lost(earlier: Segment, later_fields: JsonObject) -> int:
    """Between two neighbouring captures, by the jump in core:global_index."""
    expected = earlier.fields.get("core:global_index", earlier.start) + earlier.count
    return later_fields.get("core:global_index", expected) - expected


def _continues(earlier: Segment, fields: JsonObject) -> bool:
    unindexed = {"core:global_index": None}
    return earlier.fields | unindexed == fields | unindexed and not samples_lost(earlier, fields)


def _without_place(fields: JsonObject) -> JsonObject:
    return {key: value for key, value in fields.items() if key not in _PLACE_KEYS}
