"""SigMF archives and collections."""

import gzip
import hashlib
import json
import lzma
import pickle
import shutil
import tarfile
import warnings
import zipfile

import numpy as np
import pytest

from tests.io.files import contents, pair_members, write_archive, write_pair
from whitecap.io import _archive, open_recording
from whitecap.io._problems import RecordingError, RecordingWarning

pytestmark = pytest.mark.filterwarnings("error::whitecap.io._problems.RecordingWarning")


@pytest.fixture(params=[".sigmf", ".sigmf.gz", ".sigmf.xz", ".SIGMF.ZIP"])
def packed(request, tmp_path):
    return lambda members: write_archive(tmp_path / f"a{request.param}", members)


def values(path, **options):
    return open_recording(path, **options).read(raw=True).tolist()


def test_one_recording_among_other_files(packed):
    checksum = {"core:sha512": hashlib.sha512(b"\1\2\3").hexdigest()}
    members = {"README": b"hello", "./x/._é.sigmf-meta": b"\0\5"} | pair_members(
        "./x/é", [1, 2, 3], **checksum
    )
    assert values(packed(members), checksum=True) == [1, 2, 3]


def test_several_recordings_need_a_choice(packed):
    members = pair_members("x/a", [1]) | pair_members("y/a", [2]) | pair_members("y/b_2.4M", [3])
    path = packed(members)
    assert [values(path / name) for name in ("x/a", "y/a.sigmf-meta", "b_2.4M")] == [[1], [2], [3]]
    for name, cause in (("", r"3 recording\(s\) \(x/a, y/a, y/b_2.4M\)"), ("a", "holds 2"), ("c", "no 'c'")):
        with pytest.raises(ValueError, match=cause):
            open_recording(path / name)


def test_a_named_dataset_with_a_trailer(packed):
    members = pair_members("x/a", [9], **{"core:dataset": "raw.bin", "core:trailing_bytes": 1})
    assert values(packed(members | {"x/raw.bin": b"\1\2\7"})) == [1, 2]


@pytest.mark.parametrize("name", ["../outside", "x/../../outside", "..\\outside", "/outside", "C:/outside"])
def test_a_member_with_an_outside_path_is_ignored(packed, tmp_path, name):
    path = packed(pair_members(name, [9]) | pair_members("a", [1]))
    with pytest.warns(RecordingWarning, match="outside the archive"):
        assert values(path) == [1]
    assert list(contents(tmp_path)) == [path.name]


def test_a_link_is_not_followed(tmp_path):
    (tmp_path / "other").write_bytes(b"\1")
    path = write_archive(tmp_path / "a.sigmf", {"a.sigmf-meta": pair_members("a", [])["a.sigmf-meta"]})
    link = tarfile.TarInfo("a.sigmf-data")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "other")
    with tarfile.open(path, "a") as archive:
        archive.addfile(link)
    with pytest.raises(ValueError, match="is missing"):
        open_recording(path)


def test_a_cut_archive_keeps_the_samples_that_are_there(tmp_path):
    path = write_archive(tmp_path / "a.sigmf", dict(reversed(pair_members("a", range(100)).items())))
    path.write_bytes(path.read_bytes()[: 3 * 512 + 4])
    with pytest.warns(RecordingWarning, match="promises 100 bytes"):
        assert values(path) == [0, 1, 2, 3]


def test_damage_gives_a_clear_error_or_the_right_number_of_samples(packed):
    warnings.simplefilter("ignore", RecordingWarning)
    path = packed(pair_members("a", range(100)))
    content = path.read_bytes()[:2048]
    step, refused = len(content) // 150 + 1, 0
    for at in range(0, len(content), step):
        for damaged in (content[:at], content[:at] + b"\xff" + content[at + 1 :]):
            path.write_bytes(damaged)
            try:
                assert len(values(path)) == 100
            except RecordingError:
                refused += 1
    assert refused > 50


