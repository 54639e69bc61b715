"""Carry SigMF metadata over to another sample rate."""

from bisect import bisect_right
from fractions import Fraction
from pathlib import Path

from ._problems import RecordingError, warn
from ._rates import plain_number, rescale_length, rescale_position
from ._sigmf import SigmfRecording
from ._sigmf_document import HIGHEST_RATE, JsonObject


def sigmf_at_rate(recording: SigmfRecording, rate: Fraction, target: Path) -> JsonObject:
    """The metadata for the same signal at `rate`. Raises if SigMF at `target` could not state that rate."""
    assert recording.sample_rate is not None
    if rate > HIGHEST_RATE:
        raise RecordingError(target, f"SigMF holds rates up to {HIGHEST_RATE:.0e} Hz")
    if rate == recording.sample_rate:
        return recording.metadata
    if rate < recording.sample_rate:
        _warn_of_lost_bands(recording, rate)
    ratio = rate / recording.sample_rate
    fields = recording.metadata["global"] | {"core:sample_rate": plain_number(rate)}
    if "core:offset" in fields:
        fields["core:offset"] = rescale_position(fields["core:offset"], ratio)
    captures = [_moved(each, recording.first_index, ratio) for each in recording.metadata["captures"]]
    annotations = [_moved(each, recording.first_index, ratio) for each in recording.metadata["annotations"]]
    # Of captures that now start together, only the last has samples.
    distinct = list({capture["core:sample_start"]: capture for capture in captures}.values())
    if lost := len(captures) - len(distinct):
        warn(recording.meta_path, f"{lost:,} capture(s) are shorter than one new sample and are left out")
    return recording.metadata | {"global": fields, "captures": distinct, "annotations": annotations}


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


def _warn_of_lost_bands(recording: SigmfRecording, rate: Fraction) -> None:
    captures = recording.metadata["captures"]
    starts = [capture["core:sample_start"] for capture in captures]
    half_band = float(rate / 2)
    outside = 0
    for annotation in recording.metadata["annotations"]:
        begun = bisect_right(starts, annotation["core:sample_start"])
        centre = captures[begun - 1].get("core:frequency", 0) if begun else 0
        edges = (annotation.get(key, centre) for key in ("core:freq_lower_edge", "core:freq_upper_edge"))
        outside += any(abs(edge - centre) > half_band for edge in edges)
    if outside:
        warn(recording.meta_path, f"{outside:,} annotation(s) reach outside the band that the new rate keeps")
