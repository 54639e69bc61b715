import errno
import os
import stat

import pytest

from tests.io.files import contents
from whitecap.io._atomic import replacing
from whitecap.io._problems import RecordingError


def write_new(*paths):
    with replacing(*paths) as files:
        for file in files:
            file.write(b"new")


@pytest.fixture(params=[True, False], ids=["existing", "absent"])
def pair(request, tmp_path):
    paths = tmp_path / "meta", tmp_path / "data"
    if request.param:
        for path in paths:
            path.write_bytes(b"old")
    return paths


def test_nothing_changes_until_the_end(pair, tmp_path):
    before = contents(tmp_path)
    with replacing(*pair) as files:
        for file in files:
            file.write(b"new")
            file.flush()
        assert {name: body for name, body in contents(tmp_path).items() if name[0] != "."} == before
    assert contents(tmp_path) == {"meta": b"new", "data": b"new"}


def test_a_disk_that_fills_at_the_last_moment(pair, tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(tmp_path)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(RecordingError, match="cannot be written: No space left"):
        write_new(*pair)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("moment", range(6))
def test_an_interrupt_among_the_renames_never_splits_the_pair(pair, tmp_path, monkeypatch, moment):
    moments, rename = iter(range(100)), os.replace

    def interruptible(source, target):
        if next(moments) == moment:
            raise KeyboardInterrupt
        try:
            rename(source, target)
        finally:
            if next(moments) == moment:
                raise KeyboardInterrupt

    before = contents(tmp_path)
    monkeypatch.setattr(os, "replace", interruptible)
    with pytest.raises(KeyboardInterrupt):
        write_new(*pair)
    assert contents(tmp_path) == ({"meta": b"new", "data": b"new"} if moment == 5 else before)


def test_a_symlink_is_written_through(tmp_path):
    (tmp_path / "real").write_bytes(b"old")
    (tmp_path / "link").symlink_to("real")
    write_new(tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_bytes() == b"new"


def test_permissions_are_the_old_files_or_the_usual_ones(tmp_path):
    (tmp_path / "usual").touch()
    (tmp_path / "private").touch(0o600)
    write_new(tmp_path / "private", tmp_path / "fresh")
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o600
    assert (tmp_path / "fresh").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_write_protected_file_is_refused(tmp_path):
    (tmp_path / "kept").touch(0o444)
    if os.access(tmp_path / "kept", os.W_OK):
        pytest.skip("this user may write to any file")
    with pytest.raises(RecordingError, match="write-protected"):
        write_new(tmp_path / "kept")


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(RecordingError, match="is a pipe"):
        write_new(tmp_path / "first", tmp_path / "pipe")
    assert [path.is_fifo() for path in tmp_path.iterdir()] == [True]


def test_the_longest_file_name_works(tmp_path):
    write_new(tmp_path / ("x" * 255))
    assert contents(tmp_path) == {"x" * 255: b"new"}
