import hashlib
import json
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
import scipy.io.wavfile
import scipy.signal

from tests.io.files import (
    FLOAT,
    PCM,
    SIGMF_DATATYPES,
    chunk,
    component_dtype,
    contents,
    fmt,
    pcm16,
    riff,
    wav_samples,
    write_pair,
)
from tests.recordings import real_recording
from whitecap.cli import _conversion
from whitecap.cli._rate_option import parse_rate


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(_conversion, "_BLOCK_COMPONENTS", 701)


@pytest.fixture
def tone(tmp_path):
    samples = (9000 * np.sin(np.arange(1000) / 9)).astype(np.int16)
    (tmp_path / "in.wav").write_bytes(riff(fmt(), pcm16(samples)))
    return samples


def noise(dtype, shape, bits=None):
    """At half of full scale, so that little of it clips."""
    values = np.random.default_rng(0).uniform(-0.5, 0.5, shape)
    if dtype.kind != "f":
        values = (values + (dtype.kind == "u")) * 2.0 ** ((bits or 8 * dtype.itemsize) - 1)
    return values.astype(dtype)


def assert_equals_scipy(result, original, up, down, unused_bits=0):
    """`result` is the storable value nearest to SciPy's, give or take float64 rounding."""
    assert result.dtype == original.dtype
    dtype = original.dtype
    full_scale = 1.0 if dtype.kind == "f" else 2.0 ** (8 * dtype.itemsize - 1)
    zero = full_scale if dtype.kind == "u" else 0.0
    expected = scipy.signal.resample_poly(original.astype(np.float64) - zero, up, down, axis=0)
    if dtype.kind == "f":
        step = np.spacing(np.abs(expected).astype(dtype))
    else:
        step = 2.0**unused_bits
        expected = expected.clip(-full_scale, full_scale - step)
        assert not np.any(result.astype(np.int64) % step)
    assert result.shape == expected.shape
    assert np.all(np.abs(result.astype(np.float64) - zero - expected) <= step / 2 + 1e-14 * full_scale)


def test_the_real_wav_recording(whitecap, device, tmp_path):
    source = real_recording("swiatowid-ax25.wav")
    outcome = whitecap("resample", source, "out.wav", "--rate", "44.1k", "--device", device)
    assert outcome.status == 0
    assert outcome.out.endswith("on the GPU\n" if device == "cuda" else "on the CPU\n")
    rate, result = scipy.io.wavfile.read("out.wav")
    assert rate == 44100
    assert_equals_scipy(result, scipy.io.wavfile.read(source)[1], 147, 160)
    original = source.read_bytes()
    assert (tmp_path / "out.wav").read_bytes().endswith(original[original.rindex(b"LIST") :])


def test_the_real_sigmf_recording(whitecap, device, tmp_path):
    source = real_recording("sigmf_logo.sigmf-meta")
    outcome = whitecap("resample", source, "out.sigmf-meta", "--rate", 44100, "--device", device)
    assert (outcome.status, outcome.err) == (0, "")
    data = (tmp_path / "out.sigmf-data").read_bytes()
    original = np.fromfile(source.with_suffix(".sigmf-data"), "<i2").reshape(-1, 2)
    assert_equals_scipy(np.frombuffer(data, "<i2").reshape(-1, 2), original, 147, 160)
    expected = json.loads(source.read_text())
    expected["global"] |= {"core:sample_rate": 44100, "core:sha512": hashlib.sha512(data).hexdigest()}
    spans = [(5513, 38587), (44100, 126788), (170888, 88200)]
    for annotation, (start, count) in zip(expected["annotations"], spans, strict=True):
        annotation |= {"core:sample_start": start, "core:sample_count": count}
    assert json.loads((tmp_path / "out.sigmf-meta").read_text()) == expected


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("tag", "bits", "dtype"),
    [(PCM, 8, "u1"), (PCM, 16, "i2"), (PCM, 24, "i4"), (PCM, 32, "i4"), (FLOAT, 32, "f4"), (FLOAT, 64, "f8")],
)
def test_every_wav_format(whitecap, device, tmp_path, tag, bits, dtype, order):
    data = chunk(b"data", wav_samples(noise(np.dtype(dtype), (1001, 3), bits), tag, bits, order), order)
    (tmp_path / "in.wav").write_bytes(riff(fmt(tag, 3, 48000, bits, order), data, order=order))
    assert whitecap("resample", "in.wav", "out.wav", "--rate", "44100", "--device", device).status == 0
    assert fmt(tag, 3, 44100, bits, order) in (tmp_path / "out.wav").read_bytes()
    result, original = (scipy.io.wavfile.read(name)[1] for name in ("out.wav", "in.wav"))
    assert_equals_scipy(result, original, 147, 160, unused_bits=8 if bits == 24 else 0)


