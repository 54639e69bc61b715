"""What a recording gives, by every route and on every device."""

import errno
import hashlib
import mmap
import os
import pickle
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import whitecap
from tests import kinds
from tests.io.files import SIGMF_DATATYPES, meaning, noise, write_pair
from tests.recordings import real_recording
from whitecap._backends.cuda import runtime
from whitecap.io import _dataset, _decoding, _stored_samples, open_recording
from whitecap.io._problems import RecordingWarning

pytestmark = pytest.mark.filterwarnings("error::whitecap.io._problems.RecordingWarning")


@pytest.fixture
def opened(tmp_path):
    def open_pair(*args, options=None, **fields):
        return open_recording(write_pair(tmp_path / "in", *args, **fields), **options or {})

    return open_pair


@pytest.fixture
def small_maps(monkeypatch):
    """Even a small file then takes several mapped windows."""
    monkeypatch.setattr(_stored_samples, "WINDOW_BYTES", 5000)
    monkeypatch.setattr(_dataset, "_MOST_UNMAPPED_BYTES", 0)


@pytest.fixture
def device(kind, monkeypatch):
    if kind.name == "emulated":
        monkeypatch.setattr(_decoding.gpu, "empty", lambda _, shape, dtype: runtime.empty(shape, dtype))
    return "cuda" if kind.name == "cupy" else None


@pytest.mark.usefixtures("small_maps")
@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("datatype", SIGMF_DATATYPES)
def test_every_datatype_is_scaled_without_loss(opened, datatype, channels):
    stored = noise(datatype, (3001, channels * (2 if datatype[0] == "c" else 1)))
    header = [{"sample_start": 0, "header_bytes": 1}]  # so that nothing is aligned
    recording = opened(b"x" + stored.tobytes(), datatype, header, num_channels=channels)
    expected = meaning(stored, datatype)[0 if channels == 1 else slice(None)]
    samples = recording.read()
    assert (len(recording), recording.channels, recording.datatype) == (3001, channels, datatype)
    assert samples.real.dtype == ("f8" if datatype[1:4] in ("f64", "i32", "u32") else "f4")
    assert samples.flags.writeable
    np.testing.assert_array_equal(samples, expected, strict=False)
    np.testing.assert_array_equal(np.concatenate(list(recording.blocks(1000)), axis=-1), expected)
    np.testing.assert_array_equal(recording.read(2990, 50), expected[..., 2990:])


@kinds.on(*kinds.LEAVES)
@pytest.mark.usefixtures("small_maps")
@pytest.mark.parametrize("datatype", ["cu8", "ci16_be", "cf32_le"])
def test_samples_arrive_on_the_device(opened, kind, device, datatype):
    stored = noise(datatype, (2000, 4))
    captures = [{"sample_start": 0}, {"sample_start": 7, "header_bytes": 3}]
    recording = opened(
        stored[:7].tobytes() + b"hdr" + stored[7:].tobytes(), datatype, captures, num_channels=2
    )
    samples, raw = recording.read(device=device), next(recording.blocks(9, device=device, raw=True))
    assert type(samples) is type(raw) is type(kind.wrap(np.zeros(1)))
    np.testing.assert_array_equal(kind.unwrap(samples), meaning(stored, datatype))
    unscaled = (
        stored[:9].view("<c8").T if datatype == "cf32_le" else stored[:9].reshape(9, 2, 2).swapaxes(0, 1)
    )
    np.testing.assert_array_equal(kind.unwrap(raw), unscaled)
    assert raw.dtype.isnative
    assert recording.read(2000, device=device).shape == (2, 0)


