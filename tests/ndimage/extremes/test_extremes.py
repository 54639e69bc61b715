import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.ndimage.comparing import MODES, check
from tests.oracle import noise
from whitecap import ndimage
from whitecap._backends.cpu import pool
from whitecap._backends.cuda import runtime

GREY = [
    "grey_erosion", "grey_dilation", "grey_opening", "grey_closing", "morphological_gradient",
    "morphological_laplace", "white_tophat", "black_tophat",
]  # fmt: skip
on_leaves = kinds.on(*kinds.LEAVES)
on_arrays = kinds.on(*kinds.LEAVES, "torch", "torch_cuda")


def full_range(shape, dtype):
    """Integers stay within what SciPy's doubles hold exactly."""
    if np.dtype(dtype).kind in "bf":
        return noise(shape, dtype)
    limits = np.iinfo(dtype)
    values = np.random.default_rng(0).integers(limits.min, limits.max, shape, dtype, endpoint=True)
    return values >> 12 << 12 if limits.bits == 64 else values


def any_origin(rng, extents):
    return [int(rng.integers(-(extent // 2), (extent - 1) // 2 + 1)) for extent in extents]


def ball(radius, rank=2):
    return ((np.indices((2 * radius + 1,) * rank) - radius) ** 2).sum(axis=0) <= radius**2


@on_leaves
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((100, 500), (3, 4)),
        ((130, 470), (31, 40)),
        ((70, 233), (45, 2)),
        ((70, 150, 3), (7, 9, 1)),
        ((9, 40, 50), (3, 3, 5)),
        ((9, 3, 40, 11), (4, 1, 3, 1)),
        ((2, 17001), (1, 12)),  # folded rows
        ((3001, 2), (14, 1)),
        ((300, 8), (30, 1)),
        ((150, 300), (100, 161)),  # the long kernel
        ((700, 37), (95, 1)),
        ((1500, 33), (900, 1)),  # which skips tiles
        ((2, 9000, 3), (1, 7000, 1)),
        ((45000,), (20001,)),
        ((6, 900), (40, 5000)),
        ((80, 75, 3), (3, 3, 3)),  # turned
    ],
)
def test_boxes_at_the_seams_of_tiles(kind, shape, size):
    rng, x = np.random.default_rng(0), noise(shape, "f4")
    x += np.sin(np.arange(x.size) / x.size * 4).reshape(shape) * 999  # long windows must find many maxima
    x.flat[rng.integers(x.size, size=2)] = 2000
    for turn in range(5 if x.size < 10**5 else 1):
        modes = np.roll(MODES, turn)[: len(shape)].tolist()
        check(kind, "maximum_filter", x, size, mode=modes, cval=500, origin=any_origin(rng, size))


@on_leaves
@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"])
def test_every_dtype_over_its_whole_range(kind, dtype):
    x, name = full_range((40, 141), dtype), "minimum_filter" if dtype[0] in "uf" else "maximum_filter"
    check(kind, name, x, 3, mode="constant", cval=1)
    if dtype in ("u1", "i2", "f8") or kind.name == "numpy":
        check(kind, name, x[:, :120], (1, 135))
        check(kind, name, x[:, :120], 3)
        check(kind, "grey_opening", x, footprint=ball(3), mode="constant", cval=1)


@on_leaves
@pytest.mark.parametrize(
    ("dtype", "shape", "size"),
    [
        ("u1", (70, 2103), (4, 31)),
        ("i1", (2, 33, 130, 3), (1, 9, 5, 1)),
        ("i2", (65, 1027), (50, 3)),
        ("u2", (40, 256), (8, 1)),
        ("u1", (33, 129), (2, 250)),
    ],
)
def test_words_of_narrow_samples_at_any_alignment(kind, dtype, shape, size):
    rng = np.random.default_rng(0)
    for shift, mode in enumerate(MODES):
        x = full_range(np.prod(shape) + shift, dtype)[shift:].reshape(shape)
        name = ("minimum_filter", "maximum_filter")[shift % 2]
        check(kind, name, x, size, mode=mode, cval=125, origin=any_origin(rng, size))


@on_leaves
def test_any_footprint_and_heights(kind):
    rng = np.random.default_rng(1)
    for case in range(40):
        shape = [(50,), (35, 41), (1, 40), (7, 9, 11), (6, 12, 3), (4, 5, 3, 6), (5, 3)][case % 7]
        extents = np.minimum(rng.choice([1, 2, 3, 6], len(shape)), 2 * np.array(shape))
        footprint = rng.random(extents) < 0.7
        footprint.flat[rng.integers(footprint.size)] = True
        options = {"mode": MODES[case % 5], "cval": 0.5, "origin": any_origin(rng, extents)}
        structure = rng.standard_normal(extents) if case % 2 else None
        check(kind, GREY[case // 2 % 2], noise(shape, seed=case), None, footprint, structure, **options)


@on_leaves
@pytest.mark.parametrize(
    ("shape", "footprint"),
    [
        ((70, 480), ball(7)),
        ((45, 230), ball(20)),
        ((40, 230), noise((2, 120)) > -2),
        ((33, 160, 3), ball(5)[..., None]),
        ((12, 20, 30), ball(3, 3)),
        ((9000,), noise(30) > -1),
    ],
)
def test_chords_and_windows_larger_than_a_patch(kind, shape, footprint):
    for mode in ("reflect", "constant"):
        check(kind, "maximum_filter", noise(shape, "f4"), footprint=footprint, mode=mode, cval=2)


@on_leaves
@pytest.mark.parametrize(("dtype", "output"), [("u1", None), ("i8", None), ("u1", "f8")])
def test_heights_on_integers_wrap_as_in_scipy(kind, dtype, output):
    x = full_range((20, 45), "u1").astype(dtype)
    for structure in (noise((3, 4)) * 20, np.array([[-7.5]])):
        check(kind, "grey_erosion", x, structure=structure, output=output, mode="constant", cval=3.7)
        check(kind, "grey_dilation", x, structure=structure, output=output)


@on_leaves
def test_a_first_sum_beyond_int32_is_the_same_on_each_device(kind):
    x = np.array([2**31 - 1, 5, -(2**31)], "i4")
    assert kind.call(ndimage.grey_dilation, x, structure=[3]).tolist() == [-(2**31), 8, 3 - 2**31]


@on_leaves
def test_booleans_with_heights_are_bytes_between_filters(kind):
    for name in ("white_tophat", "black_tophat"):
        check(kind, name, noise((9, 12), bool), structure=[[1, 0, -1], [2, 1, 1]])


@on_leaves
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("footprint", [np.ones((3, 3)), np.ones((1, 135)), ball(3)])
def test_a_nan_spoils_exactly_the_windows_that_hold_it(kind, dtype, footprint):
    x, name = noise((40, 141), dtype), "maximum_filter" if dtype == "f4" else "minimum_filter"
    x[3, 5], x[30, 100], x[20, 20], x[10, 70] = np.nan, -np.nan, np.inf, -np.inf
    expected = getattr(scipy.ndimage, name)(np.where(np.isnan(x), 0, x), footprint=footprint)
    expected[scipy.ndimage.maximum_filter(np.isnan(x), footprint=footprint)] = np.nan
    np.testing.assert_array_equal(kind.call(getattr(ndimage, name), x, footprint=footprint), expected)


@on_arrays
@pytest.mark.parametrize("name", GREY)
def test_compositions_wrap_around_and_may_overwrite_the_input(kind, name):
    x = full_range((9, 12), "u2")
    check(kind, name, x, (2, 3), origin=(-1, 1))
    check(kind, name, noise((4, 5, 6)), structure=noise((2, 3, 2)), mode="mirror")
    check(kind, name, x, footprint=[1, 1, 0], axes=0, output=np.float32)
    wrapped = kind.wrap(x.copy())
    assert getattr(ndimage, name)(wrapped, 3, output=wrapped) is wrapped
    np.testing.assert_array_equal(kind.unwrap(wrapped), getattr(scipy.ndimage, name)(x, 3))


@on_arrays
def test_erosion_in_place(kind):
    x = kind.wrap(np.array([3, 1, 2]))
    ndimage.grey_erosion(x, footprint=[1, 0, 1], output=x)
    assert kind.unwrap(x).tolist() == [1, 2, 1]


@on_leaves
@pytest.mark.parametrize("cval", [-1, 0.5, 77.7, 300])
@pytest.mark.parametrize("output", [None, "i1", "f8"])
def test_each_axis_of_a_box_is_stored_in_the_output_type(kind, cval, output):
    x = full_range((6, 7), "u1")
    for name in ("minimum_filter", "maximum_filter"):
        check(kind, name, x, (2, 3), output=output, mode="constant", cval=cval, axes=(1, 0))


@on_leaves
def test_a_footprint_that_reaches_many_reflections_away(kind):
    """SciPy reads the wrong sample at some of these distances."""
    x = np.arange(3.0)
    for reach in range(1, 20):
        actual = kind.call(ndimage.maximum_filter, x, footprint=np.arange(2 * reach + 1) == 0)
        np.testing.assert_array_equal(actual, np.pad(x, reach, "symmetric")[:3])


def test_large_integers_are_not_rounded():
    x = 2**62 + np.array([1, 3, 2])
    assert (ndimage.maximum_filter1d(x, 2) - 2**62).tolist() == [1, 3, 3]


@on_arrays
def test_odd_layouts_and_nothing_to_do(kind):
    x = noise((8, 9, 10))
    check(kind, "minimum_filter1d", x.T[::-1, ::2], 4, axis=1, origin=-2)
    check(kind, "maximum_filter1d", x[:0], 3)
    check(kind, "maximum_filter", x, (1, 0, 1))
    check(kind, "maximum_filter", x, 3, axes=())
    assert kind.call(ndimage.maximum_filter, np.array(2.5), 3) == 2.5


def test_threads_share_strips_and_planes(monkeypatch):
    monkeypatch.setattr(pool, "threads_for", lambda work: 3)
    kind, x = kinds.kind_named("numpy", monkeypatch), noise((2, 37, 2100))
    check(kind, "minimum_filter", x, (2, 9, 5))
    check(kind, "grey_dilation", x.astype("i2"), structure=noise((2, 2, 3)) * 3)


@pytest.mark.parametrize(
    ("error", "cause", "options"),
    [
        (RuntimeError, "footprint has 1 axes", {"footprint": [1, 0, 1]}),
        (RuntimeError, "structure has the shape", {"footprint": np.eye(3), "structure": np.eye(2)}),
        (RuntimeError, "mode must be", {"size": 3, "mode": ["wrap", "bounce"]}),
        (RuntimeError, "mode must be", {"footprint": np.eye(3), "mode": ["wrap", "wrap"]}),
        (ValueError, "no member", {"footprint": np.zeros((3, 3))}),
        (ValueError, "origin 2", {"size": 3, "origin": (0, 2)}),
        (ValueError, "window is missing", {}),
        (TypeError, "cannot hold", {"size": 3}),
    ],
)
def test_bad_arguments_leave_the_output_alone(error, cause, options):
    output = np.full((4, 4), 7)
    with pytest.raises(error, match=cause):
        ndimage.white_tophat(np.eye(4), output=output, **options)
    assert (output == 7).all()


@kinds.on("emulated")
def test_kernels_compile(kind, monkeypatch):
    instances = set()
    monkeypatch.setattr(runtime, "launch", lambda launch, job: instances.add(launch.instance))
    ndimage.maximum_filter(kind.wrap(np.eye(99, dtype="f4")), 7)
    ndimage.minimum_filter1d(kind.wrap(np.eye(99)), 135)
    ndimage.minimum_filter(kind.wrap(np.eye(200, dtype="u1")), 3)
    ndimage.grey_erosion(kind.wrap(np.eye(9, dtype="u1")), structure=np.eye(3))
    assert_compiles(instances, "extremum_*.cu")


@kinds.on("cupy")
def test_two_billion_samples(kind):
    import cupy

    x = cupy.zeros((46400, 46401), "u1")
    x[0, 0] = x[-1, -1] = 1
    for options, count in (({"size": 5}, 9), ({"size": 301}, 151**2), ({"footprint": ball(2)}, 6)):
        result = ndimage.maximum_filter(x, **options)
        assert int(result[:200, :200].sum()) == int(result[-200:, -200:].sum()) == count
        assert not result[200:-200].any()
