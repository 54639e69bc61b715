"""Each tiled kernel, forced onto inputs small enough to emulate, at and around its tile's edges."""

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, check_resample_poly, check_upfirdn, noise
from whitecap import stream
from whitecap._backends.cuda import tuning, upfirdn

pytestmark = kinds.on(*kinds.GPUS)
PLANNERS = {"direct": tuning.direct_tile, "branches": tuning.branch_tile, "bands": tuning.band_tile}


@pytest.fixture
def force(monkeypatch):
    def use(planner):
        monkeypatch.setattr(tuning, "upfirdn_tile", planner)
        upfirdn._plan.cache_clear()

    yield use
    upfirdn._plan.cache_clear()


@pytest.fixture(params=PLANNERS)
def _each_kernel(request, force):
    force(PLANNERS[request.param])


each_kernel = pytest.mark.usefixtures("_each_kernel")


@each_kernel
@pytest.mark.parametrize(
    ("shape", "axis", "dtype", "tap_dtype", "taps", "up", "down"),
    [
        pytest.param((20011,), 0, "f8", "f8", 61, 2, 3, id="small ratio"),
        pytest.param((30011,), 0, "c8", "f4", 201, 1, 10, id="decimation"),
        pytest.param((60011,), 0, "f4", "f4", 2021, 1, 101, id="heavy decimation"),
        pytest.param((9001,), 0, "f4", "f4", 1500, 1, 1, id="long filter"),
        pytest.param((5003,), 0, "c16", "c16", 700, 3, 2, id="long complex filter"),
        pytest.param((20011,), 0, "f4", "c8", 5, 2, 37, id="filter shorter than a step"),
        pytest.param((5003,), 0, "i2", "f4", 50, 8, 6, id="common factor"),
        pytest.param((301, 37), 1, "f4", "f4", 61, 2, 3, id="short rows"),
        pytest.param((7001, 2), 0, "f4", "f4", 81, 4, 1, id="stereo"),
        pytest.param((2, 3001, 3), 1, "c8", "f4", 41, 1, 2, id="middle axis"),
        pytest.param((401, 131), 0, "u1", "f8", 61, 3, 2, id="first axis"),
    ],
)
def test_regimes(kind, shape, axis, dtype, tap_dtype, taps, up, down):
    x, h = noise(shape, dtype), noise(taps, tap_dtype, seed=1)
    check_upfirdn(kind, h, x, up, down, axis)
    check_upfirdn(kind, h, x[::-1], up, down, axis, "antireflect")
    check_upfirdn(kind, h, x, up, down, axis, cval=2)


@pytest.mark.parametrize(("up", "down"), [(160, 147), (400, 1333), (147, 8000), (25, 1), (4801, 4410)])
@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_bands_at_large_ratios(kind, force, up, down, dtype):
    force(tuning.band_tile)
    check_resample_poly(kind, noise((2, 17 * down + 501), dtype), up, down, axis=1)


@each_kernel
def test_transposed_and_unmerged_lines(kind):
    check_upfirdn(kind, noise(31, "f4"), noise((900, 70), "f4").T, 2, 3)
    check_upfirdn(kind, noise(31, "f4"), noise((4, 600, 3, 5), "f4")[::2, :, :2, :4], 2, 3, axis=1)


@each_kernel
def test_every_length_around_a_tile(kind):
    h = noise(41, "f4")
    for periods in (96, 192, 384, 768, 1536, 3072):
        for outputs in range(periods - 1, periods + 2):
            check_upfirdn(kind, h, noise(2 * outputs - 40, "f4"), 1, 2)


@each_kernel
def test_levels(kind):
    check_resample_poly(
        kind, noise((5, 3001), "c8") + np.arange(5, dtype="f4")[:, None], 3, 2, axis=1, padtype="mean"
    )


@each_kernel
def test_nan_spreads_no_further_than_in_scipy(kind):
    x = noise((3, 5001), "f4")
    x[0, [0, 1234]], x[2, 4000], x[2, -1] = np.nan, np.inf, np.nan
    check_resample_poly(kind, x, 2, 3, axis=1)


@each_kernel
def test_history(kind):
    x, block = noise((3, 4000), "f4"), stream.Resampler(2, 3)
    parts = [block(kind.wrap(part)) for part in np.split(x, [7, 300, 2001], axis=1)]
    joined = np.concatenate([kind.unwrap(part) for part in [*parts, block.flush()]], axis=1)
    assert_same(joined, scipy.signal.resample_poly(x, 2, 3, axis=1))