@kinds.on("dask", "dask_cupy")
@pytest.mark.parametrize(("channels", "frames"), [(1, 10), (2, 10), (1, 0)])
def test_a_dask_array_is_lazy_and_outlives_the_recording(opened, kind, channels, frames):
    stored = noise("ci16_le", (frames, 2 * channels))
    with opened(stored.tobytes(), "ci16_le", num_channels=channels) as recording:
        lazy = recording.to_dask(4, device="cuda" if kind.name == "dask_cupy" else None)
        assert recording.to_dask().npartitions == 1
    assert (lazy.chunks[-1], lazy.dtype) == ((4, 4, 2) if frames else (0,), np.complex64)
    expected = meaning(stored, "c")[0 if channels == 1 else slice(None)]
    np.testing.assert_array_equal(kind.unwrap(pickle.loads(pickle.dumps(lazy))), expected)


@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("n", [1, 3, 10, 11, 99])
def test_blocks_of_any_length_tile_the_recording(opened, monkeypatch, channels, n):
    monkeypatch.setattr(_decoding, "_LEAST_READ_COMPONENTS", 40)
    recording = opened(noise("ci8", (31, 2 * channels)).tobytes(), "ci8", num_channels=channels)
    expected = [recording.read(start, n, raw=True).tolist() for start in range(0, 31, n)]
    assert [block.tolist() for block in recording.blocks(n, raw=True)] == expected


def test_16384_is_a_half_by_every_route(opened):
    recording = opened(np.array([16384], "<i2").tobytes(), "ri16_le")
    pytest.importorskip("dask")
    routes = recording.read(), recording.read(0, 1), *recording.blocks(5), recording.to_dask().compute()
    assert [each.tolist() for each in routes] == [[0.5]] * 4


def test_the_scale_and_the_zero_level_can_be_chosen(opened):
    assert opened([0, 128, 255], "ru8").read().tolist() == [-1, 0, 0.9921875]
    symmetric = opened([0, 255], "ru8", options={"zero_level": 127.5, "full_scale": 127.5})
    assert symmetric.read() == pytest.approx([-1, 1], rel=2e-7)
    assert opened(np.float32([3]).tobytes(), "rf32_le", options={"full_scale": 2}).read().tolist() == [1.5]


def test_wide_samples_are_not_rounded_to_single_precision(opened):
    assert opened(np.complex128([1 + 1e-12]).tobytes(), "cf64_le").read().tolist() == [1 + 1e-12]
    unscaled = opened(np.int32([16777217]).tobytes(), "ri32_le", options={"full_scale": 1})
    assert unscaled.read().tolist() == unscaled.read(raw=True).tolist() == [16777217]


def by_segment(recording, segments):
    return [recording.read(start, count, raw=True).tolist() for start, count, _ in segments]


def test_each_capture_starts_after_its_header(opened):
    captures = [{"sample_start": at, "header_bytes": 2, "frequency": at} for at in (0, 3)]
    recording = opened([99, 99, 1, 2, 3, 88, 88, 4, 5, 6], captures=captures)
    assert by_segment(recording, recording.captures) == [[1, 2, 3], [4, 5, 6]]
    recording = opened([99, 99, 1, 2, 3, 77], captures=captures[:1], trailing_bytes=1)
    assert by_segment(recording, recording.captures) == [[1, 2, 3]]


def test_indices_count_from_the_offset(opened):
    captures = [{"sample_start": 1000, "frequency": 7e6}, {"sample_start": 1002}]
    annotations = [
        {"sample_start": 1001, "label": "to the end of its capture"},
        {"sample_start": 1002, "sample_count": 2},
        {"sample_start": 1003, "sample_count": 50},
        {"sample_start": 2000},
    ]
    recording = opened([0, 1, 2, 3], captures=captures, annotations=annotations, offset=1000)
    assert recording.captures == [(0, 2, {"core:frequency": 7e6}), (2, 2, {})]
    assert by_segment(recording, recording.annotations) == [[1], [2, 3], [3], []]
    assert recording.annotations[0].fields == {"core:label": "to the end of its capture"}
    assert recording.center_frequency == 7e6


def test_no_captures_means_one(opened):
    recording = opened([1, 2], captures=[])
    assert (recording.captures, recording.center_frequency) == ([(0, 2, {})], None)


