import hashlib
import json
from fractions import Fraction

import numpy as np
import pytest

from tests.io.files import SIGMF_DATATYPES, all_frames, component_dtype, write_pair
from whitecap.io import _json, open_recording
from whitecap.io._containers import read_recording
from whitecap.io._problems import RecordingError, RecordingWarning
from whitecap.io._sigmf import read_sigmf, verify_checksum
from whitecap.io._sigmf_metadata import sigmf_at_rate

pytestmark = pytest.mark.filterwarnings("error::whitecap.io._problems.RecordingWarning")


@pytest.fixture
def read(tmp_path):
    return lambda *args, **fields: read_sigmf(write_pair(tmp_path / "in", *args, **fields))


def values(recording):
    return all_frames(recording).ravel().tolist()


@pytest.mark.parametrize("datatype", SIGMF_DATATYPES)
def test_every_datatype_is_read_exactly(read, datatype):
    dtype = component_dtype(datatype)
    limits = np.finfo(dtype) if dtype.kind == "f" else np.iinfo(dtype)
    stored = np.array([limits.min, limits.max, *range(10)], dtype)
    samples = read(stored.tobytes(), datatype, num_channels=3).samples
    (block,) = samples.pieces()
    assert block.tolist() == stored.reshape(-1, 6 if datatype[0] == "c" else 3).tolist()
    assert samples.format.pack(block) == stored.tobytes()


@pytest.mark.parametrize("name", ["a_2.4M", "a_2.4M.sigmf-meta", "a_2.4M.sigmf-data"])
def test_either_file_or_the_base_name_finds_the_pair(tmp_path, name):
    write_pair(tmp_path / "a_2.4M", [1, 2])
    assert values(read_recording(tmp_path / name)) == [1, 2]


@pytest.mark.parametrize("offset", [0, 1000])
@pytest.mark.parametrize("block_frames", [1, 2, 4, 100])
@pytest.mark.parametrize("start", [0, 2, 3, 5, 6])
def test_headers_and_trailers_are_not_samples(tmp_path, offset, block_frames, start):
    captures = [{"sample_start": offset + at, "header_bytes": 2} for at in (0, 3, 50)]
    data = [99, 99, 1, 2, 3, 88, 88, 4, 5, 6, 77]
    meta = write_pair(
        tmp_path / "in", data, captures=captures, trailing_bytes=1, offset=offset, dataset="raw.bin"
    )
    recording, wanted = open_recording(meta), [1, 2, 3, 4, 5, 6]
    assert recording.read(start, block_frames, raw=True).tolist() == wanted[start : start + block_frames]
    assert [block.tolist() for block in recording.blocks(block_frames, raw=True)] == [
        wanted[at : at + block_frames] for at in range(0, 6, block_frames)
    ]


def test_indices_below_the_offset_count_from_the_start_of_the_file(read):
    with pytest.warns(RecordingWarning, match="below core:offset"):
        recording = read(
            [1, 2, 88, 3], captures=[{"sample_start": 0}, {"sample_start": 2, "header_bytes": 1}], offset=1000
        )
    assert values(recording) == [1, 2, 3]


