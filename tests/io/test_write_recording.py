import errno
import os
import shutil
import tarfile
import wave

import numpy as np
import pytest

from tests.io.files import SIGMF_DATATYPES, contents, meaning, noise
from whitecap.io import _write_recording, open_recording, write_recording
from whitecap.io._choose_target import choose_target
from whitecap.io._problems import RecordingWarning
from whitecap.io._sample_format import SampleFormat
from whitecap.io._target import Signal
from whitecap.io._writing import keeping_what_arrives

pytestmark = pytest.mark.filterwarnings("error::whitecap.io._problems.RecordingWarning")

IQ = meaning(noise("ci8", (301, 2)), "c")[0].astype(np.complex64)  # exact in every datatype
CONTAINERS = ["a.sigmf-meta", "a.sigmf", "a.wav", "a.sdriq", "a.cu8"]


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(path):
    return open_recording(path).read()


def by_sigmf_package(path):
    """It verifies the checksum too."""
    recording = pytest.importorskip("sigmf").fromfile(str(path))
    recording.validate()
    return recording


@pytest.mark.parametrize("datatype", SIGMF_DATATYPES)
def test_the_sigmf_package_reads_back_every_datatype(datatype):
    samples = IQ if datatype[0] == "c" else IQ.real
    write_recording("a", samples, 1.8e6 / 38, 100.3e6, datatype=datatype)
    theirs = by_sigmf_package("a.sigmf-meta")
    assert theirs.get_global_field("core:datatype") == datatype
    assert theirs.get_global_field("core:sample_rate") == 1.8e6 / 38
    assert theirs.get_captures() == [{"core:sample_start": 0, "core:frequency": 100.3e6}]
    np.testing.assert_array_equal(theirs.read_samples(), samples)
    np.testing.assert_array_equal(open_recording("a", checksum=True).read(), samples)


def test_the_sigmf_package_reads_back_an_archive_of_two_channels():
    samples = np.stack([IQ, -IQ])
    write_recording("été.sigmf", iter(np.split(samples, [0, 7], axis=1)), 8000)
    np.testing.assert_array_equal(by_sigmf_package("été.sigmf").read_samples().T, samples)
    with tarfile.open("été.sigmf") as archive:
        assert archive.getnames() == ["été/été.sigmf-meta", "été/été.sigmf-data"]


def test_an_archive_keeps_its_layout_past_8_gib(tmp_path):
    signal = Signal(SampleFormat("f", 8), 1, None, None)
    with keeping_what_arrives(choose_target(tmp_path / "a.sigmf", signal, None, None)) as sink:
        sink.frames = 2**31  # of a hole
    assert len(open_recording("a.sigmf")) == 2**31


@pytest.mark.parametrize("as_blocks", [False, True])
def test_any_kind_of_array(kind, monkeypatch, as_blocks):
    monkeypatch.setattr(_write_recording, "WINDOW_BYTES", 1000)
    samples = np.stack([IQ, -IQ, IQ.conj()], axis=1).T[:, ::2]
    write_recording(
        "a", [kind.wrap(samples[:, :9]), kind.wrap(samples[:, 9:])] if as_blocks else kind.wrap(samples), 1
    )
    np.testing.assert_array_equal(read("a"), samples, strict=True)


@pytest.mark.parametrize(
    ("samples", "datatype", "expected"),
    [
        ([0.5, -1.0], "rf64_le", [0.5, -1]),
        ([[0.5], [-1.0]], "rf64_le", [[0.5], [-1]]),
        (np.float16([0.5]), "rf32_le", [0.5]),
        (np.array([0.5j], ">c16"), "cf64_le", [0.5j]),
        (np.array([16384], ">i2"), "ri16_le", [0.5]),
        (np.uint8([[192, 64]] * 3), "cu8", [0.5 - 0.5j] * 3),
        (np.int8([[[64, 0]], [[0, 64]]]), "ci8", [[0.5], [0.5j]]),
        (np.zeros(0, np.complex64), "cf32_le", []),
    ],
)
def test_samples_keep_their_type(samples, datatype, expected):
    write_recording("a", samples, 1)
    assert (open_recording("a").datatype, read("a").tolist()) == (datatype, expected)


