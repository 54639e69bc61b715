import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import signal


def check(kind, x, **options):
    """SciPy's own float32 fit is the less accurate one, so it runs in double precision."""
    expected = scipy.signal.detrend(x.astype(np.result_type(x, "f8")), **options)
    assert_same(
        kind.call(signal.detrend, x, **options), expected.astype(scipy.signal.detrend(x, **options).dtype)
    )


@pytest.mark.parametrize("trend", ["linear", "constant"])
@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "i2", ">f8"])
def test_dtypes(kind, dtype, trend):
    x = noise((3, 50), dtype)
    assert_same(
        kind.call(signal.detrend, x, type=trend),
        scipy.signal.detrend(x, type=trend).astype("f8" if dtype in ("i2", ">f8") else dtype),
    )


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize(
    ("shape", "axis"),
    [((400_001,), 0), ((3, 40_000), 1), ((5000, 37), 0), ((700, 17), 1), ((3, 257, 5), 1), ((60_000, 3), 0)],
)
def test_long_short_and_interleaved_lines(kind, shape, axis):
    x = noise(shape, "f4") + np.linspace(0, 3, np.prod(shape), dtype="f4").reshape(shape)
    check(kind, x, axis=axis)
    check(kind, x[::-1].T, axis=x.ndim - 1 - axis, type="c")


def test_breakpoints(kind):
    check(kind, noise((40, 3)), axis=0, bp=[30, 7, 8, 40])


@kinds.on(*kinds.LEAVES)
def test_one_sample_no_samples_and_nan(kind):
    np.testing.assert_array_equal(kind.call(signal.detrend, noise((4, 1))), np.zeros((4, 1)))
    assert kind.call(signal.detrend, noise((0, 5))).shape == (0, 5)
    x = noise((2, 9))
    x[0, 3] = np.nan
    assert np.isnan(kind.call(signal.detrend, x)).tolist() == [[True] * 9, [False] * 9]


@pytest.mark.parametrize("options", [{"type": "cubic"}, {"bp": 11}, {"bp": [-1]}])
def test_bad_arguments(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        signal.detrend(noise(10), **options)
