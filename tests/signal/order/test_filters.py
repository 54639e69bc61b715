import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from tests import kinds
from tests.oracle import noise
from whitecap import signal

from .comparing import check, eager, leaves


def by_sorting(x, footprint, rank):
    padded = np.pad(x, [(extent // 2,) * 2 for extent in footprint.shape])
    return np.sort(sliding_window_view(padded, footprint.shape)[..., footprint], axis=-1)[..., rank]


def full_range(shape, dtype):
    if np.dtype(dtype).kind == "f":
        return noise(shape, dtype)
    return np.random.default_rng(0).integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, True)


@leaves
@pytest.mark.parametrize(
    ("dtype", "window", "lengths"),
    [
        ("f4", 3, (3, 127, 128, 256, 257)),
        ("i2", 15, (100, 1024, 1025)),
        ("f8", 31, (2049,)),
        ("f4", 101, (4095, 4097)),
        ("f4", 301, (301, 1747, 1748, 4000)),
        ("u1", 1001, (9000,)),
        ("f8", 3001, (3001, 19000)),
        ("i1", 5001, (70000,)),
    ],
)
def test_lines(kind, dtype, window, lengths):
    for length in lengths:
        check(kind, "medfilt", full_range(length, dtype), window)


@leaves
@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u4", "i8", "u8"])
def test_integers_keep_their_whole_range(kind, dtype):
    x = full_range(300, dtype)
    for window in (3, 801) if dtype in ("i1", "i8", "u8") else (3,):
        footprint = np.ones(window, bool)
        actual = kind.call(signal.order_filter, x, footprint, window // 8 + 1)
        np.testing.assert_array_equal(actual, by_sorting(x, footprint, window // 8 + 1), strict=True)


@leaves
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((37, 45), 3), ((20, 131), (7, 5)), ((9, 10, 11), 3), ((33, 40), (15, 13)), ((30, 29), (29, 27)),
        ((5, 300), (1, 3)), ((40, 3, 2), (3, 1, 1)), ((2, 310, 3), (1, 301, 1)), ((4, 5), 1),
    ],
)  # fmt: skip
def test_boxes(kind, shape, size):
    check(kind, "medfilt", noise(shape, "f4"), size)


@leaves
@pytest.mark.parametrize(
    ("shape", "extents", "ranks"),
    [
        ((50,), (7,), (0, -1)),
        ((21, 34), (5, 3), (2,)),
        ((6, 7, 8), (5, 5, 7), (0, 17, -2)),
        ((4, 3), (13, 11), (70,)),
    ],
)
def test_footprints(kind, shape, extents, ranks):
    x, footprint = noise(shape, "f4"), noise(extents, seed=1) > -0.6
    for rank in ranks:
        np.testing.assert_array_equal(
            kind.call(signal.order_filter, x, footprint, rank), by_sorting(x, footprint, rank)
        )


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize(
    ("shape", "size"), [((300_001,), 5), ((200_003,), 40_001), ((400, 700), 5), ((150, 170), 27)]
)
def test_many_tiles(kind, shape, size):
    check(kind, "medfilt", noise(shape, "f4"), size)


@leaves
@pytest.mark.parametrize(("shape", "size"), [((700,), (3,)), ((700,), (301,)), ((30, 30), (15, 13))])
def test_nan_ranks_last_and_spreads_no_further(kind, shape, size):
    x = np.random.default_rng(0).choice(np.array([np.nan, -np.nan, np.inf, -np.inf, 1, -2], "f4"), shape)
    expected = by_sorting(x, np.ones(size, bool), np.prod(size) // 2)
    np.testing.assert_array_equal(kind.call(signal.medfilt, x, size), expected)


@eager
def test_layouts(kind):
    x = noise((24, 30), "f4")
    unaligned = np.frombuffer(b"\0" + x.tobytes(), "f4", offset=1).reshape(x.shape)
    for view in (x.T, x[::-1, ::2], x.astype(">f4"), unaligned):
        expected = by_sorting(view, np.ones((3, 3), bool), 4)
        np.testing.assert_array_equal(kind.call(signal.medfilt2d, view), expected)


@eager
def test_a_window_beyond_the_data_warns(kind):
    with pytest.warns(UserWarning, match="kernel_size exceeds"):
        assert kind.call(signal.medfilt, np.array([5, 7], "f4")).tolist() == [5, 5]
    with pytest.warns(UserWarning, match="kernel_size exceeds"):
        assert kind.call(signal.medfilt, np.zeros((0, 4), "f4")).shape == (0, 4)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: signal.medfilt(np.ones(9), 4), ValueError, "odd"),
        (lambda: signal.medfilt(np.ones(9), -3), ValueError, "positive"),
        (lambda: signal.medfilt(np.ones(9, complex)), ValueError, "not supported"),
        (lambda: signal.medfilt(np.ones((9, 9)), [3]), IndexError, "2 axes"),
        (lambda: signal.medfilt2d(np.ones(9)), ValueError, "two axes"),
        (lambda: signal.order_filter(np.ones(9), [1, 1], 0), ValueError, "odd"),
        (lambda: signal.order_filter(np.ones(9), [[1]], 0), RuntimeError, "axes"),
        (lambda: signal.order_filter(np.ones(9), [1, 0, 1], 2), RuntimeError, "only 2"),
    ],
)
def test_errors(call, error, words):
    with pytest.raises(error, match=words):
        call()
