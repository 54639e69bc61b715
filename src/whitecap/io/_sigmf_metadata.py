"""Any recording's metadata in SigMF's terms, also at another sample rate."""

from bisect import bisect_right
from fractions import Fraction
from pathlib import Path

from ._json import JsonObject
from ._problems import warn
from ._rates import exact_rate, plain_number, rescale_length, rescale_position
from ._sigmf import SigmfRecording
from ._stored_samples import StoredRecording


def new_metadata(centre: float | None, start_time: str | None) -> JsonObject:
    known = {"core:sample_start": 0, "core:frequency": centre, "core:datetime": start_time}
    capture = {key: value for key, value in known.items() if value is not None}
    return {"global": {}, "captures": [capture], "annotations": []}


def layout_fields(datatype: str, channels: int, rate: Fraction | None) -> JsonObject:
    fields: JsonObject = {"core:datatype": datatype}
    if rate is not None:
        fields["core:sample_rate"] = plain_number(rate)
    return fields | ({"core:num_channels": channels} if channels > 1 else {})


def as_sigmf(recording: StoredRecording) -> tuple[JsonObject, int]:
    """The metadata with all that the caller overrode, and the index that it gives the first frame."""
    centre, samples = recording.center_frequency, recording.samples
    if isinstance(recording, SigmfRecording):
        metadata, first_index = _with_first_centre(recording, centre), recording.first_index
    else:
        metadata, first_index = new_metadata(centre, recording.start_time), 0
    layout = layout_fields(samples.format.datatype, samples.channels, recording.sample_rate)
    return metadata | {"global": metadata["global"] | layout}, first_index


def _with_first_centre(recording: SigmfRecording, centre: float | None) -> JsonObject:
    """The captures up to the first retune get this centre."""
    captures = list(recording.metadata["captures"])
    if centre is None:
        return recording.metadata
    if not captures or captures[0]["core:sample_start"] > recording.first_index:
        captures.insert(0, {"core:sample_start": recording.first_index})
    # Of captures that start together, only the last has samples.
    first = sum(capture["core:sample_start"] == recording.first_index for capture in captures) - 1
    old = captures[first].get("core:frequency")
    for index, capture in enumerate(captures[first:], first):
        if old == centre or capture.get("core:frequency") != old:
            break
        captures[index] = capture | {"core:frequency": plain_number(exact_rate(centre))}
    return recording.metadata | {"captures": captures}


def sigmf_at_rate(recording: StoredRecording, rate: Fraction | None) -> JsonObject:
    """The metadata for the same signal at `rate`."""
    metadata, first_index = as_sigmf(recording)
    if rate is None or recording.sample_rate in (None, rate):
        return metadata
    assert recording.sample_rate is not None
    if rate < recording.sample_rate:
        _warn_of_lost_bands(recording.path, metadata, rate)
    ratio = rate / recording.sample_rate
    fields = metadata["global"] | {"core:sample_rate": plain_number(rate)}
    if "core:offset" in fields:
        fields["core:offset"] = rescale_position(fields["core:offset"], ratio)
    captures = [_moved(each, first_index, ratio) for each in metadata["captures"]]
    annotations = [_moved(each, first_index, ratio) for each in metadata["annotations"]]
    # Of captures that now start together, only the last has samples.
    distinct = list({capture["core:sample_start"]: capture for capture in captures}.values())
    if lost := len(captures) - len(distinct):
        warn(recording.path, f"{lost:,} capture(s) are shorter than one new sample and are left out")
    return metadata | {"global": fields, "captures": distinct, "annotations": annotations}


def _moved(segment: JsonObject, first_index: int, ratio: Fraction) -> JsonObject:
    frame = segment["core:sample_start"] - first_index
    start = rescale_position(first_index, ratio) + rescale_position(frame, ratio)
    moved = segment | {"core:sample_start": start}
    if "core:sample_count" in segment:
        moved["core:sample_count"] = rescale_length(frame, segment["core:sample_count"], ratio)
    if "core:global_index" in segment:
        # A change in this lead marks lost samples, so rounding must not invent one.
        lead = segment["core:global_index"] - segment["core:sample_start"]
        moved["core:global_index"] = start + rescale_position(lead, ratio)
    return moved


def _warn_of_lost_bands(path: Path, metadata: JsonObject, rate: Fraction) -> None:
    captures = metadata["captures"]
    starts = [capture["core:sample_start"] for capture in captures]
    half_band = float(rate / 2)
    outside = 0
    for annotation in metadata["annotations"]:
        begun = bisect_right(starts, annotation["core:sample_start"])
        centre = captures[begun - 1].get("core:frequency", 0) if begun else 0
        edges = (annotation.get(key, centre) for key in ("core:freq_lower_edge", "core:freq_upper_edge"))
        outside += any(abs(edge - centre) > half_band for edge in edges)
    if outside:
        warn(path, f"{outside:,} annotation(s) reach outside the band that the new rate keeps")