def test_a_file_cut_inside_a_frame(read):
    with pytest.warns(RecordingWarning, match="only 1 of its 2 bytes"):
        assert values(read([1, 2, 3], "ci8", captures=[])) == [1, 2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_metadata_as_editors_save_it(tmp_path, encoding):
    meta = write_pair(tmp_path / "in", [1, 2])
    text = '{"global": {"core:datatype": "ri8",\r\n"core:author": "Łucja", "core:num_channels": 2.0},'
    meta.write_bytes((text + '"annotations": null}').encode(encoding))
    recording = read_sigmf(meta)
    assert recording.metadata["global"]["core:author"] == "Łucja"
    assert all_frames(recording).tolist() == [[1, 2]]
    assert recording.sample_rate is None


def test_a_fractional_rate_is_the_fraction_that_was_meant(read):
    assert read([], sample_rate=1_800_000 / 38).sample_rate == Fraction(1_800_000, 38)


def test_a_required_extension_is_reported(read):
    extensions = [{"name": name, "version": "1", "optional": name == "may"} for name in ("may", "must")]
    with pytest.warns(RecordingWarning, match="'must'"):
        read([], extensions=extensions)


def test_the_checksum_covers_the_whole_file_in_either_case(read):
    right = hashlib.sha512(b"\1\2").hexdigest().upper()
    done = []
    verify_checksum(read([1, 2], sha512=right, trailing_bytes=1), done.append)
    assert sum(done) == 2
    with pytest.raises(RecordingError, match="does not match core:sha512"):
        verify_checksum(read([1, 3], sha512=right, trailing_bytes=1), done.append)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"datatype": "cf32"}, "needs a byte order"),
        ({"datatype": "ci16_lexyz"}, "not a SigMF datatype"),
        ({"datatype": "rf16_le"}, "not a SigMF datatype"),
        ({"datatype": "ri24_le"}, "not a SigMF datatype"),
        ({"datatype": "ri64_le"}, "not a SigMF datatype"),
        ({"num_channels": 2**40}, "at most 1,048,576"),
        ({"datatype": None}, "has no 'core:datatype'"),
        ({"sample_rate": 0}, "core:sample_rate in global is 0"),
        ({"sample_rate": "48k"}, "core:sample_rate in global is '48k'"),
        ({"sample_rate": float("nan")}, "core:sample_rate in global is nan"),
        ({"num_channels": 0}, "1 or more"),
        ({"num_channels": True}, "whole number"),
        ({"Core:Num_Channels": 2}, "must be spelled 'core:num_channels'"),
        ({"trailing_bytes": 9}, "shorter than"),
        ({"metadata_only": True}, "no samples"),
        ({"core:dataset": "../elsewhere"}, "same directory"),
        ({"core:dataset": "x" * 256}, "same directory"),
        ({"core:dataset": "gone.bin"}, "gone.bin, is missing"),
        ({"captures": [{"sample_start": -1}]}, r"core:sample_start in captures\[0\]"),
        ({"annotations": [{"sample_start": 0, "sample_count": 1.5}]}, r"annotations\[0\] is 1.5"),
        ({"annotations": [{"label": "x"}]}, "has no 'core:sample_start'"),
    ],
)
def test_a_bad_field_is_refused_with_the_cause(read, fields, cause):
    with pytest.raises(RecordingError, match=cause):
        read([1, 2], **fields)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "empty"),
        (b'{"global": {},\n}', "not valid JSON.* line"),
        (b"[" * 100_000, "nested more than 64"),
        (b"[" * 65 + b"]" * 65, "more than 64 levels"),
        (b"[" + b"[]," * 2**21 + b"1]", "limit of 4,194,304 values"),
        (b'{"a": NaN, "b": 1, "b": 2}', "b is given twice"),
        (b"[]", "not a JSON object"),
        (b"{}", "has no 'global'"),
        (b'{"global": {"core:author": "\xe9"}}', "not UTF-8"),
        (b'{"global": {"core:sample_rate": 1, "core:sample_rate": 2}}', "given twice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_metadata_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "in.sigmf-meta").write_bytes(text)
    with pytest.raises(RecordingError, match=cause):
        read_sigmf(tmp_path / "in")


@pytest.mark.parametrize("key", ["a\nb", "\ud800", "k" * 10_000], ids=["newline", "surrogate", "long"])
def test_a_message_that_quotes_the_file_is_one_short_line(tmp_path, key):
    (tmp_path / "in.sigmf-meta").write_text(f"{{{json.dumps(key)}: 1, {json.dumps(key)}: 2}}")
    with pytest.raises(RecordingError, match="given twice") as caught:
        read_sigmf(tmp_path / "in")
    assert str(caught.value).isprintable()
    assert len(str(caught.value)) < 1000


def test_long_metadata_is_not_made_longer_by_indenting(monkeypatch):
    monkeypatch.setattr(_json, "_LONGEST_INDENTED", 10)
    assert _json.json_text({"a": 1}) == b'{\n    "a": 1\n}\n'
    assert _json.json_text({"a": [1, 2]}) == b'{"a": [1, 2]}\n'


def test_unusable_metadata_beside_a_raw_file_is_reported(tmp_path):
    write_pair(tmp_path / "in", bytes(4), "cu8", dataset="in.cu8", trailing_bytes="2")
    with pytest.warns(RecordingWarning, match="read as raw.*core:trailing_bytes"):
        assert len(open_recording(tmp_path / "in.cu8")) == 2


def test_a_given_centre_reaches_the_last_of_captures_that_start_together(tmp_path):
    captures = [{"sample_start": 0}, {"sample_start": 0, "frequency": 5}]
    recording = open_recording(write_pair(tmp_path / "in", [1], captures=captures), center_frequency=7)
    assert recording.captures == [(0, 1, {"core:frequency": 7})]


@pytest.fixture
def at_16k(read):
    return lambda **fields: sigmf_at_rate(read(bytes(100), **fields), Fraction(16000))


def column(segments, key):
    return [segment.get(f"core:{key}") for segment in segments]


def test_positions_follow_the_rate_and_the_offset(at_16k):
    metadata = at_16k(
        offset=1000,
        captures=[{"sample_start": 1030, "frequency": 7e6}, {"sample_start": 1000}],
        annotations=[
            {"sample_start": 1003, "sample_count": 30},
            {"sample_start": 1004, "sample_count": 1},
            {"sample_start": 1030},
        ],
    )
    assert json.dumps(metadata["global"]["core:sample_rate"]) == "16000"
    assert metadata["global"]["core:offset"] == 334
    assert metadata["captures"] == [
        {"core:sample_start": 334},
        {"core:sample_start": 344, "core:frequency": 7e6},
    ]
    assert column(metadata["annotations"], "sample_start") == [335, 336, 344]
    assert column(metadata["annotations"], "sample_count") == [10, 1, None]


def test_global_indices_show_only_the_gaps_that_there_were(at_16k):
    pairs = [(0, 1), (10, 11), (20, 321)]
    captures = at_16k(captures=[{"sample_start": at, "global_index": index} for at, index in pairs])[
        "captures"
    ]
    assert [each["core:global_index"] - each["core:sample_start"] for each in captures] == [1, 1, 101]


def test_a_capture_with_no_samples_left_is_dropped(at_16k):
    with pytest.warns(RecordingWarning, match="1 capture"):
        metadata = at_16k(captures=[{"sample_start": at, "frequency": at} for at in (0, 1, 2)])
    assert column(metadata["captures"], "frequency") == [0, 2]


def test_an_annotation_outside_the_new_band_is_reported(at_16k):
    bands = [{"sample_start": 0, "freq_lower_edge": 7e6, "freq_upper_edge": 7e6 + top} for top in (7e3, 9e3)]
    with pytest.warns(RecordingWarning, match="1 annotation"):
        metadata = at_16k(captures=[{"sample_start": 0, "frequency": 7e6}], annotations=bands)
    assert column(metadata["annotations"], "freq_upper_edge") == [7_007_000, 7_009_000]