def test_captures_join_unless_they_differ_or_samples_were_lost(opened):
    places = [(0, 100), (2, 102), (4, 110), (50, 156)]
    captures = [{"sample_start": at, "global_index": index, "frequency": 1e6} for at, index in places]
    assert [each[:2] for each in opened(bytes(6), captures=captures).captures] == [(0, 4), (4, 2)]


def test_cut_and_empty_data_files(opened):
    with pytest.warns(RecordingWarning, match="only 3 of its 4 bytes"):
        assert opened([0, 64, 0, 192, 1, 2, 3], "ci16_le").read().tolist() == [0.5 - 0.5j]
    empty = opened([], "ci16_le")
    assert (len(empty), empty.read().shape, list(empty.blocks(3))) == (0, (0,), [])


def test_the_checksum_is_verified_only_on_request(opened):
    right, checked = hashlib.sha512(b"\1\2").hexdigest().upper(), {"checksum": True}
    assert len(opened([1, 2], sha512=right, options=checked)) == len(opened([1, 3], sha512=right)) == 2
    with pytest.raises(ValueError, match="does not match"):
        opened([1, 3], sha512=right, options=checked)
    with pytest.raises(ValueError, match="no checksum"):
        opened([1, 2], options=checked)


def test_arguments_take_the_place_of_metadata(opened):
    assert opened([1], sample_rate=None).sample_rate is None
    options = {"datatype": "CF32_LE", "sample_rate": np.float32(2e6), "center_frequency": 0}
    captures = [{"sample_start": at, "frequency": hertz} for at, hertz in enumerate([5, 6])]
    recording = opened(bytes(16), "cf32", captures, options=options)
    assert (len(recording), recording.sample_rate, recording.center_frequency) == (2, 2e6, 0)
    assert recording.metadata["core:sample_rate"] == 2e6
    assert [each.fields["core:frequency"] for each in recording.captures] == [0, 6]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("meta", "data"),
    [(".SIGMF-META", ".SIGMF-DATA"), (".sigmf-meta", ".SIGMF-DATA"), (".SigMF-meta", ".SigMF-data")],
)
def test_files_as_people_save_them_read_like_clean_ones(tmp_path, encoding, meta, data):
    clean = write_pair(
        tmp_path / "clean", [1, 2], author="Zoë", annotations=[{"sample_start": 1, "label": "é"}]
    )
    text = clean.read_text().replace(",", ",\r\n").replace("\\u00eb", "ë").replace("\\u00e9", "é")
    base = str(tmp_path / "Relevé 2.4M")
    (tmp_path / (base + meta)).write_bytes(text.encode(encoding))
    (tmp_path / (base + data)).write_bytes(b"\1\2")
    facts = [
        (each.read().tolist(), each.sample_rate, each.metadata, each.annotations)
        for each in map(open_recording, (clean, base, base + meta, os.fsencode(base + data)))
    ]
    assert facts == facts[:1] * 4


def test_a_named_dataset_is_found_from_either_side_whatever_the_form_of_its_accents(tmp_path):
    meta = write_pair(
        tmp_path / "été", [9, 1, 2], captures=[{"sample_start": 0, "header_bytes": 1}], dataset="été.dat"
    )
    assert open_recording(tmp_path / "été.dat").read(raw=True).tolist() == [1, 2]
    (tmp_path / "été.dat").rename(tmp_path / unicodedata.normalize("NFD", "été.DAT"))
    assert open_recording(meta).read(raw=True).tolist() == [1, 2]


def test_oversized_metadata_is_refused_unread(tmp_path):
    os.truncate(write_pair(tmp_path / "in", []), 2**27 + 1)
    with pytest.raises(ValueError, match="limit is 128 MiB"):
        open_recording(tmp_path / "in")


