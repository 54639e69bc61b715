import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import noise
from tests.signal.fourier.comparing import assert_near
from whitecap import signal


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_firfilter_keeps_the_common_dtype(kind, dtype):
    b, x = noise(7, dtype, 1), noise((40, 3), "f4")
    expected = scipy.signal.lfilter(b, 1, x, axis=0).astype(dtype)
    assert_near(kind.call(lambda x: signal.firfilter(b, x, axis=0), x), expected)


def test_firfilter_carries_its_state_across_pieces_shorter_than_the_filter(kind):
    b, x = noise(7, seed=1), noise((2, 30))
    state, pieces = np.zeros((1, 6)), []
    for piece in np.split(x, [3, 4, 20], axis=1):
        y, state = signal.firfilter(b, kind.wrap(piece), zi=state)
        pieces.append(kind.unwrap(y))
    assert_near(np.concatenate(pieces, axis=1), scipy.signal.lfilter(b, 1, x))


def test_firfilter_zi(kind):
    np.testing.assert_array_equal(
        kind.call(signal.firfilter_zi, np.array([1, 2, 3])), [5.0, 3.0], strict=True
    )
    assert_near(kind.call(signal.firfilter_zi, np.ones(1, "i2")), np.empty(0, "f4"))
    b = noise(9, "c16")
    assert_near(kind.call(signal.firfilter_zi, b), scipy.signal.lfilter_zi(b, 1))


@pytest.mark.parametrize("padtype", ["odd", "even", "constant", None])
@pytest.mark.parametrize("padlen", [None, 5, 6])  # six is the least that takes one pass
def test_firfilter2(kind, padtype, padlen):
    b, x = noise(7, seed=1), noise((22, 2))
    expected = scipy.signal.filtfilt(b, 1, x, 0, padtype, padlen)
    assert_near(kind.call(lambda x: signal.firfilter2(b, x, 0, padtype, padlen), x), expected)


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize(("tap", "sample"), [("f4", "f4"), ("c16", "f8"), ("f8", "c16"), ("f8", "i2")])
def test_firfilter2_dtypes(kind, tap, sample):
    b, x = noise(5, tap, 1), noise(50, sample)
    expected = scipy.signal.filtfilt(b, 1, x).astype(np.result_type(b, x))
    assert_near(kind.call(lambda x: signal.firfilter2(b, x), x), expected)


def test_qmf(kind):
    np.testing.assert_array_equal(kind.call(signal.qmf, np.arange(1, 5)), [4, -3, 2, -1], strict=True)
    taps = noise(1025, "c8")
    expected = taps[::-1] * np.resize(np.int8([1, -1]), 1025)
    np.testing.assert_array_equal(kind.call(signal.qmf, taps), expected, strict=True)


@kinds.on(*kinds.LEAVES)
def test_qmf_of_odd_arrays(kind):
    np.testing.assert_array_equal(kind.call(signal.qmf, np.uint32([1, 200])), [200, -1], strict=True)
    halves = np.array([1, 9, 2, 9, 3], ">f2")[::2]
    np.testing.assert_array_equal(kind.call(signal.qmf, halves), np.float16([3, -2, 1]), strict=True)
    assert kind.call(signal.qmf, np.empty(0)).shape == (0,)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: signal.firfilter([1, 2], [1, 2]), NotImplementedError, "common dtype is int64"),
        (lambda: signal.firfilter([1.0, 2], [1, 2], zi=[0, 0]), ValueError, "zi has shape"),
        (lambda: signal.firfilter2([1.0, 2], np.ones(6)), ValueError, "more than the padding of 6"),
        (lambda: signal.firfilter_zi([]), ValueError, "at least one tap"),
        (lambda: signal.qmf([[1, 2]]), ValueError, "hk must be a 1-D"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=message):
        call()
