"""`convert`, `info FILE`, and `resample` between formats."""

import contextlib
import io
import itertools
import json
import re
import time

import numpy as np
import pytest
import scipy.signal

from tests.io import files
from tests.recordings import real_recording
from whitecap.io import open_recording

STORED = files.noise("ci8", (500, 2)) // 2
IQ = files.meaning(STORED, "c")[0]
SHORTS = (STORED.astype("<i2") * 256).tobytes()
SOURCES = ["in.sigmf-meta", "in.sigmf.gz", "in.wav", "in.sdriq", "in24.sdriq", "g_7M_250k.cs8"]
TARGETS = ["out.sigmf-meta", "out.sigmf", "out.wav", "out.sdriq", "out.cu8", "out.cf32"]


@pytest.fixture(autouse=True)
def _sources(tmp_path, monkeypatch):
    """The same signal, at 250 kHz around 7 MHz, in every format."""
    monkeypatch.chdir(tmp_path)
    captures = [{"sample_start": 0, "frequency": 7e6}]
    files.write_pair(tmp_path / "in", SHORTS, "ci16_le", captures, sample_rate=250e3)
    files.write_archive(tmp_path / "in.sigmf.gz", files.contents(tmp_path))
    wav = files.riff(files.fmt(channels=2, rate=250_000), files.auxi(7_000_000), files.chunk(b"data", SHORTS))
    (tmp_path / "in.wav").write_bytes(wav)
    (tmp_path / "in.sdriq").write_bytes(files.sdriq(SHORTS, centre=7_000_000))
    (tmp_path / "in24.sdriq").write_bytes(
        files.sdriq((STORED.astype("<i4") << 16).tobytes(), centre=7_000_000, bits=24)
    )
    (tmp_path / "g_7M_250k.cs8").write_bytes(STORED.tobytes())
    (tmp_path / "in.bin").write_bytes(STORED.tobytes())
    (tmp_path / "stereo.wav").write_bytes(files.riff(files.fmt(channels=2), files.chunk(b"data", SHORTS)))


@pytest.mark.parametrize(("source", "target"), list(itertools.product(SOURCES, TARGETS)))
def test_every_format_converts_to_every_other(whitecap, source, target):
    outcome = whitecap("convert", source, target)
    assert (outcome.status, outcome.err) == (0, "")
    result = open_recording(target)
    np.testing.assert_array_equal(result.read(), IQ)
    if not target.startswith("out.c"):
        assert (result.sample_rate, result.center_frequency) == (250e3, 7e6)
    if "sigmf" in target:
        pytest.importorskip("sigmf").fromfile(target).validate()


@pytest.mark.parametrize(("source", "target"), list(zip(SOURCES, TARGETS, strict=True)))
def test_every_format_is_resampled(whitecap, device, source, target):
    assert whitecap("resample", source, target, "--rate", "100k", "--device", device).status == 0
    result = open_recording(target)
    step = {"cu8": 2**-7, "ci16_le": 2**-15}.get(result.datatype, 2**-23)
    error = result.read() - scipy.signal.resample_poly(IQ, 2, 5)
    assert max(abs(error.real).max(), abs(error.imag).max()) <= step / 2 + 1e-12
    assert result.sample_rate == (None if target.startswith("out.c") else 100e3)


def test_options_say_what_the_file_does_not(whitecap, tmp_path):
    options = "--datatype CI8 --sample-rate 2.4MS/s --center -1.5k --out-datatype cf64_be"
    outcome = whitecap("convert", "in.bin", "out", *options.split())
    assert outcome.out == "Wrote out.sigmf-meta: 500 frames of cf64_be at 2,400,000 Hz, from ci8\n"
    assert (tmp_path / "out.sigmf-data").read_bytes() == IQ.astype(">c16").tobytes()
    assert open_recording("out").center_frequency == -1500


def test_stereo_named_as_iq_is_marked_in_the_result(whitecap):
    assert (
        whitecap("convert", "stereo.wav", "stereo.wav", "--datatype", "ci16_le", "--center", "7M").status == 0
    )
    np.testing.assert_array_equal(open_recording("stereo.wav").read(), IQ)
    assert open_recording("stereo.wav").center_frequency == 7e6


def test_metadata_is_kept_or_its_loss_is_reported(whitecap, tmp_path):
    logo = real_recording("sigmf_logo.sigmf-meta")
    assert whitecap("convert", logo, "out.sigmf").err == whitecap("convert", "out.sigmf", "out").err == ""
    assert json.loads((tmp_path / "out.sigmf-meta").read_text()) == json.loads(logo.read_text())
    assert "3 annotation(s)" in whitecap("convert", logo, "out.wav").err
    packets = real_recording("swiatowid-ax25.wav")
    assert "left out: LIST" in whitecap("convert", packets, "out").err
    assert whitecap("convert", packets, "out.wav", "--out-datatype", "rf32_le").err == ""
    assert b"LIST" in (tmp_path / "out.wav").read_bytes()[-200:]


