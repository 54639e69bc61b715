import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import MODES, STATISTICS, assert_same, check_resample_poly, check_upfirdn, noise
from whitecap import signal

DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "c8", "c16"]


@pytest.mark.parametrize("seed", range(4))
def test_random_problems(kind, seed):
    rng = np.random.default_rng(seed)
    for case in range(25):
        shape = [int(length) for length in rng.integers(1, 5, rng.integers(1, 5))]
        axis = int(rng.integers(-len(shape), len(shape)))
        shape[axis] = int(rng.integers(2, 90))
        x = noise(shape, rng.choice(["f4", "f8", "c8", "c16"]), case)
        up, down = (int(rate) for rate in rng.choice([1, 1, 2, 3, 4, 6, 7, 10, 64], 2))
        h = noise(int(rng.integers(1, 70)), rng.choice(["f4", "f8", "c8"]), case + 100)
        check_upfirdn(kind, h, x, up, down, axis, str(rng.choice(MODES)))
        check_resample_poly(
            kind, x, up, down + (up == down), axis, padtype=str(rng.choice(MODES + STATISTICS))
        )


@pytest.mark.parametrize("dtype", DTYPES)
def test_signal_dtypes(kind, dtype):
    x = noise((2, 45), dtype)
    check_resample_poly(kind, x, 3, 2, axis=1)
    check_resample_poly(kind, x, 3, 2, axis=1, padtype="line")
    check_upfirdn(kind, noise(7, "f4"), x, 2, 3)


@pytest.mark.parametrize("dtype", DTYPES)
def test_tap_dtypes(kind, dtype):
    check_upfirdn(kind, noise(7, dtype), noise(45, "f4"), 2, 3)


@pytest.mark.parametrize("padtype", STATISTICS)
@pytest.mark.parametrize("dtype", ["i2", "f4", "c16"])
@pytest.mark.parametrize("length", [40, 41])
def test_statistical_padding(kind, padtype, dtype, length):
    x = noise((2, length, 3), dtype) + 20
    check_resample_poly(kind, x, 2, 3, axis=1, padtype=padtype)
    check_resample_poly(kind, x, 2, 3, axis=1, padtype=padtype, window=noise(9, "f4"))


@kinds.on(*kinds.LEAVES)
def test_statistical_padding_with_complex_taps(kind):
    for dtype in ("f8", "c16"):
        check_resample_poly(kind, noise(50, dtype) + 3, 3, 2, window=noise(9, "c16"), padtype="mean")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("length", [2, 3, 7])
def test_filter_reaches_several_times_past_the_signal(kind, mode, length):
    check_upfirdn(kind, noise(61), noise((2, length)), 2, 3, mode=mode, cval=1.5)


@pytest.mark.parametrize(("x_dtype", "cval"), [("f8", -2), ("c16", 3.0), ("c16", 1 - 2j), ("f8", 1 - 2j)])
def test_cval(kind, x_dtype, cval):
    check_upfirdn(kind, noise(9, "c16"), noise(30, x_dtype), 3, 2, cval=cval)


@pytest.mark.parametrize(
    "window",
    ["hamming", ("kaiser", 8), ("tukey", 0.3), 4.5, ("kaiser", np.array(3.0)), [1, 2, 1], [2.0]],
    ids=str,
)
def test_windows(window):
    for up, down in [(5, 3), (2, 7), (12, 4)]:
        x = noise(60)
        assert_same(
            signal.resample_poly(x, up, down, window=window),
            scipy.signal.resample_poly(x, up, down, window=window),
        )


def test_taps_of_the_signals_own_kind(kind):
    x, h = noise((3, 50), "c8"), noise(12, "f4")[::-1]
    assert_same(
        kind.call(lambda x: signal.upfirdn(kind.wrap(h), x, 4, 6), x), scipy.signal.upfirdn(h, x, 4, 6)
    )
    expected = scipy.signal.resample_poly(x, 3, 2, 1, h)
    assert_same(kind.call(signal.resample_poly, x, 3, 2, 1, kind.wrap(h)), expected)
    if kind.name.startswith("dask"):
        with pytest.raises(NotImplementedError, match="computes nothing unasked"):
            signal.resample_poly(x, 3, 2, 1, kind.wrap(h))
    else:
        assert_same(signal.resample_poly(x, 3, 2, 1, kind.wrap(h)), expected)


def test_changed_taps_are_not_served_from_a_cache(kind):
    x, h = noise(40), noise(8)
    check_upfirdn(kind, h, x, 2, 3)
    h[3] = 7
    check_upfirdn(kind, h, x, 2, 3)
    check_upfirdn(kind, h, x, 4, 6)


@pytest.mark.parametrize("shape", [(0,), (0, 3), (3, 0), (1,), (1, 1)])
def test_empty_and_single_samples(kind, shape):
    check_resample_poly(kind, noise(shape), 3, 2)
    check_upfirdn(kind, noise(7), noise(shape), 2, 1, axis=0)


def test_equal_rates_copy(kind):
    x = kind.wrap(noise(9, "i2"))
    y = signal.resample_poly(x, 4, 4)
    assert y is not x
    np.testing.assert_array_equal(kind.unwrap(y), kind.unwrap(x), strict=True)


def test_lists_tuples_and_whole_floats():
    assert_same(
        signal.upfirdn((1, 2), [[1, 2, 3]], 2.0, np.int8(1), mode="WRAP"),
        scipy.signal.upfirdn([1, 2], [[1, 2, 3]], 2, mode="wrap"),
    )