def test_the_channel_mask_and_valid_bits_are_kept(whitecap, device, tmp_path):
    data = chunk(b"data", wav_samples(16 * noise(np.dtype("i4"), (500, 2), bits=20), PCM, 24))
    layout = {"channels": 2, "bits": 24, "valid_bits": 20, "mask": 0x30}
    (tmp_path / "in.wav").write_bytes(riff(fmt(**layout), data))
    assert whitecap("resample", "in.wav", "out.wav", "--rate", "96k", "--device", device).status == 0
    assert fmt(rate=96000, **layout) in (tmp_path / "out.wav").read_bytes()
    result, original = (scipy.io.wavfile.read(name)[1] for name in ("out.wav", "in.wav"))
    assert_equals_scipy(result, original, 2, 1, unused_bits=12)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("datatype", SIGMF_DATATYPES)
def test_every_sigmf_datatype(whitecap, device, tmp_path, datatype):
    original = noise(component_dtype(datatype), (1001, 4 if datatype[0] == "c" else 2))
    write_pair(tmp_path / "in", original.tobytes(), datatype, num_channels=2)
    assert whitecap("resample", "in", "out", "--rate", "44100", "--device", device).status == 0
    result = np.fromfile("out.sigmf-data", original.dtype).reshape(-1, original.shape[1])
    assert_equals_scipy(result, original, 147, 160)


def test_sigmf_rates_may_be_fractional(whitecap, tmp_path):
    original = noise(np.dtype("<f4"), 999)
    write_pair(tmp_path / "in", original.tobytes(), "rf32_le", sample_rate=1_800_000 / 38)
    assert whitecap("resample", "in", "out", "--rate", "1562.5").status == 0
    assert json.loads((tmp_path / "out.sigmf-meta").read_text())["global"]["core:sample_rate"] == 1562.5
    assert_equals_scipy(np.fromfile("out.sigmf-data", "<f4"), original, 19, 576)


def test_a_non_conforming_dataset_becomes_a_plain_valid_pair(whitecap, tmp_path):
    sigmf = pytest.importorskip("sigmf")
    original = noise(np.dtype("<i2"), 200)
    write_pair(
        tmp_path / "in",
        b"head" + original[:90].tobytes() + b"head" + original[90:].tobytes() + b"end",
        "ri16_le",
        captures=[{"sample_start": at, "header_bytes": 4} for at in (0, 90)],
        annotations=[{"sample_start": 30, "sample_count": 170, "lab:operator": "Łucja"}],
        dataset="in.dat",
        trailing_bytes=3,
        version=None,
        author=None,
        extensions=[{"name": "lab", "version": "1.0.0", "optional": True}],
    )
    assert whitecap("resample", "in", "out", "--rate", "96k").status == 0
    result = sigmf.fromfile("out.sigmf-meta")
    result.validate()
    assert result.get_captures() == [{"core:sample_start": 0}, {"core:sample_start": 180}]
    assert result.get_annotations() == [
        {"core:sample_start": 60, "core:sample_count": 340, "lab:operator": "Łucja"}
    ]
    assert_equals_scipy((result.read_samples() * 2**15).astype("<i2"), original, 2, 1)


@pytest.mark.parametrize("frames", [0, 1, 2])
def test_the_shortest_recordings(whitecap, device, tmp_path, frames):
    original = np.full((frames, 2), 1000, "<i2")
    (tmp_path / "in.wav").write_bytes(riff(fmt(channels=2), pcm16(original)))
    assert whitecap("resample", "in.wav", "out.wav", "--rate", "96k", "--device", device).status == 0
    assert_equals_scipy(scipy.io.wavfile.read("out.wav")[1], original, 2, 1)


@pytest.mark.usefixtures("small_blocks")
def test_clipped_samples_are_counted(whitecap, device, tmp_path):
    square = np.tile(np.repeat(np.array([32767, -32768], "<i2"), 50), 20)
    (tmp_path / "in.wav").write_bytes(riff(fmt(), pcm16(square)))
    outcome = whitecap("resample", "in.wav", "out.wav", "--rate", "96k", "--device", device)
    unclipped = scipy.signal.resample_poly(square.astype(float), 2, 1).round()
    count = np.count_nonzero((unclipped > 32767) | (unclipped < -32768))
    assert outcome.status == 0
    assert (
        outcome.err == f"whitecap: warning: out.wav: {count:,} sample(s) passed full scale and were clipped\n"
    )
    assert_equals_scipy(scipy.io.wavfile.read("out.wav")[1], square, 2, 1)


def test_an_equal_rate_copies_every_bit(whitecap, tmp_path):
    data = np.random.default_rng(0).bytes(8000)  # NaNs of both kinds among them
    write_pair(tmp_path / "in", data, "cf32_le")
    assert whitecap("resample", "in", "out", "--rate", "48k").status == 0
    assert (tmp_path / "out.sigmf-data").read_bytes() == data