def test_arrays_of_other_libraries():
    class OnlyDlpack:
        __dlpack__, __dlpack_device__ = IQ.__dlpack__, IQ.__dlpack_device__

    for samples in (OnlyDlpack(), iter([OnlyDlpack()]), memoryview(IQ)):
        write_recording("a", samples, 1)
        np.testing.assert_array_equal(read("a"), IQ)


def test_a_tensor_with_a_gradient_and_a_lazy_conjugate():
    write_recording("a", pytest.importorskip("torch").tensor(IQ, requires_grad=True).conj(), 1)
    np.testing.assert_array_equal(read("a"), IQ.conj())


def test_a_real_datatype_makes_pairs_of_integers_channels():
    write_recording("a", np.int8([[64, 0], [0, -64]]), 1, datatype="ri8")
    assert read("a").tolist() == [[0.5, 0], [0, -0.5]]


@pytest.mark.parametrize("centre", [None, 0.0, 7.1e6, 10_489_750_000.0, -1234.5])
def test_iq_in_wav_is_marked_and_keeps_its_centre(centre):
    write_recording("a.WAV", IQ, 2.4e6, centre)
    recording = open_recording("a.WAV")
    assert (recording.sample_rate, recording.center_frequency) == (2.4e6, centre)
    np.testing.assert_array_equal(recording.read(), IQ)
    np.testing.assert_array_equal(pytest.importorskip("soundfile").read("a.WAV")[0] @ [1, 1j], IQ)


@pytest.mark.parametrize(("datatype", "width"), [("ru8", 1), ("ri16_le", 2), ("ri24_le", 3), ("ri32_le", 4)])
def test_audio_in_wav(datatype, width):
    audio = np.stack([IQ.real, IQ.imag, IQ.real])
    write_recording("a.wav", iter(np.split(audio, [3, 4], axis=1)), 48000, datatype=datatype)
    with wave.open("a.wav") as file:
        assert file.getparams()[:4] == (3, width, 48000, 301)
    np.testing.assert_array_equal(pytest.importorskip("soundfile").read("a.wav")[0].T, audio)


def test_signed_bytes_become_unsigned_in_wav():
    write_recording("a.wav", np.int8([-128, 0, 127]), 8000)
    assert open_recording("a.wav").read(raw=True).tolist() == [0, 128, 255]


def test_a_raw_extension_gives_the_type_and_clipping_is_reported(tmp_path):
    with pytest.warns(RecordingWarning, match="2 sample"):
        write_recording("a.cu8", np.array([0.5 - 0.5j, 1 - 2j]), 1)
    write_recording("a.f32", np.array([0.5]), 1)
    write_recording("a.bin", np.int16([[1, 2]]), 1)
    assert contents(tmp_path) == {
        "a.cu8": bytes([192, 64, 255, 0]),
        "a.f32": b"\0\0\0?",
        "a.bin": b"\1\0\2\0",
    }


def test_a_name_that_states_another_rate_is_reported():
    with pytest.warns(RecordingWarning, match="to mean 250,000 Hz"):
        write_recording("g_433.92M_250k.cu8", IQ, 1e6)


def failing(error):
    yield IQ[:100]
    yield IQ[100:]
    raise error


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize("error", [KeyboardInterrupt, ConnectionResetError])
def test_an_interrupted_recording_keeps_its_samples(name, error):
    with pytest.raises(error):
        write_recording(name, failing(error), 8000, 7e6)
    np.testing.assert_array_equal(read(name), IQ)
    if "sigmf" in name:
        np.testing.assert_array_equal(by_sigmf_package(name).read_samples(), IQ)


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_killed_process_would_leave_a_valid_recording_after_any_block(tmp_path, name):
    def blocks():
        for count in (1, 2, 3):
            yield IQ[count - 1 : count]
            on_disk = shutil.copytree("live", tmp_path / str(count))
            np.testing.assert_array_equal(read(on_disk / name), IQ[:count])

    os.mkdir("live")
    write_recording(f"live/{name}", blocks(), 8000)
    assert len(read(f"live/{name}")) == 3


