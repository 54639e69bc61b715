"""Filters along one axis after another, at the edges of each kernel's tiles."""

import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.ndimage.comparing import MODES, assert_matches, check
from tests.oracle import assert_same, noise
from whitecap import ndimage
from whitecap._backends.cuda import runtime

from .checks import EAGER, patchy

GAUSS, BOX = "gaussian_filter", "uniform_filter"
PROBLEMS = {
    "fused": (GAUSS, (100, 531), "f4", {"sigma": 2, "mode": ["wrap", "mirror"]}),
    "fused bytes": (GAUSS, (60, 300), "u1", {"sigma": 1.3, "mode": "constant", "cval": 7.3}),
    "derivatives wrap around": (GAUSS, (50, 200), "u2", {"sigma": 1, "order": (1, 2), "mode": "nearest"}),
    "colour": (GAUSS, (40, 150, 3), "u1", {"sigma": (1, 1, 0)}),
    "colour smoothed too": (GAUSS, (40, 150, 3), "u1", {"sigma": 1}),
    "complex": (GAUSS, (40, 150), "c8", {"sigma": 1, "mode": "constant", "cval": 1 - 2j}),
    "volume": (GAUSS, (70, 20, 90), "f4", {"sigma": 2}),
    "axes in reverse": (GAUSS, (60, 100), "i2", {"sigma": (1, 0.5), "axes": (1, 0)}),
    "many weights": (GAUSS, (150, 200), "i4", {"sigma": 11.3, "order": (0, 1)}),
    "halo longer than both axes": (GAUSS, (3, 70), "f8", {"sigma": 30, "mode": "mirror"}),
    "one long line": ("correlate1d", (9001,), "f4", {"weights": noise(70), "origin": -35, "mode": "wrap"}),
    "free weights down": ("convolve1d", (90, 70), "i2", {"weights": noise(43), "axis": 0, "origin": 3}),
    "few lines interleave": ("correlate1d", (3, 400, 5), "f8", {"weights": noise(4), "axis": 1}),
    "box": (BOX, (100, 531), "f4", {"size": 31, "mode": "constant", "cval": 2.5}),
    "small boxes of bytes": (BOX, (70, 150, 3), "u1", {"size": (4, 9), "axes": (0, 1), "origin": (-2, 4)}),
    "long boxes fused": (BOX, (130, 400), "u2", {"size": (64, 45), "mode": "wrap"}),
    "boxes in blocks": (BOX, (700, 420), "f4", {"size": (301, 290), "origin": (5, -100)}),
    "a box beyond any tile": ("uniform_filter1d", (9000,), "f8", {"size": 20001, "mode": "mirror"}),
    "short lines": (GAUSS, (90, 5, 2), "f8", {"sigma": 2, "axes": 1, "mode": "constant", "cval": 2}),
    "wide rows": (GAUSS, (20, 4500), "f4", {"sigma": 2, "mode": "wrap"}),
    "sobel": ("sobel", (40, 200), "u1", {"output": "i2"}),
    "sobel with a fill": ("sobel", (40, 200), "f4", {"mode": "constant", "cval": 3}),
    "laplace": ("laplace", (40, 200), "f4", {"mode": ["wrap", "constant"], "cval": 1}),
    "gradient": ("gaussian_gradient_magnitude", (9, 20, 70), "f8", {"sigma": 0.6}),
}


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_tiles(kind, problem, tiled):
    name, shape, dtype, options = PROBLEMS[problem]
    x = patchy(shape, dtype) if np.dtype(dtype).kind in "iu" else noise(shape, dtype)
    check(kind, name, x, **options)


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize("dtype", ["u1", "i1"])
def test_bytes_whose_sums_are_close_to_whole_numbers(kind, dtype):
    """Among so many sums, hundreds are nearer to one than single precision can tell."""
    x = patchy((1000, 1500), dtype)
    check(kind, GAUSS, x, 2)
    check(kind, GAUSS, x, 1, order=(1, 2), mode="constant", cval=200)
    check(kind, "correlate1d", x, [0.1, 0.7, -0.3, 0.5], output="i4")


@kinds.on(*kinds.LEAVES)
def test_any_layout(kind, tiled):
    x = noise((200, 531), "f4")
    misaligned = np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)
    for view in (x.T.copy().T, x[::-1, ::-1], x[::2, ::-1], misaligned, np.broadcast_to(x[0], x.shape)):
        check(kind, GAUSS, view, 2)
    check(kind, GAUSS, noise((9, 8, 7, 4), "c8")[1:, ::2, :5, :3], (0, 1, 1, 0))
    assert_same(kind.call(ndimage.gaussian_filter, x.astype(">f4"), 2), scipy.ndimage.gaussian_filter(x, 2))


@kinds.on("numpy")
@pytest.mark.parametrize(("name", "dtype"), [(GAUSS, "f8"), (GAUSS, "u1"), (BOX, "i2"), (BOX, "c8")])
def test_planes_filtered_in_place_see_none_of_their_own_results(kind, name, dtype):
    check(kind, name, noise((67, 90, 41), dtype), 3, mode="wrap")