def test_a_wrong_gzip_checksum_is_noticed(tmp_path):
    path = write_archive(tmp_path / "a.sigmf.gz", pair_members("a", range(100)))
    path.write_bytes(path.read_bytes()[:-8] + bytes(8))
    with pytest.raises(ValueError, match="damaged"):
        open_recording(path)


@pytest.mark.parametrize("member_type", [tarfile.REGTYPE, tarfile.XHDTYPE, tarfile.GNUTYPE_LONGNAME])
def test_a_header_that_claims_gigabytes_is_refused_at_once(tmp_path, member_type):
    entry = tarfile.TarInfo("a.sigmf-meta")
    entry.type, entry.size = member_type, 2**32
    (tmp_path / "a.sigmf.gz").write_bytes(gzip.compress(entry.tobuf() + bytes(4096)))
    with pytest.raises(
        ValueError, match="limit is 128 MiB" if member_type == tarfile.REGTYPE else "headers are too long"
    ):
        open_recording(tmp_path / "a.sigmf.gz")


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("_MOST_MEMBERS", 3, "more than 3"),
        ("_HEADER_BYTES_A_MEMBER", -(2**21), "headers"),
        ("_MOST_TRAILING_BYTES", 512, "follow its last member"),
    ],
)
def test_a_listing_has_limits(tmp_path, monkeypatch, limit, value, cause):
    monkeypatch.setattr(_archive, limit, value)
    with pytest.raises(ValueError, match=cause):
        open_recording(write_archive(tmp_path / "a.sigmf.gz", dict.fromkeys("abcdef", b"")))


def tar_member(name, body=b"", **attributes):
    entry = tarfile.TarInfo(name)
    for key, value in ({"size": len(body)} | attributes).items():
        setattr(entry, key, value)
    header = entry.tobuf(tarfile.PAX_FORMAT if entry.pax_headers else tarfile.GNU_FORMAT)
    return header + body + bytes(-len(body) % 512)


def data_member(**pax_headers):
    return tar_member(
        "a.sigmf-data", b"\1\2", pax_headers={f"GNU.sparse.{key}": text for key, text in pax_headers.items()}
    )


def tar_with(tmp_path, member):
    metadata = tar_member("a.sigmf-meta", pair_members("a", [])["a.sigmf-meta"])
    (tmp_path / "a.sigmf").write_bytes(metadata + member + tar_member("notes", bytes(2000)) + bytes(1024))
    return tmp_path / "a.sigmf"


def test_a_sparse_member_has_zeros_in_its_holes(tmp_path):
    assert values(tar_with(tmp_path, data_member(map="0,1,3,1,5,0", size="5"))) == [1, 0, 0, 2, 0]


BAD_TAR_MEMBERS = {
    "negative size": tar_member("a.sigmf-data", size=-512),
    "size that reaches into the next member": data_member(realsize="1000"),
    "size beyond 64 bits": data_member(map="0,2", size=str(2**64)),
    "sparse map out of order": data_member(map="3,1,0,1", size="5"),
    "sparse map that reaches into the next member": data_member(map="0,1000", size="1000"),
    "endless name": tar_member("a/" * 3000, b"1"),
    "overlapping pax records": tar_member("x", b"2 " * 99 + b"=", type=tarfile.XHDTYPE),
    "endless number in a pax header": tar_member("x", b"1" * 999, type=tarfile.XHDTYPE),
    "long global header": tarfile.TarInfo.create_pax_global_header({f"k{n}": "v" for n in range(2000)}),
}


@pytest.mark.parametrize("fault", BAD_TAR_MEMBERS)
def test_a_tar_header_that_cannot_be_right_is_refused(tmp_path, fault):
    with pytest.raises(RecordingError, match="archive is damaged"):
        open_recording(tar_with(tmp_path, BAD_TAR_MEMBERS[fault]))