@pytest.mark.usefixtures("small_maps")
def test_a_shrinking_file_is_an_error_and_spares_what_was_read(opened, tmp_path):
    blocks = opened(np.ones(2**19, "<f4").tobytes(), "rf32_le").blocks(1200)
    first = next(blocks)
    os.truncate(tmp_path / "in.sigmf-data", 0)
    assert first.sum() == 1200
    with pytest.raises(ValueError, match="became shorter"):
        list(blocks)


@pytest.mark.usefixtures("small_maps")
def test_a_file_system_without_maps(opened, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.ENODEV, "No such device")

    monkeypatch.setattr(mmap, "mmap", refuse)
    assert opened([1, 2]).read(raw=True).tolist() == [1, 2]


def test_samples_past_4_gib(tmp_path):
    with (tmp_path / "long.cs8").open("wb") as file:
        file.seek(2**33)
        file.write(bytes([64, 192]))
    recording = open_recording(tmp_path / "long.cs8")
    assert (len(recording), recording.read(2**32 - 1).tolist()) == (2**32 + 1, [0, 0.5 - 0.5j])


def test_threads_copies_and_a_replaced_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_pair(tmp_path / "in", range(100))
    recording = open_recording("in")
    monkeypatch.chdir("/")
    assert pickle.loads(pickle.dumps(recording)).read(98, raw=True).tolist() == [98, 99]
    whitecap.io.write_recording(tmp_path / "in", np.zeros(500), 1)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda at: recording.read(at, 1, raw=True)[0], range(100))) == list(range(100))


@pytest.mark.parametrize(
    ("use", "error", "cause"),
    [
        (lambda path: open_recording(path, sample_rate=0), ValueError, "above 0"),
        (lambda path: open_recording(path, sample_rate="2M"), TypeError, "sample_rate must be a real number"),
        (lambda path: open_recording(path, center_frequency=np.nan), ValueError, "finite"),
        (lambda path: open_recording(path, full_scale=0), ValueError, "above 0"),
        (lambda path: open_recording(path, np.uint8), TypeError, "such as 'cu8'"),
        (lambda path: open_recording(path, "cs16"), ValueError, "write ci16_le"),
        (lambda path: open_recording(path.with_name("gone.cu8")), FileNotFoundError, "gone.cu8"),
        (lambda path: open_recording(path.parent), ValueError, "directory"),
        (lambda path: open_recording(path).read(-1), ValueError, "start must be 0 or more"),
        (lambda path: open_recording(path).read(3), ValueError, "has 2 samples"),
        (lambda path: open_recording(path).read(0, 1.5), TypeError, "count must be a whole number"),
        (lambda path: open_recording(path).read(device="tpu"), ValueError, "tpu"),
        (lambda path: open_recording(path).blocks(0), ValueError, "n must be 1 or more"),
    ],
)
def test_bad_arguments_name_the_cause(tmp_path, use, error, cause):
    with pytest.raises(error, match=cause):
        use(write_pair(tmp_path / "in", [1, 2]))


def test_a_closed_recording_says_so(opened):
    with opened([1]) as recording:
        pass
    with pytest.raises(ValueError, match="closed"):
        recording.read()


def test_the_logo():
    recording = open_recording(real_recording("sigmf_logo.sigmf-meta"), checksum=True)
    assert (len(recording), recording.sample_rate, len(recording.annotations)) == (288_000, 48_000, 3)
    assert recording.read(0, 3, raw=True).T.tolist() == [[-1, 0], [2, 0], [-2, 0]]
    rms = np.sqrt(np.mean(np.square(recording.read(), dtype=np.float64), axis=-1))
    assert rms == pytest.approx([0.16433, 0.16414], abs=5e-6)
    start, count, _ = recording.annotations[2]
    assert (start, start + count) == (186_000, 282_000)
    slow = whitecap.signal.resample_poly(recording.read(start, count), 1, 48, axis=-1)
    hertz, power = whitecap.signal.periodogram(slow, 1000, "hann", nfft=2**17)
    assert hertz[power.argmax(axis=-1)] == pytest.approx([196.72, 78.77], abs=0.02)
