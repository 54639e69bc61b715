"""The cache on disk only ever saves time."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.processes import printed

_PROGRAM = "from tests.hard_use.programs import use_each_compiler; use_each_compiler()"


def use(cache):
    assert printed(_PROGRAM, WHITECAP_CACHE_DIR=str(cache)) == ["right"]


def identities(cache):
    return {entry.name: entry.stat().st_ino for entry in cache.iterdir()}


@pytest.fixture(scope="module")
def filled_at_once(tmp_path_factory):
    cache = tmp_path_factory.mktemp("kernels") / "not yet made"
    with ThreadPoolExecutor(3) as starters:
        list(starters.map(use, [cache] * 3))
    return cache


@pytest.fixture
def cache(filled_at_once, tmp_path):
    return shutil.copytree(filled_at_once, tmp_path / "kernels")


def test_what_several_processes_wrote_at_once_is_used_as_it_is(cache):
    before = identities(cache)
    assert [name.rpartition(".")[2] for name in before] == ["kernel"] * 2
    use(cache)
    assert identities(cache) == before


def test_damaged_entries_are_replaced(cache):
    cut, flipped = sorted(cache.iterdir())
    cut.write_bytes(cut.read_bytes()[:100])
    stored = bytearray(flipped.read_bytes())
    stored[len(stored) // 2] ^= 1
    flipped.write_bytes(stored)
    before = identities(cache)
    use(cache)
    assert identities(cache).keys() == before.keys()
    assert not identities(cache).items() & before.items()


def test_a_cache_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    use(tmp_path / "file" / "kernels")
