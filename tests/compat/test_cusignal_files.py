"""The file and memory helpers."""

import io
import json

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import whitecap
from tests.oracle import noise
from whitecap.compat import cusignal
from whitecap.compat.cusignal import _binary


@pytest.fixture
def pair(tmp_path):
    return tmp_path / "take.sigmf-data", tmp_path / "take.sigmf-meta"


def test_write_bin_appends_and_read_bin_counts_elements(machine, tmp_path):
    path, x = tmp_path / "raw.bin", noise((3, 4), "i2")
    cusignal.write_bin(path, machine.wrap(x.T), cusignal.get_pinned_mem(99, np.uint8))
    cusignal.write_bin(str(path), x[0, ::2])
    assert path.read_bytes() == x.T.tobytes() + x[0, ::2].tobytes()
    assert machine.fetch(cusignal.read_bin(path)).tobytes() == path.read_bytes()
    assert_array_equal(machine.fetch(cusignal.read_bin(path, None, np.int16, 3, 3)), x[:, 1], strict=True)
    assert machine.fetch(cusignal.read_bin(path, None, np.int16, 99, 14)).shape == (0,)
    cusignal.write_bin(path, machine.wrap(x), append=False)
    assert path.read_bytes() == x.tobytes()


@pytest.mark.parametrize("allocate", [cusignal.get_pinned_mem, cusignal.get_shared_mem])
def test_a_buffer_gives_the_dtype_and_can_be_used_again_at_once(machine, tmp_path, allocate):
    path, x, buffer = tmp_path / "raw.bin", noise(8, "c8"), allocate(4, np.complex64)
    x.tofile(path)
    halves = [cusignal.read_bin(path, buffer, num_samples=4, offset=offset) for offset in (0, 4)]
    assert_array_equal(np.concatenate(list(map(machine.fetch, halves))), x, strict=True)
    with pytest.raises(ValueError, match="buffer has 32 bytes, but 64"):
        cusignal.read_bin(path, buffer)


@pytest.mark.parametrize("dtype", ["i1", "u2", "f4", "c8", "c16"])
def test_packing_and_unpacking(machine, dtype):
    x = noise((3, 5), dtype).T
    given = machine.wrap(x)
    packed = cusignal.pack_bin(given)
    assert machine.fetch(packed).tobytes() == x.tobytes()
    assert_array_equal(machine.fetch(cusignal.unpack_bin(packed, dtype)), x.ravel(), strict=True)
    big = machine.wrap(
        np.frombuffer(x.astype(f">{dtype}").tobytes() + b"?" * (x.itemsize - 1), np.uint8).copy()
    )
    before = machine.fetch(big).copy()
    assert_array_equal(machine.fetch(cusignal.unpack_bin(big, dtype, "B")), x.ravel(), strict=True)
    assert_array_equal(machine.fetch(big), before)
    assert machine.fetch(cusignal.unpack_bin(given, np.uint8)).tobytes() == x.tobytes()


def test_a_failed_append_leaves_the_file_as_it_was(tmp_path, monkeypatch):
    class FullDisk(io.FileIO):
        def write(self, data):
            if self.tell() > 3:
                raise OSError(28, "No space left on device")
            return super().write(data[:2])

    path = tmp_path / "raw.bin"
    path.write_bytes(b"old")
    monkeypatch.setattr(_binary, "open", lambda path, mode, buffering: FullDisk(path, "a"), raising=False)
    with pytest.raises(ValueError, match="No space left"):
        cusignal.write_bin(path, np.arange(9))
    assert path.read_bytes() == b"old"


def test_what_write_sigmf_writes_is_a_recording(machine, pair):
    x = noise(10, "c8")
    cusignal.write_sigmf(pair[0], machine.wrap(x[:6]))
    cusignal.write_sigmf(pair[0], x[6:].astype(">c8"))
    assert_array_equal(machine.fetch(cusignal.read_sigmf(pair[0])), x, strict=True)
    assert_array_equal(machine.fetch(cusignal.read_sigmf(pair[1], None, None, 3, 5)), x[5:8])
    theirs = pytest.importorskip("sigmf").fromfile(str(pair[1]))
    theirs.validate()
    assert_array_equal(theirs.read_samples(), x)


@pytest.mark.parametrize(
    ("datatype", "stored", "expected"),
    [
        ("cf32", np.float32([1, 2, 3, 4]), np.complex64([3 + 4j])),
        ("ci16_be", np.array([1, 2, -300, 4], ">i2"), np.complex64([-300 + 4j])),
        ("cu8", np.uint8([1, 2, 255, 0]), np.complex64([255])),
        ("ri32", np.int32([1, -2]), np.int32([-2])),
    ],
)
def test_read_sigmf_is_unscaled_and_needs_only_a_datatype(machine, tmp_path, datatype, stored, expected):
    stored.tofile(tmp_path / "take.iq")
    (tmp_path / "notes.json").write_text(json.dumps({"core:datatype": datatype}), encoding="utf-8-sig")
    samples = cusignal.read_sigmf(tmp_path / "take.iq", tmp_path / "notes.json", offset=1)
    assert_array_equal(machine.fetch(samples), expected, strict=True)


