import numpy as np
import pytest

from tests import kinds
from tests.oracle import noise
from tests.signal.fourier.comparing import assert_near, misaligned
from whitecap import signal


def term(x, kernel):
    return (signal.convolve1d2o if kernel.ndim == 2 else signal.convolve1d3o)(x, kernel)


def by_definition(x, kernel):
    dtype, lags = np.result_type(x, kernel), max(kernel.shape)
    wide = x.astype(np.result_type(dtype, "f8" if dtype.kind in "fc" else "i8"))
    total = sum(
        kernel[at] * np.prod([wide[lags - 1 - lag : len(x) - lag] for lag in at], axis=0)
        for at in np.ndindex(kernel.shape)
    )
    return total.astype(dtype)


def test_worked_example(kind):
    y = kind.call(signal.convolve1d2o, np.array([1, 2, 3]), [[1, 2], [3, 4]])
    np.testing.assert_array_equal(y, [18, 55], strict=True)


@pytest.mark.parametrize("sides", [(1, 1), (4, 4), (9, 9), (2, 7), (1, 1, 1), (6, 6, 6), (5, 2, 3)])
def test_any_sides(kind, sides):
    x, kernel = noise(1100, "f4"), noise(sides, "f4", 1)
    assert_near(kind.call(term, x, kernel), by_definition(x, kernel))


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("outputs", [1, 511, 512, 513, 1024, 1025])
def test_tile_edges(kind, outputs):
    x, kernel = noise(outputs + 4, "f4"), noise((5, 5), "f4", 1)
    assert_near(kind.call(term, x, kind.wrap(kernel)), by_definition(x, kernel))


@kinds.on(*kinds.LEAVES, "torch_cuda")
@pytest.mark.parametrize(
    ("sample", "tap", "sides"), [("c16", "c8", (5, 5, 5)), ("f4", "c8", (6, 6)), ("f2", "f2", (3, 3))]
)
def test_dtypes_promote_and_nothing_is_conjugated(kind, sample, tap, sides):
    x, kernel = noise(300, sample), noise(sides, tap, 1)
    assert_near(kind.call(term, x, kernel), by_definition(x, kernel))


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("dtype", ["u1", "i4", "i8"])
def test_integers_are_exact_and_wrap(kind, dtype):
    x, kernel = noise(50, dtype) * np.array(2**27 + 1).astype(dtype), noise((5, 5), dtype, 1)
    np.testing.assert_array_equal(kind.call(term, x, kernel), by_definition(x, kernel), strict=True)


@kinds.on(*kinds.LEAVES)
def test_odd_layouts(kind):
    x, kernel = noise(200, "f4"), noise((5, 5), "f4", 1)
    for view in (x[::-3], misaligned(x), x.astype(">f4")):
        assert_near(kind.call(term, view, kind.wrap(kernel.T)), by_definition(view, kernel.T))


@kinds.on(*kinds.LEAVES)
def test_a_nan_spoils_only_the_outputs_that_it_lies_under(kind):
    x = noise(40, "f4")
    x[20] = np.nan
    spoiled = np.isnan(kind.call(term, x, noise((5, 5, 5), "f4")))
    assert np.flatnonzero(spoiled).tolist() == [16, 17, 18, 19, 20]


@kinds.on("emulated", "cupy", "torch")
def test_host_signal_follows_the_kernel(kind):
    x, kernel = noise(20, "f4"), noise((3, 3), "f4", 1)
    assert_near(kind.call(lambda kernel: term(x, kernel), kernel), by_definition(x, kernel))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((np.ones((3, 3)), np.ones((2, 2))), ValueError, "in1 must be a 1-D"),
        ((np.ones(9), np.ones(2)), ValueError, "in2 must be a 2-D"),
        ((np.ones(9), np.ones((0, 2))), ValueError, "not empty"),
        ((np.ones(2), np.ones((3, 3))), ValueError, "2 samples, fewer than the 3"),
        ((np.ones(3000), np.ones((1, 2049))), ValueError, "no side may exceed 2048"),
        ((np.ones(9), np.ones((2, 2)), "same"), NotImplementedError, "'same'"),
        ((np.ones(9), np.ones((2, 2)), "valid", "fft"), NotImplementedError, "'fft'"),
    ],
)
def test_errors(arguments, error, message):
    with pytest.raises(error, match=message):
        signal.convolve1d2o(*arguments)
