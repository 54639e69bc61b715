import numpy as np
import pytest
import scipy.signal
from scipy.signal import butter, ellip

from tests import kinds
from tests.oracle import assert_same, noise
from tests.signal.recursive.accuracy import check_accuracy
from whitecap import signal

pytestmark = kinds.on(*kinds.LEAVES, "torch", "torch_cuda")
SOS = butter(6, 0.2, output="sos")
SLOW = butter(4, 0.002, output="sos")  # remembers too long to warm up


@pytest.mark.parametrize(
    ("order", "cutoff", "dtype"),
    [(2, 0.01, "f4"), (2, 0.001, "f4"), (4, 0.01, "f8"), (6, 0.02, "f8"), (8, 0.05, "f8"), (8, 0.02, "f8")],
)
@pytest.mark.parametrize("length", [4001, 16384, 150_001])
def test_clustered_poles_in_one_polynomial(kind, order, cutoff, dtype, length):
    check_accuracy(
        kind, "lfilter", [each.astype(dtype) for each in butter(order, cutoff)], noise(length, dtype)
    )


@pytest.mark.parametrize(
    "sos",
    [
        butter(8, 0.1, output="sos"),
        butter(4, 0.5, "high", fs=1000, output="sos"),
        ellip(8, 0.5, 80, [0.01, 0.012], "band", output="sos"),
    ],
    ids=["low-pass", "high-pass", "narrow band"],
)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_hard_cascades(kind, sos, dtype):
    check_accuracy(
        kind, "sosfilt", [sos.astype(dtype)], noise(2**20 if kind.name == "cupy" else 2**17, dtype)
    )


@pytest.mark.parametrize("sos", [SOS, SLOW], ids=["forgets", "remembers"])
@pytest.mark.parametrize(
    ("shape", "axis", "dtype"),
    [
        ((1,), 0, "f8"),
        ((256,), 0, "c16"),
        ((1025,), 0, "f8"),
        ((8192, 2), 0, "f4"),
        ((120_007,), 0, "c16"),
        ((3, 40_001), 1, "f4"),
        ((60_001, 2), 0, "f8"),
        ((2, 9001, 7), 1, "i2"),
        ((1300, 97), 0, "f8"),
        ((1300, 97), 1, "f8"),
    ],
)
def test_layouts_and_states(kind, sos, shape, axis, dtype):
    x = noise(shape, dtype)
    zi = noise((len(sos), *shape[:axis], 2, *shape[axis + 1 :]), seed=1) * 1e-3
    check_accuracy(kind, "sosfilt", [sos], x, axis=axis, zi=zi)
    check_accuracy(kind, "sosfilt", [sos], x[::-1].T, axis=x.ndim - 1 - axis)