def test_the_output_may_be_the_input(whitecap, tone, tmp_path):
    assert whitecap("resample", "in.wav", "in.wav", "--rate", "96k").status == 0
    assert_equals_scipy(scipy.io.wavfile.read("in.wav")[1], tone, 2, 1)
    write_pair(tmp_path / "in", tone.tobytes(), "ri16_le")
    assert whitecap("resample", "in.sigmf-data", "in", "--rate", "96k").status == 0
    assert_equals_scipy(np.fromfile("in.sigmf-data", "<i2"), tone, 2, 1)
    assert sorted(contents(tmp_path)) == ["in.sigmf-data", "in.sigmf-meta", "in.wav"]


@pytest.mark.parametrize(("frames", "rate"), [(2_000_000, 44100), (50_000, 48000 * 40)])
def test_memory_does_not_grow_with_the_input_or_the_output(whitecap, tmp_path, monkeypatch, frames, rate):
    monkeypatch.setattr(_conversion, "_BLOCK_COMPONENTS", 2**14)
    (tmp_path / "in.wav").write_bytes(riff(fmt(), pcm16(np.zeros(frames))))
    arguments = "resample", "in.wav", "out.wav", "--rate", rate, "--device", "cpu"
    whitecap(*arguments)  # imports and compiles
    tracemalloc.start()
    try:
        assert whitecap(*arguments).status == 0
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < (tmp_path / "out.wav").stat().st_size / 2


@pytest.mark.usefixtures("tone")
def test_progress_shows_on_a_terminal_only(whitecap, monkeypatch):
    assert whitecap("resample", "in.wav", "out.wav", "--rate", "96k").err == ""
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    shown = whitecap("resample", "in.wav", "out.wav", "--rate", "96k").err
    assert "Resampling" in shown
    assert "100%" in shown


@pytest.mark.parametrize(
    ("text", "hertz"),
    [
        ("44100", 44100),
        ("44100.0", 44100),
        ("44.1k", 44100),
        ("44.1 kHz", 44100),
        ("1.001K", 1001),
        ("2.4M", 2_400_000),
        ("2.4e6", 2_400_000),
        ("1G", 10**9),
        (".1", Fraction(1, 10)),
    ],
)
def test_rates_as_people_type_them(text, hertz):
    assert parse_rate(text) == hertz


@pytest.mark.usefixtures("tone")
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("in.wav out.wav --rate 0", "0 is zero"),
        ("in.wav out.wav --rate -8k", "-8k is negative"),
        ("in.wav out.wav --rate 44100.5", "44100.5 Hz is fractional"),
        ("in.wav out.wav --rate 44,100", "not a rate"),
        ("in.wav out.wav --rate 2.4m", "not a rate"),
        ("in.wav out.wav --rate nan", "not a rate"),
        ("in.wav out.wav --rate 1e999", "too large"),
        ("in.wav out.wav --rate 3G", "WAV holds rates up to"),
        ("in.wav out.wav --rate 5000011", "5000011/48000 in lowest terms"),
        ("in.wav out.wav", "--rate"),
        ("in.wav out.wav --rate 8k --device tpu", "tpu"),
        ("gone.wav out.wav --rate 8k", "gone.wav: No such file"),
        ("out.wav in.wav --rate 8k", "not a WAV file"),
        (". out.wav --rate 8k", "directory"),
        ("in.wav . --rate 8k", "directory"),
        ("in.wav gone/out.wav --rate 8k", "there is no directory"),
        ("in.wav out.flac --rate 8k", "does not write this kind of file"),
        ("in . --rate 8k", "directory"),
        ("in out --rate 2e12", "the limit is 1e+12 Hz"),
        ("in out --rate 48000.0001", "simpler ratio"),
        ("rateless out --rate 8k", "give it with --sample-rate"),
        ("damaged out --rate 8k", "does not match core:sha512"),
        ("out.sigmf out --rate 8k", "SigMF archive"),
        ("alone.sigmf-data out --rate 8k", "alone.sigmf-meta, is missing"),
    ],
)
def test_bad_input_names_the_cause_and_changes_no_file(whitecap, tmp_path, arguments, cause):
    write_pair(tmp_path / "in", [1, 2])
    write_pair(tmp_path / "rateless", [1, 2], sample_rate=None)
    write_pair(tmp_path / "damaged", [1, 2], sha512="0" * 128)
    for name in ("out.wav", "out.sigmf-meta", "out.sigmf-data", "out.sigmf", "alone.sigmf-data"):
        (tmp_path / name).write_bytes(b"precious")
    before = contents(tmp_path)
    whitecap("resample", *arguments.split()).assert_fails_with(cause)
    assert contents(tmp_path) == before


@pytest.mark.usefixtures("tone")
def test_without_a_gpu_auto_takes_the_cpu_and_cuda_says_why(whitecap, no_gpu, monkeypatch):
    arguments = "resample", "in.wav", "out.wav", "--rate", "96k"
    assert whitecap(*arguments).out.endswith("on the CPU\n")
    whitecap(*arguments, "--device", "cuda").assert_fails_with(no_gpu)
    monkeypatch.setenv("WHITECAP_DEVICE", "cuda")
    whitecap(*arguments).assert_fails_with(no_gpu)
    assert whitecap(*arguments, "--device", "cpu").status == 0