def test_progress_shows_on_a_terminal(whitecap, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert re.search("Converting.*100%", whitecap("convert", "in", "out").err)


def test_a_cut_file_gets_one_warning(whitecap, tmp_path):
    (tmp_path / "cut.cs16").write_bytes(SHORTS[:-1])
    outcome = whitecap("convert", "cut.cs16", "out")
    assert (
        outcome.err
        == "whitecap: warning: cut.cs16: the last frame has only 3 of its 4 bytes and is left out\n"
    )
    assert len(open_recording("out")) == 499


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("convert in.bin out", "--datatype"),
        ("convert in.bin out.wav --datatype ci8", "--sample-rate"),
        ("convert in.bin out --datatype cs8", "write ci8"),
        ("convert stereo.wav out.cs16", "give ci16_le as datatype= or --datatype"),
        ("convert in out --out-datatype rf32_le", "are complex"),
        ("convert in out --center 7x", "not a frequency"),
        ("convert in out.mp3", "does not write"),
        ("convert broken out", "not valid JSON"),
        ("convert damaged out", "does not match"),
        ("convert two.sigmf out", "as in two.sigmf/a"),
        ("info broken", "not valid JSON"),
        ("info in.bin", "--datatype"),
        ("info two.sigmf/c", "no 'c'"),
        ("info damaged --checksum", "does not match"),
        ("info in.wav --checksum", "no checksum"),
        ("info --checksum", "name one"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(whitecap, tmp_path, arguments, cause):
    files.write_pair(tmp_path / "broken", [1]).write_text('{"global": ')
    files.write_pair(tmp_path / "damaged", [1], sha512="0" * 128)
    files.write_archive(tmp_path / "two.sigmf", files.pair_members("a", [1]) | files.pair_members("b", [2]))
    before = files.contents(tmp_path)
    whitecap(*arguments.split()).assert_fails_with(cause)
    assert files.contents(tmp_path) == before


def lines(outcome):
    assert (outcome.status, outcome.err) == (0, "")
    return [" ".join(line.split()) for line in outcome.out.splitlines()]


@pytest.mark.parametrize("source", SOURCES)
def test_info_describes_every_format(whitecap, source):
    expected = {"Samples 500", "Rate 250,000 Hz", "Duration 0.002 s", "Centre 7,000,000 Hz"}
    assert expected < set(lines(whitecap("info", source)))


def test_info_lists_captures_gaps_and_annotations(whitecap, tmp_path):
    captures = [
        {"sample_start": 0, "global_index": 0},
        {"sample_start": 60, "global_index": 65, "frequency": 9},
    ]
    annotations = [{"sample_start": at, "sample_count": 1, "label": "a\x1b[2J\nb"} for at in range(12)]
    files.write_pair(tmp_path / "in", bytes(100), "ri8", captures, annotations, sample_rate=0.5)
    assert {
        "Duration 0:03:20.000",
        "40 samples from 60: 9 Hz, after 5 lost samples",
        "Annotations 12, the first 10 of them:",
        r"1 samples from 9: a\x1b[2J b",
    } < set(lines(whitecap("info", "in")))


def test_info_lists_the_recordings_of_an_archive(whitecap, tmp_path):
    files.write_archive(tmp_path / "two.sigmf", files.pair_members("a", [1]) | files.pair_members("b", [2]))
    assert lines(whitecap("info", "two.sigmf")) == ["Holds 2 recordings", "two.sigmf/a", "two.sigmf/b"]


def test_info_verifies_the_logo(whitecap):
    shown = lines(whitecap("info", real_recording("sigmf_logo.sigmf-data"), "--checksum"))
    assert {"Checksum SHA-512, matches", "96,000 samples from 186,000: logo steady"} < set(shown)


def test_info_prints_what_the_output_can_encode(whitecap, tmp_path):
    meta = files.write_pair(tmp_path / "in", [1], author="Zoë\N{NO-BREAK SPACE}Łuk")
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)) as out:
        assert whitecap("info", meta).status == 0
    assert "Zoë\N{NO-BREAK SPACE}\\u0141uk" in out.buffer.getvalue().decode("cp1252")


def test_a_start_without_a_zone_is_in_utc(whitecap, tmp_path):
    captures = [{"sample_start": 0, "datetime": "2024-05-06T12:00:00"}]
    meta = files.write_pair(tmp_path / "in", bytes(4), "ci16_le", captures)
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TZ", "EST5")
            time.tzset()
            whitecap("convert", meta, tmp_path / "out.sdriq")
    finally:
        time.tzset()
    assert "2024-05-06T12:00:00.000Z" in whitecap("info", tmp_path / "out.sdriq").out