@pytest.mark.parametrize(
    ("b", "a"),
    [
        ([0.1], [2, -1.9]),
        ([1.0], [1, -1]),
        ([1.0, 2, 3], [4]),
        ([3.0], [2]),
        (noise(40), [1, -0.5, 0.2]),
        (noise(3), [1, *[0] * 47, 0.7]),
        ([0.1, 0.2j], [1, -0.7 - 0.7j]),
        butter(3, 0.3),
    ],
    ids=["one pole", "integrator", "FIR", "gain", "long numerator", "comb", "complex", "third order"],
)
@pytest.mark.parametrize("length", [5, 3001, 70_001])
def test_polynomials(kind, b, a, length):
    x = noise((length // 30 if len(a) > 40 and length > 5 else length, 2))
    check_accuracy(kind, "lfilter", [b, a], x, axis=0)
    if len(b) + len(a) > 2:
        check_accuracy(kind, "lfilter", [b, a], x, axis=0, zi=noise((max(len(b), len(a)) - 1, 1), "c16"))


def test_more_sections_than_one_pass_holds(kind):
    sos = butter(21, 0.3, output="sos")
    check_accuracy(kind, "sosfilt", [sos], noise((2, 3000)), zi=noise((11, 2, 2)))


def test_pieces_join_through_the_state(kind):
    x, state, parts = noise(5000), kind.wrap(np.zeros((3, 2))), []
    for piece in np.split(x, [0, 1, 2000]):
        y, state = signal.sosfilt(kind.wrap(SOS), kind.wrap(piece), zi=state)
        parts.append(kind.unwrap(y))
    assert_same(np.concatenate(parts), scipy.signal.sosfilt(SOS, x))


@pytest.mark.parametrize("sos", [SOS, SLOW], ids=["forgets", "remembers"])
@pytest.mark.parametrize("shape", [(3, 50_000), (2, 2000)])
def test_nan_spoils_the_rest_of_its_line(kind, sos, shape):
    x = noise(shape)
    x[0, 777], x[2:, -3] = np.nan, np.nan
    y, final = map(kind.unwrap, signal.sosfilt(sos, kind.wrap(x), zi=np.zeros((len(sos), len(x), 2))))
    np.testing.assert_array_equal(np.isnan(y), np.isnan(np.cumsum(x, axis=1)))
    np.testing.assert_array_equal(np.isnan(final).all(axis=(0, 2)), np.isnan(x).any(axis=1))


def test_unstable_filter_overflows_no_sooner_than_the_serial_loop(kind):
    x = np.zeros(200_000)
    x[-50] = 1
    assert_same(
        kind.call(lambda x: signal.lfilter([1], [1, -2], x), x), scipy.signal.lfilter([1], [1, -2], x)
    )


def test_users_cases(kind):
    y = kind.call(lambda x: signal.lfilter([0.5, 0.5], [1], x), np.array([1, np.nan, 3, 5, 7]))
    np.testing.assert_array_equal(y, [0.5, np.nan, np.nan, 4, 6])
    y, final = signal.lfilter([0.5], [1, -0.5], kind.wrap(np.array([1.0, 0, 0])), zi=[0])
    assert (kind.unwrap(y).tolist(), kind.unwrap(final).tolist()) == ([0.5, 0.25, 0.125], [0.0625])
    y = kind.call(signal.decimate, np.ones(200, "f4"), 20)
    np.testing.assert_allclose(y, np.full(10, 0.9885, "f4"), atol=1e-3, strict=True)


@pytest.mark.parametrize("shape", [(0,), (0, 4), (4, 0)])
def test_empty(kind, shape):
    assert kind.call(lambda x: signal.sosfilt(SOS, x), np.empty(shape)).shape == shape
    assert kind.call(lambda x: signal.lfilter([1], [1, 0.5], x), np.empty(shape)).shape == shape


def test_deconvolve(kind):
    product, divisor = noise(300), [2, 1, 0.5]
    for ours, theirs in zip(
        signal.deconvolve(kind.wrap(product), divisor), scipy.signal.deconvolve(product, divisor), strict=True
    ):
        assert_same(kind.unwrap(ours), theirs)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda x: signal.sosfilt([1], x), ValueError, "row of 6"),
        (lambda x: signal.sosfilt([1, 0, 0, 2, 0, 0], x), ValueError, "equal to 1"),
        (lambda x: signal.sosfilt(SOS, x, zi=np.ones((3, 3))), ValueError, r"need \(3, 2\)"),
        (lambda x: signal.sosfilt(SOS, x, axis=1), IndexError, "axis 1"),
        (lambda x: signal.lfilter([], [1], x), ValueError, "at least one coefficient"),
        (lambda x: signal.lfilter([1.0], [0, 1], x), ValueError, r"a\[0\] is zero"),
        (lambda x: signal.lfilter([1.0], [1, 1], x, zi=[1, 2]), ValueError, r"need \(1,\)"),
        (lambda x: signal.lfilter([1], [1, 1], x), NotImplementedError, "common dtype is int64"),
        (lambda x: signal.sosfiltfilt(SOS, x), ValueError, "9 samples.*padding of 21"),
        (lambda x: signal.filtfilt([1], [1, 0.5], x, padtype="wrap"), ValueError, "'wrap'"),
        (lambda x: signal.decimate(x, 2, ftype="cic"), ValueError, "'cic'"),
    ],
)
def test_error_names_the_cause(kind, call, error, cause):
    with pytest.raises(error, match=cause):
        call(kind.wrap(np.arange(9)))
