"""The CPU kernel at the edges of its vectors, tiles and segments, on one thread and on several."""

import pytest

from tests import kinds
from tests.oracle import check_resample_poly, check_upfirdn, noise
from whitecap._backends.cpu import pool, tuning, upfirdn

pytestmark = kinds.on("numpy")


@pytest.fixture(params=[1, 3], autouse=True)
def _threads(request, monkeypatch):
    monkeypatch.setattr(pool, "threads_for", lambda multiplies: request.param)
    upfirdn._plan.cache_clear()
    yield
    upfirdn._plan.cache_clear()


@pytest.mark.parametrize("dtype", ["i2", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("lines", [1, 2, 3, 4, 6, 8, 15, 16, 17, 33, 70])
def test_line_counts(kind, dtype, lines):
    x, h = noise((lines, 1201), dtype), noise(45, "f4")
    check_upfirdn(kind, h, x, 2, 3)
    check_upfirdn(kind, h, x.T, 2, 3, axis=0, mode="wrap")
    check_upfirdn(kind, h, x.T.copy(), 2, 3, axis=0)
    check_upfirdn(kind, h, x.T.copy().T, 2, 3)


@pytest.mark.parametrize("edge", [8, tuning.TILE_OUTPUTS, tuning.TILE_SAMPLES, 32 * tuning.TILE_OUTPUTS])
def test_lengths_around_a_tile(kind, edge):
    for length in range(edge - 7, edge + 3):
        check_upfirdn(kind, noise(5, "f4"), noise(length, "f4"))
        check_upfirdn(kind, noise(5, "f4"), noise((33, length), "f4"))


@pytest.mark.parametrize(
    ("up", "down"), [(160, 147), (400, 1333), (1, 300), (147, 8000), (50, 1), (4801, 4410)]
)
def test_ratios(kind, up, down):
    check_resample_poly(kind, noise(70_001 if up < 2 * down else 3001, "c8"), up, down, padtype="mean")


def test_filter_longer_than_a_tile(kind):
    check_upfirdn(kind, noise(5 * tuning.TILE_SAMPLES + 1), noise(9001), 2, 1)