@kinds.on(*EAGER)
def test_random_small_problems(kind):
    rng = np.random.default_rng(0)
    dtypes = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]
    for seed in range(110):
        shape = tuple(map(int, rng.integers(1, 30, seed % 3 + 1)))
        x, rank = patchy(shape, dtypes[seed % 11], seed), len(shape)
        options = {"mode": list(rng.choice(MODES, rank)), "cval": rng.choice([0, 3, 0.1])}
        output = {"output": str(rng.choice(dtypes[1:9]))} if seed % 4 == 0 else {}
        sizes, axes = rng.integers(1, 12, rank), tuple(rng.permutation(rank))
        check(kind, BOX, x, sizes, origin=rng.integers(sizes) - sizes // 2, axes=axes, **options, **output)
        if x.dtype.kind != "f" or output:
            check(
                kind, GAUSS, x, rng.random(rank) * 2, rng.integers(0, 4, rank), axes=axes, **options, **output
            )
        if x.dtype.kind != "f":
            check(kind, ["sobel", "prewitt"][seed % 2], x, axes[0], **options, **output)
            check(kind, "laplace", x, **options, **output)


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("size", [(3, 3), (31, 31), (64, 45), (301, 290)])
def test_a_box_spreads_nan_and_huge_values_no_further_than_itself(kind, size, tiled):
    x = noise((400, 531), "f4")
    clean, spoiled = scipy.ndimage.uniform_filter(x, size), np.zeros(x.shape, bool)
    for place, value in {(3, 5): np.nan, (399, 200): np.inf, (30, 530): 1e30}.items():
        x[place], spoiled[place] = value, True
    actual, reached = kind.call(ndimage.uniform_filter, x, size), scipy.ndimage.maximum_filter(spoiled, size)
    assert_same(actual[~reached], clean[~reached])
    assert not (abs(actual[reached]) < 1e20).any()
    assert actual[399, 200] == np.inf


@kinds.on(*EAGER)
def test_one_nan_does_not_spoil_the_line(kind):
    actual = kind.call(ndimage.uniform_filter, np.array([1, np.nan, 1, 1, 1, 1]), 3)
    np.testing.assert_array_equal(actual, [np.nan] * 3 + [1] * 3)
    whole = kind.call(ndimage.uniform_filter, np.array([1, np.nan, 1, 1, 1, 1]), 3, "i4")
    np.testing.assert_array_equal(whole[3:], 1)


@kinds.on(*kinds.LEAVES)
def test_the_mean_of_a_constant_is_that_constant(kind, tiled):
    for size in (31, 41, 49):
        assert (kind.call(ndimage.uniform_filter, np.full((100, 531), 3, "f4"), size) == 3).all()


@kinds.on(*kinds.LEAVES)
def test_a_long_box_does_not_pile_up_roundings(kind, tiled):
    check(kind, BOX, np.full((1500, 70), 0.1, "f4"), (1001, 1))


@kinds.on(*EAGER)
def test_halo_longer_than_the_axis(kind):
    assert_same(kind.call(ndimage.gaussian_filter, np.ones((3, 4)), 5), np.ones((3, 4)))
    check(kind, GAUSS, noise((3, 32, 32)), 1)


@kinds.on(*kinds.LEAVES)
def test_integers_too_large_for_exact_sums_round_as_in_scipy(kind):
    x = np.random.default_rng(0).integers(-(2**62), 2**62, (20, 50))
    check(kind, BOX, x, 5)
    check(kind, GAUSS, x, 1)


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "u4", "i8", "u8"])
def test_sums_beyond_the_dtype_are_stored_as_in_scipy(kind, dtype):
    sums = np.array([-3.7, 300.9, 70000.5, 2.0**31 - 0.5, 2.0**31, -(2.0**31), 5e9, 1e19, 1e300, np.inf])
    check(kind, "correlate1d", sums, [1], output=dtype)


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("name", [GAUSS, BOX, "gaussian_laplace"])
def test_output_may_be_the_input(kind, name, tiled):
    x = noise((100, 531), "f4")
    size = {GAUSS: 2, BOX: 31}.get(name, 0.6)
    wrapped = kind.wrap(x.copy())
    assert getattr(ndimage, name)(wrapped, size, output=wrapped) is wrapped
    assert_matches(kind.unwrap(wrapped), getattr(scipy.ndimage, name)(x, size))


@kinds.on("emulated")
def test_the_kernels_compile(kind, monkeypatch):
    instances = set()
    monkeypatch.setattr(runtime, "launch", lambda plan, job: instances.add(plan.instance))
    ndimage.gaussian_filter(kind.wrap(np.ones((400, 400), "u1")), 0.3)
    ndimage.uniform_filter1d(kind.wrap(np.ones(10**5, "f4")), 5)
    ndimage.uniform_filter1d(kind.wrap(np.ones(4)), 3)
    ndimage.uniform_filter(kind.wrap(np.ones((40, 64, 64), "f4")), 3)
    assert_compiles(instances, "separable_*.cu")


@kinds.on("cupy")
def test_two_billion_elements(kind):
    import cupy

    x = cupy.zeros((2**15 + 50, 2**16), "u1")
    corner = patchy((40, 300), "u1")
    x[-40:, -300:] = cupy.asarray(corner)
    padded = np.pad(corner, ((60, 0), (60, 0)))
    for name, argument in ((GAUSS, 1), (BOX, 9), (BOX, (9, 1)), (BOX, (1, 9)), ("correlate", np.eye(3) / 3)):
        y = getattr(ndimage, name)(x, argument)
        assert_matches(y[-100:, -360:].get(), getattr(scipy.ndimage, name)(padded, argument))
        assert not y[:-100].any()
        del y
    line = ndimage.uniform_filter1d(x.ravel(), 5)[-300:].get()
    assert_matches(line, scipy.ndimage.uniform_filter1d(padded[-1], 5)[-300:])