def test_write_sigmf_keeps_the_users_metadata(pair):
    fields = {"core:datatype": "ci16_le", "core:sample_rate": 48000, "core:author": "Écoute"}
    pair[1].write_text(json.dumps({"global": fields}))
    cusignal.write_sigmf(pair[0], np.int16([1, 2, 3, 4]))
    cusignal.write_sigmf(pair[0], np.int16([[5, 6]]).view(np.uint8))
    with whitecap.io.open_recording(pair[0]) as recording:
        assert fields.items() <= recording.metadata.items()
        assert recording.read(raw=True).tolist() == [[1, 2], [3, 4], [5, 6]]
    with pytest.raises(ValueError, match="its samples are ci16_le, so cf32_le cannot be added"):
        cusignal.write_sigmf(pair[0], np.complex64([1]))
    assert pair[0].stat().st_size == 12
    cusignal.write_sigmf(pair[0], np.float16([1]), append=False)
    with whitecap.io.open_recording(pair[0]) as recording:
        assert (recording.datatype, recording.sample_rate, recording.read().tolist()) == (
            "rf32_le",
            48000,
            [1],
        )


def test_appending_drops_the_checksum_that_it_spoils(pair):
    whitecap.io.write_recording(pair[0], np.complex64([1]), 8000)
    assert "core:sha512" in pair[1].read_text()
    cusignal.write_sigmf(pair[0], np.complex64([2]))
    with whitecap.io.open_recording(pair[0]) as recording:
        assert "core:sha512" not in recording.metadata
        assert recording.read().tolist() == [1, 2]


def test_memory(machine):
    x = noise((3, 4), "f4")
    assert cusignal.get_shared_mem(5).dtype == np.float32
    for array, strides in (
        (cusignal.get_shared_array(x), (16, 4)),
        (cusignal.get_shared_array(machine.wrap(x), order="F"), (4, 12)),
        (cusignal.get_shared_array(x, strides=(64, 8)), (64, 8)),
    ):
        assert array.strides == strides
        assert_array_equal(array, x)
        assert hasattr(array, "__cuda_array_interface__") == (machine.array_type is not np.ndarray)
    assert_array_equal(cusignal.get_pinned_array(machine.wrap(x)), x, strict=True)


def test_from_pycuda_views_the_memory(machine):
    if machine.array_type is np.ndarray:
        with pytest.raises(RuntimeError, match="needs a GPU"):
            cusignal.from_pycuda(np.ones(2))
        return

    class Foreign:
        """PyCUDA's arrays describe themselves so."""

        memory = machine.wrap(np.arange(6.0))
        __cuda_array_interface__ = {  # noqa: RUF012
            "shape": (2, 3), "typestr": "<f8", "data": (memory.data.ptr, False), "version": 3
        }  # fmt: skip

    view = cusignal.from_pycuda(Foreign())
    assert view.data.ptr == Foreign.memory.data.ptr
    assert machine.fetch(view).tolist() == [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda path: cusignal.read_bin(path, offset=5), ValueError, "the file has 4 bytes"),
        (lambda path: cusignal.read_bin(path, num_samples=-1), ValueError, "num_samples must be 0 or more"),
        (lambda path: cusignal.read_bin(path, dtype=object), TypeError, "the dtype must be"),
        (lambda path: cusignal.read_bin(path, [0] * 4), TypeError, "buffer must be"),
        (lambda path: cusignal.read_sigmf(path), FileNotFoundError, "take.sigmf-meta"),
        (lambda path: cusignal.read_sigmf(path, path), ValueError, "not valid JSON"),
        (lambda path: cusignal.write_sigmf(path, np.int64([1])), TypeError, "no recording holds int64"),
        (lambda path: cusignal.write_bin(path / "below", np.ones(1)), ValueError, "cannot be written"),
        (lambda path: cusignal.unpack_bin([1], "i2", "little"), ValueError, "endianness is 'little'"),
        (lambda path: cusignal.get_shared_mem(4, order="K"), ValueError, "order is 'K'"),
        (lambda path: cusignal.get_shared_mem(4, strides=-4), ValueError, "strides must be"),
    ],
)
def test_errors(pair, call, error, message):
    pair[0].write_bytes(b"data")
    with pytest.raises(error, match=message):
        call(pair[0])
    assert pair[0].read_bytes() == b"data"