@pytest.mark.parametrize(
    ("field", "value", "cause"),
    [
        ("file_size", 0, "cannot have the 0 bytes"),
        ("file_size", 2**40, "cannot have"),
        ("file_size", 101, "promises 101 bytes of samples, but there are 100"),
        ("header_offset", 2**62, "outside the file"),
        ("header_offset", 0, "start at the same byte"),
    ],
)
def test_a_zip_directory_that_is_wrong_is_refused(tmp_path, field, value, cause):
    with zipfile.ZipFile(tmp_path / "a.sigmf.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in sorted(pair_members("a", range(100)).items(), reverse=True):
            archive.writestr(name, body)
        setattr(archive.getinfo("a.sigmf-data"), field, value)
    with pytest.raises(RecordingError, match=cause):
        values(tmp_path / "a.sigmf.zip")


@pytest.mark.parametrize(
    ("error", "cause"), [(MemoryError, "not enough memory"), (EOFError, "ends too soon")]
)
def test_a_decompressor_that_fails_without_a_word_gets_a_cause(tmp_path, monkeypatch, error, cause):
    def fail(*_):
        raise error

    path = write_archive(tmp_path / "a.sigmf.xz", pair_members("a", [1]))
    monkeypatch.setattr(lzma.LZMAFile, "read", fail)
    with pytest.raises(RecordingError, match=cause):
        open_recording(path)


def test_a_compressed_archive_that_is_replaced_before_the_first_read(tmp_path):
    recording = open_recording(write_archive(tmp_path / "a.sigmf.gz", pair_members("a", [1, 2])))
    write_archive(tmp_path / "b.sigmf.gz", pair_members("b", [3, 4])).replace(tmp_path / "a.sigmf.gz")
    with pytest.raises(RecordingError, match="has changed"):
        recording.read()


def test_a_zip_method_that_cannot_be_bounded_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.sigmf.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.sigmf-meta", "{}")
    with pytest.raises(ValueError, match="Deflate"):
        open_recording(tmp_path / "a.sigmf.zip")


def test_unpacking_waits_for_a_read_and_needs_room(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=99)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    recording = open_recording(write_archive(tmp_path / "a.sigmf.xz", pair_members("a", range(100))))
    assert len(recording) == 100
    with pytest.raises(ValueError, match="TMPDIR"):
        recording.read()
    with pytest.raises(ValueError, match="unpack it first"):
        pickle.dumps(recording)


@pytest.mark.parametrize("suffix", [".sigmf", ".sigmf.gz", ".sigmf.xz", ".sigmf.zip"])
def test_archives_of_the_sigmf_package(tmp_path, suffix):
    sigmf = pytest.importorskip("sigmf")
    samples = np.complex64([1, 2j, -3])
    sigmf.fromfile(write_pair(tmp_path / "in", samples.tobytes(), "cf32_le")).archive(
        str(tmp_path / f"a{suffix}")
    )
    assert values(tmp_path / f"a{suffix}", checksum=True) == samples.tolist()


@pytest.fixture
def collection(tmp_path):
    def write(streams):
        path = tmp_path / "all.sigmf-collection"
        path.write_text(json.dumps({"collection": {"core:streams": streams}}), encoding="utf-8-sig")
        return path

    return write


def test_a_collection_opens_its_only_recording_or_the_chosen_one(collection, tmp_path):
    north, south = (
        hashlib.sha512(write_pair(tmp_path / name, [len(name)]).read_bytes()).hexdigest()
        for name in ("n", "ss")
    )
    assert values(collection([{"name": "n", "hash": north.upper()}])) == [1]
    both = collection([["n", "0" * 128], ["ss", south]])
    assert values(both / "ss") == [2]
    with pytest.raises(ValueError, match=r"\(n, ss\), so name one"):
        open_recording(both)
    with pytest.warns(RecordingWarning, match="has changed"):
        assert values(both / "n") == [1]


@pytest.mark.parametrize(
    ("streams", "cause"),
    [
        ([], "no SigMF recording"),
        (5, "core:streams"),
        ([{"hash": ""}], "core:streams"),
        (["ab"], "core:streams"),
        ([["../n", ""]], "own directory"),
        ([["\ud800", ""]], "own directory"),
    ],
)
def test_a_bad_collection(collection, streams, cause):
    with pytest.raises(ValueError, match=cause):
        open_recording(collection(streams))
