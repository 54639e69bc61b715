"""`convolve`, `correlate`, their 2-D kin and the choice of method."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import signal

from .checks import MODES, assert_equal_or_close, check, in_memory

SHAPES = [((50,), (8,)), ((7,), (30,)), ((12, 9), (4, 3)), ((2, 3), (7, 6)), ((5, 6, 7), (2, 3, 4))]


@in_memory
@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("dtypes", [("f8", "f8"), ("c8", "c8"), ("i2", "u1")])
@pytest.mark.parametrize("method", ["direct", "fft"])
def test_modes_in_either_order(kind, name, dtypes, method):
    for (first, second), mode in itertools.product(SHAPES, MODES):
        x, h = noise(first, dtypes[0]), noise(second, dtypes[1], seed=1)
        expected = getattr(scipy.signal, name)(x, h, mode, "direct")
        for other in (h, kind.wrap(h)):
            assert_equal_or_close(kind.call(getattr(signal, name), x, other, mode, method), expected)


@in_memory
@pytest.mark.parametrize(
    "dtypes", ["? ?", "? i1", "u1 i1", "u8 i8", "u8 u8", "f2 f2", "i2 f4", "f4 c8", "c8 f8"]
)
@pytest.mark.parametrize("method", ["direct", "fft"])
def test_dtypes(kind, dtypes, method):
    x, h = (noise(n, dtype, seed=n) for n, dtype in zip((40, 3), dtypes.split(), strict=True))
    assert_equal_or_close(kind.call(signal.convolve, x, h, method=method), np.convolve(x, h))


@in_memory
def test_neither_input_covers_the_other(kind):
    for mode in ("full", "same"):
        check(kind, "correlate", noise((9, 2)), noise((3, 8), seed=1), mode, "direct")


@in_memory
@pytest.mark.parametrize("dtype", ["i4", "i8", "u8"])
def test_the_fft_is_exact_for_integers_of_any_size(kind, dtype):
    rng, limits = np.random.default_rng(0), np.iinfo(dtype)
    x, h = (rng.integers(limits.min, limits.max, n, dtype, endpoint=True) for n in (900, 500))
    for first, second in [(x, h), (x, h >> limits.bits - 4), (np.full_like(x, limits.max), h | limits.max)]:
        actual = kind.call(signal.convolve, first, second, method="fft")
        assert_equal_or_close(actual, np.convolve(first, second))


def test_long_signals_on_every_kind(kind):
    x, h = noise(20000, "f4"), noise(63, "f4", seed=1)
    for name in ("convolve", "correlate"):
        check(kind, name, x, h, "same", "direct")
    assert_same(kind.call(lambda x: signal.convolve(h, x), x), np.convolve(h, x))
    assert_same(kind.call(lambda x: signal.correlate(h, x, method="direct"), x), np.correlate(h, x, "full"))
    check(kind, "convolve", noise(3000, "i2"), noise(5, "i2", seed=1))


@kinds.on(*kinds.LEAVES)
def test_a_reversed_view(kind):
    assert kind.call(signal.convolve, np.array([1, 2, 3])[::-1], [1, 10]).tolist() == [3, 32, 21, 10]


@in_memory
def test_a_nan_stays_local_under_a_short_filter(kind):
    actual = kind.call(signal.convolve, np.array([1, np.nan, 3, 5, 7]), [0.5, 0.5])
    np.testing.assert_array_equal(actual, [0.5, np.nan, np.nan, 4, 6, 3.5])


def test_the_host_confines_a_nan_or_warns():
    x, h = noise(200_000), noise(1000, seed=1)
    x[100_000] = np.nan
    assert signal.choose_conv_method(x, h) == "fft"
    assert np.isnan(signal.convolve(x, h)).sum() == len(h)
    with pytest.warns(RuntimeWarning, match="method='direct'"):
        signal.convolve(x, h, method="fft")


@kinds.on("cupy")
def test_the_callers_stream(kind):
    import cupy

    with cupy.cuda.Stream(non_blocking=True) as stream:
        x = cupy.zeros(3, int)
        cupy.sort(cupy.arange(2**24)[::-1])
        x += cupy.arange(1, 4)
        assert signal.convolve(x, [1, 1]).get().tolist() == [1, 3, 5, 3]
        assert cupy.cuda.get_current_stream() == stream


@in_memory
def test_the_choice_of_method(kind):
    def choice(first, second, mode="full", dtype="f4"):
        x, h = (kind.wrap(np.ones(shape, dtype)) for shape in (first, second))
        chosen = signal.choose_conv_method(x, h, mode)
        assert mode == "same" or signal.choose_conv_method(h, x, mode) == chosen
        return chosen

    assert choice(10**6, 5) == choice((1000, 1000), (3, 3)) == choice((99,) * 3, (3,) * 3) == "direct"
    assert choice(10**6, 10**5) == choice((1000, 1000), (300, 300)) == choice((99,) * 3, (50,) * 3) == "fft"
    assert choice(10**6, 10**6, "valid") == "direct"
    assert choice(10**6, 10**5, dtype="i8") == "fft"
    chosen, seconds = signal.choose_conv_method(kind.wrap(noise(50)), noise(8), measure=True)
    assert seconds.keys() == {"fft", "direct"}
    assert seconds[chosen] == min(seconds.values()) > 0


@in_memory
@pytest.mark.parametrize("name", ["convolve2d", "correlate2d"])
@pytest.mark.parametrize("boundary", ["fill", "wrap", "symm"])
@pytest.mark.parametrize("dtype", ["f8", "i2"])
def test_images(kind, name, boundary, dtype):
    for (first, second), mode in itertools.product([((12, 9), (4, 3)), ((2, 3), (7, 8))], MODES):
        for fill in (0, 3):
            check(kind, name, noise(first, dtype), noise(second, dtype, seed=1), mode, boundary, fill)


@in_memory
def test_complex_images(kind):
    x, h = noise((9, 8), "f4"), noise((3, 2), "c8", seed=1)
    check(kind, "correlate2d", x, h, fillvalue=1 + 2j)
    check(kind, "correlate2d", x, h, fillvalue=2)
    # SciPy's correlate2d conjugates the wrong input when it swaps them.
    assert_same(kind.call(signal.correlate2d, h, x, "valid"), scipy.signal.correlate(h, x, "valid"))


@in_memory
def test_scalars_and_empty_images(kind):
    assert signal.correlate(kind.wrap(np.array(2j)), 3j) == 6
    check(kind, "convolve2d", np.ones((0, 3)), np.ones((3, 3)), fillvalue=2)
    check(kind, "convolve2d", np.ones((3, 3)), np.ones((0, 3)), "same")
    check(kind, "convolve2d", np.ones((0, 3)), np.ones((3, 3)), "same")


def test_long_doubles_and_objects():
    x, h = noise((6, 7), "g"), noise((3, 2), "g", seed=1)
    assert_same(signal.convolve2d(x, h, boundary="symm"), scipy.signal.convolve2d(x, h, boundary="symm"))
    thirds = np.array([Fraction(1, 3), Fraction(2, 3)])
    assert signal.correlate(thirds, [3, 1, 2]).tolist() == np.correlate(thirds, [3, 1, 2], "full").tolist()


@kinds.on("torch", "torch_cuda")
@pytest.mark.parametrize("name", ["convolve2d", "correlate2d"])
@pytest.mark.parametrize("options", [{}, {"mode": "same", "boundary": "symm"}, {"fillvalue": 2}])
def test_gradients(kind, name, options):
    import torch

    inputs = [kind.wrap(noise(shape, "c16")).requires_grad_() for shape in ((4, 5), (2, 3))]
    for pair in (inputs, inputs[::-1]):
        assert torch.autograd.gradcheck(
            lambda x, h: getattr(signal, name)(x, h, **options), pair, fast_mode=True
        )


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("convolve", ([], [1]), "empty"),
        ("convolve", ([1], [[1]]), "dimensions"),
        ("correlate", ([1], [1], "middle"), "mode is 'middle'"),
        ("correlate", ([1], [1], "full", "quick"), "method is 'quick'"),
        ("convolve", ([[1, 2]], [[1], [2]], "valid"), "cover"),
        ("convolve2d", ([1], [1]), "2 dimensions"),
        ("convolve2d", ([[1]], [[1]], "full", "reflect"), "boundary is 'reflect'"),
        ("convolve2d", ([[1]], [[1]], "full", "fill", np.nan), "cannot hold"),
        ("convolve2d", ([[1]], [[1]], "full", "fill", 1j), "complex"),
        ("convolve2d", ([[1]], [[1]], "full", "fill", [1, 2]), "one number"),
        ("convolve2d", (np.ones((0, 2)), np.ones((3, 3)), "full", "wrap"), "nothing to repeat"),
    ],
)
def test_bad_arguments(name, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        getattr(signal, name)(*arguments)