@pytest.mark.parametrize("name", CONTAINERS)
def test_only_a_complete_recording_replaces_an_old_one(tmp_path, name):
    write_recording(name, IQ[:5], 8000)
    old = contents(tmp_path)
    for spare in (f"partial-{name}", f"partial-2-{name}"):
        with (
            pytest.raises(KeyboardInterrupt),
            pytest.warns(RecordingWarning, match=f"301 new samples .*{spare}"),
        ):
            write_recording(name, failing(KeyboardInterrupt), 8000)
        np.testing.assert_array_equal(read(spare), IQ)
    assert old.items() <= contents(tmp_path).items()
    names = set(contents(tmp_path))
    write_recording(name, (block[::-1] for block in open_recording(name).blocks(2)), 8000)
    np.testing.assert_array_equal(read(name), IQ[[1, 0, 3, 2, 4]])
    assert set(contents(tmp_path)) == names


@pytest.fixture
def fill_disk(monkeypatch):
    """After this, no file grows past 3,001 bytes."""
    write = os.write

    def limited(descriptor, content):
        if (room := 3001 - os.lseek(descriptor, 0, os.SEEK_CUR)) <= 0:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(descriptor, content[:room])

    return lambda: monkeypatch.setattr(os, "write", limited)


@pytest.mark.parametrize("name", ["a.sigmf-meta", "a.wav"])
def test_a_full_disk_spares_the_old_file_and_the_whole_blocks(tmp_path, fill_disk, name):
    write_recording(name, IQ[:5], 8000)
    old = contents(tmp_path)
    fill_disk()
    with pytest.raises(ValueError, match="No space left"):
        write_recording(name, np.tile(IQ, 2), 8000)
    assert contents(tmp_path) == old
    with pytest.raises(ValueError, match="No space left"):
        write_recording(f"new-{name}", [IQ, IQ], 8000)
    np.testing.assert_array_equal(read(f"new-{name}"), IQ)


@pytest.mark.parametrize(
    ("block", "cause"), [(IQ.real, "float32, but"), (IQ[None], r"\(1, 301\), but .* \(n\)")]
)
def test_a_block_unlike_the_first_is_refused(block, cause):
    with pytest.raises(ValueError, match=cause):
        write_recording("a", [IQ, block], 1)
    np.testing.assert_array_equal(read("a"), IQ)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"samples": np.zeros((1000, 2))}, "transpose"),
        ({"samples": np.zeros((2, 2, 2))}, r"\(channels, n\)"),
        ({"samples": 1.0}, r"\(channels, n\)"),
        ({"samples": [1, 2]}, "no recording holds int64"),
        ({"samples": np.array(["a"])}, "must hold numbers"),
        ({"samples": iter([])}, "no block"),
        ({"sample_rate": None}, "sample_rate must be a real number"),
        ({"sample_rate": -1}, "above 0"),
        ({"center_frequency": np.inf}, "finite"),
        ({"datatype": "ri16_le"}, "are complex"),
        ({"datatype": "ci24_le"}, "no 24-bit"),
        ({"path": "a.wav", "datatype": "ci8"}, "the nearest is cu8"),
        ({"path": "a.wav", "sample_rate": 0.5}, "fractional"),
        ({"path": "a.wav", "samples": np.stack([IQ, IQ])}, "one channel"),
        ({"path": "a.cu8", "datatype": "ci8"}, "stands for cu8"),
        ({"path": "a.cf32", "samples": IQ.real}, "are real"),
        ({"path": "a.sigmf.gz"}, "does not write"),
        ({"path": "notes"}, "says no format"),
        ({"path": "gone/a", "samples": [IQ]}, "no directory"),
        ({"path": "."}, "directory"),
    ],
)
def test_bad_input_names_the_cause_and_changes_no_file(tmp_path, changes, cause):
    (tmp_path / "notes").write_bytes(b"precious")
    with pytest.raises((TypeError, ValueError), match=cause):
        write_recording(**{"path": "a", "samples": IQ, "sample_rate": 8000} | changes)
    assert contents(tmp_path) == {"notes": b"precious"}


def test_raw_24_bit_samples_keep_their_level_when_written_back(tmp_path):
    write_recording(tmp_path / "a.wav", np.array([0.5, -0.25]), 8000, datatype="ri24_le")
    raw = open_recording(tmp_path / "a.wav").read(raw=True)
    write_recording(tmp_path / "b.wav", raw, 8000)
    assert raw.tolist() == [2**30, -(2**29)]
    assert open_recording(tmp_path / "b.wav").read().tolist() == [0.5, -0.25]
