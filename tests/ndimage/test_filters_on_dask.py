"""Filters on Dask arrays in random chunks give the answer in memory, lazily."""

import pickle

import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.chunking import chunked, computed, da, nothing_computed
from tests.ndimage.comparing import MODES, blobs
from whitecap import ndimage

SEEDS = 6


class Draw:
    """An image, and random arguments for it. Windows are often longer than a chunk, or than the axis."""

    def __init__(self, seed, dtypes):
        self.rng = rng = np.random.default_rng(seed)
        ndim = int(rng.integers(1, 4))
        shape = rng.integers(1, (40, 14, 8)[ndim - 1], ndim)
        dtype = np.dtype(self.one_of(*dtypes))
        values = rng.random(shape) > 0.3 if dtype.kind == "b" else rng.random(shape) * 100
        self.x = (values + 1j * values[::-1] if dtype.kind == "c" else values).astype(dtype)
        self.axes = tuple(sorted(rng.permutation(ndim)[: rng.integers(1, ndim + 1)].tolist()))
        self.size = tuple(rng.integers(1, (12, 8, 5)[len(self.axes) - 1], len(self.axes)).tolist())
        self.origin = [int(rng.integers(-(n // 2), (n - 1) // 2 + 1)) for n in self.size]
        self.members = rng.random(self.size) > 0.4
        self.members.flat[rng.integers(self.members.size)] = True
        self.weights = rng.integers(-8, 9, self.size) / self.one_of(1, 7)
        self.mask = rng.random(shape) > 0.2
        self.edge = {"mode": self.one_of(*MODES, "grid-wrap"), "cval": self.one_of(0, 3, 2.5)}
        self.edges = {**self.edge, "mode": [self.one_of(*MODES) for _ in self.axes], "axes": self.axes}
        self.window = {**self.edge, "origin": self.origin, "axes": self.axes}
        self.box = {**self.edges, "origin": self.origin, "size": self.size}
        self.line = {**self.edge, "axis": self.axes[0], "origin": self.origin[0]}

    def one_of(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def footprint(self):
        return {**self.window, **self.one_of({"size": self.size}, {"footprint": self.members})}

    def grey(self):
        return self.one_of(self.box, self.footprint(), {**self.window, "structure": self.weights})

    def binary(self):
        return {
            "structure": self.members, "iterations": self.one_of(1, 2, 5), "origin": self.origin,
            "mask": self.one_of(None, self.mask), "border_value": self.one_of(0, 1), "axes": self.axes,
        }  # fmt: skip


def ramped_sum(window, scale):
    return scale * window @ np.arange(len(window))


def running_total(line, out):
    out[:] = line.cumsum()[-len(out) :]


def slope(x, axis, output, mode, cval):
    return ndimage.correlate1d(x, [-1, 0, 2], axis, output, mode, cval)


def vectorized(d):
    fitting = {"size": tuple(min(n, d.x.shape[axis]) for n, axis in zip(d.size, d.axes, strict=True))}
    usual = {**d.footprint(), "cval": 3 if d.edge["mode"] == "constant" else None}
    options = d.one_of(usual, {**fitting, "axes": d.axes, "mode": "valid"})
    return {**options, "function": d.one_of(np.sum, np.mean, np.max)}


def spectrum(name):
    return lambda d: {name: d.rng.random(d.x.ndim) * 3, "axis": d.axes[0], "n": d.one_of(-1, 11)}


def each(names, dtypes, arguments):
    return dict.fromkeys(names.split(), (dtypes.split(), arguments))


CASES = {
    **each("correlate convolve", "f8 u1 c16", lambda d: {**d.window, "weights": d.weights}),
    **each("correlate1d convolve1d", "f8 u1", lambda d: {**d.line, "weights": d.rng.random(d.size[0])}),
    **each("gaussian_filter", "f4 f8 u1", lambda d: {**d.edges, "sigma": d.size, "truncate": 1}),
    **each("gaussian_filter1d", "f8", lambda d: {**d.edge, "sigma": 1.5, "order": 1, "axis": d.axes[0]}),
    **each("uniform_filter", "f8 u1 i8", lambda d: {**d.box, "output": d.one_of(None, np.uint8)}),
    **each("uniform_filter1d", "f8 u1 i8", lambda d: {**d.line, "size": d.size[0]}),
    **each("sobel prewitt", "f8 u1", lambda d: {"mode": [d.one_of(*MODES) for _ in d.x.shape], "cval": 2}),
    **each("laplace", "f8 u1", lambda d: d.edges),
    **each("gaussian_laplace gaussian_gradient_magnitude", "f8 u1", lambda d: {**d.edges, "sigma": 0.8}),
    **each("generic_laplace", "f8 u1", lambda d: {**d.edges, "derivative2": slope}),
    **each("generic_gradient_magnitude", "f8 u1", lambda d: {**d.edges, "derivative": slope}),
    **each("median_filter", "f8 u1", Draw.footprint),
    **each("rank_filter", "f8 u1", lambda d: {**d.footprint(), "rank": d.one_of(0, -1)}),
    **each("percentile_filter", "f8 u1", lambda d: {**d.footprint(), "percentile": 30}),
    **each("minimum_filter maximum_filter", "f8 u1 ?", lambda d: d.one_of(d.box, d.footprint())),
    **each("minimum_filter1d maximum_filter1d", "f8 u1", lambda d: {**d.line, "size": d.size[0]}),
    **each("grey_erosion grey_dilation grey_opening grey_closing", "f8 u1 ?", Draw.grey),
    **each("white_tophat black_tophat", "f8 u1 ?", Draw.grey),
    **each("morphological_gradient morphological_laplace", "f8 u1", Draw.grey),
    **each("binary_erosion binary_dilation binary_opening binary_closing", "?", Draw.binary),
    **each("binary_hit_or_miss", "?", lambda d: {
        "structure1": d.members, "origin1": d.origin, "axes": d.axes,
    }),
    **each("fourier_gaussian", "f8 c16", spectrum("sigma")),
    **each("fourier_uniform fourier_ellipsoid", "f8 c16", spectrum("size")),
    **each("fourier_shift", "f8 c16", spectrum("shift")),
    **each("generic_filter", "f8 u1", lambda d: {
        **d.footprint(), "function": ramped_sum, "extra_arguments": (2,),
    }),
    **each("generic_filter1d", "f8 u1", lambda d: {
        **d.line, "function": running_total, "filter_size": d.size[0],
    }),
    **each("vectorized_filter", "f8 u1", vectorized),
    **each("threshold_local", "f8 u1", lambda d: {
        **d.edge, "block_size": 5, "offset": 2, "method": d.one_of("gaussian", "mean", "median"),
    }),
}  # fmt: skip


def assert_as_in_memory(function, x, lazy_x, unwrap=np.asarray, /, **options):
    with nothing_computed():
        lazy = function(lazy_x, **options)
    found, expected = computed(lazy), function(x, **options)
    assert (lazy.shape, lazy.dtype, type(lazy._meta)) == (expected.shape, expected.dtype, type(lazy_x._meta))
    if expected.dtype.kind in "fc":
        slack = 50 * np.finfo(expected.dtype).eps * max(np.abs(expected).max(initial=0), 100)
        np.testing.assert_allclose(unwrap(found), expected, rtol=0, atol=slack, strict=True)
    else:
        np.testing.assert_array_equal(unwrap(found), expected, strict=True)
    return lazy


@pytest.mark.parametrize("name", CASES)
def test_random_chunks_and_arguments(name):
    dtypes, arguments = CASES[name]
    for seed in range(SEEDS):
        d = Draw([seed, *name.encode()], dtypes)
        assert_as_in_memory(getattr(ndimage, name), d.x, chunked(d.x, d.rng), **arguments(d))


@kinds.on(*kinds.GPUS)
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("white_tophat", {"size": 3, "mode": "wrap"}),
        ("gaussian_laplace", {"sigma": 1, "mode": ["wrap", "mirror"]}),
        ("binary_opening", {"iterations": 2}),
        ("fourier_shift", {"shift": [1.5, -2]}),
        ("fourier_ellipsoid", {"size": 3, "n": 20}),
        ("generic_filter", {"function": np.ptp, "size": 3}),
        ("vectorized_filter", {"function": np.max, "size": 3}),
    ],
)
def test_chunks_stay_on_the_gpu(kind, name, options):
    x = np.random.default_rng(0).standard_normal((9, 11)).clip(0).astype("f4")
    lazy_x = da.from_array(kind.wrap(x), ((4, 0, 1, 4), (7, 4)), asarray=False)
    lazy = assert_as_in_memory(getattr(ndimage, name), x, lazy_x, kind.unwrap, **options)
    assert type(computed(lazy.blocks[0, 0])) is type(lazy_x._meta)


def test_wrap_reaches_the_other_end_of_the_array():
    x = da.from_array(np.array([1.0, 2, 3, 4]), 2)
    assert computed(ndimage.maximum_filter(x, 3, mode="wrap")).tolist() == [4, 3, 4, 4]
    assert computed(ndimage.correlate(x, np.ones(3), mode="grid-wrap")).tolist() == [7, 6, 9, 8]


@pytest.mark.parametrize("name", ["white_tophat", "morphological_laplace", "threshold_local"])
def test_arithmetic_does_not_fill_the_empty_chunks_of_an_axis_of_one_sample(name):
    x, function = np.arange(5.0)[:, None] ** 2, getattr(ndimage, name)
    options = {"block_size": 1, "offset": 2} if name == "threshold_local" else {"size": 3}
    assert_as_in_memory(function, x, da.from_array(x, (2, (0, 1, 0))), **options)


def test_a_nan_spoils_only_its_own_boxes():
    found = computed(ndimage.uniform_filter(da.from_array(np.array([1, np.nan, 1, 1, 1, 1]), 2), 3))
    np.testing.assert_allclose(found, [np.nan] * 3 + [1] * 3)


@pytest.mark.parametrize("shape", [(), (0, 4), (3, 0)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gaussian_filter", {"sigma": 1, "mode": "wrap"}),
        ("median_filter", {"size": 3, "mode": "wrap"}),
        ("black_tophat", {"size": 3}),
        ("binary_dilation", {"iterations": 2}),
        ("generic_filter", {"function": np.ptp, "size": 3}),
        ("vectorized_filter", {"function": np.mean, "size": 3}),
    ],
)
def test_arrays_with_no_axes_or_no_samples(name, options, shape):
    x = np.ones(shape)
    assert_as_in_memory(getattr(ndimage, name), x, da.from_array(x, 2), **options)


@pytest.mark.parametrize("name", ["grey_erosion", "binary_erosion"])
def test_short_rows_keep_their_chunks(name):
    x, structure = blobs((90, 70, 3), -1).astype("u1"), np.ones((3, 3, 3))
    lazy_x = da.from_array(x, (50, 30, 3))
    assert assert_as_in_memory(getattr(ndimage, name), x, lazy_x, structure=structure).chunks == lazy_x.chunks


@pytest.mark.parametrize("name", ["correlate", "correlate1d", "gaussian_filter", "median_filter"])
def test_large_integer_images_take_other_kernels_than_their_chunks(name):
    rng = np.random.default_rng(0)
    x = rng.integers(0, 256, (150, 130), "u1")
    second = {"correlate": rng.random((3, 4)) / 6, "correlate1d": [1, -2, 1], "gaussian_filter": 2}.get(
        name, 5
    )
    lazy_x, function = da.from_array(x, ((140, 1, 9), (3, 127))), getattr(ndimage, name)
    assert_as_in_memory(lambda x: function(x, second, mode="wrap"), x, lazy_x)


def test_running_sums_need_whole_lines_along_one_axis_at_a_time():
    x = np.random.default_rng(0).random((40, 50)) * 200
    with da.core.config.set({"array.chunk-size": 800}):
        lazy = assert_as_in_memory(ndimage.uniform_filter, x, da.from_array(x, 10), size=5, output="u1")
    assert np.prod(lazy.chunksize) <= 100


def exchanges(lazy):
    return sum(name.startswith("morph_bits") for name in lazy.dask.layers)


def test_iterations_share_one_exchange_of_halos_until_those_dwarf_the_chunks():
    x = np.zeros((600, 600), bool)
    x[10, 20] = x[400, 500] = True
    lazy_x, mask = da.from_array(x, 150), blobs(x.shape, -1.5) | x
    assert exchanges(assert_as_in_memory(ndimage.binary_closing, x, lazy_x, iterations=30)) == 1
    assert exchanges(assert_as_in_memory(ndimage.binary_dilation, x, lazy_x, iterations=200, mask=mask)) == 3
    with pytest.raises(ValueError, match="rechunk"):
        ndimage.binary_dilation(lazy_x, iterations=10**9)


@pytest.mark.parametrize("name", ["binary_erosion", "binary_dilation", "binary_opening", "binary_closing"])
def test_iterating_until_nothing_changes(name):
    for seed in range(SEEDS):
        d = Draw(seed, "?")
        structure = ndimage.generate_binary_structure(len(d.axes), d.one_of(1, 2))
        x = d.rng.random(d.x.shape) < d.one_of(0.03, 0.97)
        options = {"mask": d.one_of(None, ~d.mask, d.mask), "border_value": d.one_of(0, 1), "axes": d.axes}
        function = getattr(ndimage, name)
        assert_as_in_memory(function, x, chunked(x, d.rng), structure=structure, iterations=-1, **options)


def test_other_structures_settle_only_within_chunks():
    x, options = blobs((6, 20), 1), {"structure": [[1, 1, 0]], "iterations": 0}
    assert_as_in_memory(ndimage.binary_dilation, x, da.from_array(x, (2, 20)), **options)
    with pytest.raises(NotImplementedError, match=r"rechunk\(\{1: -1\}\)"):
        ndimage.binary_dilation(da.from_array(x, (2, 10)), **options)


def test_weights_may_be_lazy():
    x, weights = np.arange(30.0).reshape(5, 6), np.arange(6.0).reshape(2, 3)
    with nothing_computed():
        lazy = ndimage.convolve(da.from_array(x, 2), da.from_array(weights, 1), mode="wrap")
        along = ndimage.correlate1d(da.from_array(x, 2), da.from_array(weights[1], 2), 0)
    np.testing.assert_allclose(computed(lazy), scipy.ndimage.convolve(x, weights, mode="wrap"))
    np.testing.assert_allclose(computed(along), scipy.ndimage.correlate1d(x, weights[1], 0))


def test_a_callback_sees_each_window_once_and_travels_to_workers():
    x, seen = np.arange(30.0).reshape(5, 6), []
    computed(ndimage.generic_filter(da.from_array(x, 2), lambda window: seen.append(window[4]) or 0, 3))
    assert sorted(seen) == x.ravel().tolist()
    lazy = ndimage.generic_filter(da.from_array(x, 2), ramped_sum, 3, extra_keywords={"scale": 2})
    expected = scipy.ndimage.generic_filter(x, ramped_sum, 3, extra_keywords={"scale": 2})
    np.testing.assert_array_equal(computed(pickle.loads(pickle.dumps(lazy))), expected)


def test_names_depend_on_every_argument():
    x = da.ones((6, 6), chunks=3)
    lazy = [ndimage.generic_filter(x, ramped_sum, 3, extra_arguments=(scale,)) for scale in (1, 2)]
    lazy += [ndimage.generic_filter(x, lambda window, k=k: window[k], 3) for k in (1, 2)]
    lazy += [ndimage.vectorized_filter(x, function, size=3) for function in (np.min, np.max)]
    lazy += [ndimage.fourier_gaussian(x, 1, n) for n in (-1, 10)]
    assert len({each.name for each in lazy}) == len(lazy)
    assert ndimage.vectorized_filter(x, np.min, size=3).name == lazy[4].name


def test_lazy_arguments_that_decide_the_plan_are_refused():
    x, window = da.ones((4, 4), dtype="u1"), da.ones((3, 3))
    for call in (
        lambda: ndimage.gaussian_filter(x, [1, x.max()]),
        lambda: ndimage.gaussian_filter1d(x, x.max()),
        lambda: ndimage.sobel(x, mode="constant", cval=x.max()),
        lambda: ndimage.correlate1d(x, window[0]),
        lambda: ndimage.correlate(np.eye(4), window),
        lambda: ndimage.median_filter(x, footprint=window),
        lambda: ndimage.median_filter(x, 3, mode="constant", cval=x.max()),
        lambda: ndimage.maximum_filter(x, 3, mode="constant", cval=x.max()),
        lambda: ndimage.grey_dilation(x, structure=window),
        lambda: ndimage.binary_erosion(x, window),
        lambda: ndimage.binary_hit_or_miss(x, window),
        lambda: ndimage.iterate_structure(window, 2),
        lambda: ndimage.fourier_shift(x, window[0, :2]),
        lambda: ndimage.vectorized_filter(x, np.max, footprint=window),
    ):
        with nothing_computed(), pytest.raises(NotImplementedError, match="is a Dask array"):
            call()


def test_an_output_array_is_refused():
    with nothing_computed(), pytest.raises(NotImplementedError, match="output cannot be an array"):
        ndimage.gaussian_filter(da.ones(4), 1, output=np.empty(4))


def test_a_derivative_must_return_its_result():
    with pytest.raises(TypeError, match="must return"):
        ndimage.generic_laplace(da.ones(4), lambda *arguments: None)


def test_the_watershed_says_that_it_cannot_be_chunked():
    x, markers = np.ones((4, 4), "u1"), np.eye(4, dtype=int)
    for pair in ((da.from_array(x), markers), (x, da.from_array(markers))):
        with nothing_computed(), pytest.raises(NotImplementedError, match="one queue"):
            ndimage.watershed_ift(*pair)
