import inspect
import pickle
import sys

import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.chunking import chunked, computed, da, nothing_computed
from tests.emulator.standin_cupy import StandInGpu
from whitecap.compat import dask_image
from whitecap.compat.dask_image import imread, ndfilters, ndfourier, ndinterp, ndmeasure, ndmorph

_EDGE = "mode='reflect', cval=0.0"
_WINDOW = f"size=None, footprint=None, {_EDGE}, origin=0"
_SPLINE = f"output={np.float64}, mode='mirror', output_chunks=None, *, depth=None, **kwargs"
_STATISTICS = (
    "area center_of_mass extrema maximum maximum_position mean median minimum minimum_position "
    "standard_deviation sum sum_labels variance"
)
# Those of dask-image 2026.5.
SIGNATURES = {
    imread: {"imread": "fname, nframes=1, *, arraytype='numpy'"},
    ndfilters: {
        "convolve correlate": f"image, weights, {_EDGE}, origin=0",
        "laplace": f"image, {_EDGE}",
        "prewitt sobel": f"image, axis=-1, {_EDGE}",
        "gaussian gaussian_filter": f"image, sigma, order=0, {_EDGE}, truncate=4.0",
        "gaussian_gradient_magnitude gaussian_laplace": f"image, sigma, {_EDGE}, truncate=4.0, **kwargs",
        "generic_filter": f"image, function, {_WINDOW}, extra_arguments=(), extra_keywords={{}}",
        "maximum_filter median_filter minimum_filter": f"image, {_WINDOW}",
        "percentile_filter": f"image, percentile, {_WINDOW}",
        "rank_filter": f"image, rank, {_WINDOW}",
        "uniform_filter": f"image, size=3, {_EDGE}, origin=0",
        "threshold_local": "image, block_size, method='gaussian', offset=0, mode='reflect', "
        "param=None, cval=0",
    },
    ndfourier: {
        "fourier_gaussian": "image, sigma, n=-1, axis=-1",
        "fourier_shift": "image, shift, n=-1, axis=-1",
        "fourier_uniform": "image, size, n=-1, axis=-1",
    },
    ndinterp: {
        "affine_transform": "image, matrix, offset=0.0, output_shape=None, order=1, "
        "output_chunks=None, **kwargs",
        "map_coordinates": "input, coordinates, order=3, mode='constant', cval=0.0, prefilter=False",
        "rotate": "input_arr, angle, axes=(1, 0), reshape=True, output_chunks=None, **kwargs",
        "spline_filter": f"image, order=3, {_SPLINE}",
        "spline_filter1d": f"image, order=3, axis=-1, {_SPLINE}",
    },
    ndmeasure: {
        _STATISTICS: "image, label_image=None, index=None",
        "find_objects": "label_image",
        "histogram": "image, min, max, bins, label_image=None, index=None",
        "label": "image, structure=None, wrap_axes=None",
        "labeled_comprehension": "image, label_image, index, func, out_dtype, default, pass_positions=False",
    },
    ndmorph: {
        "binary_closing binary_opening": "image, structure=None, iterations=1, origin=0, mask=None, "
        "border_value=0, brute_force=False",
        "binary_dilation binary_erosion": "image, structure=None, iterations=1, mask=None, border_value=0, "
        "origin=0, brute_force=False",
    },
}

IMAGE = np.random.default_rng(0).random((13, 14))
LABELS = np.random.default_rng(1).choice(np.int32([0, 1, 2, 4]), IMAGE.shape)
MASK, CROSS = IMAGE > 0.3, scipy.ndimage.generate_binary_structure(2, 1)
TURN, POINTS = [[0.9, 0.3], [-0.3, 0.9]], np.random.default_rng(2).uniform(-4, 18, (2, 3, 5))


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def check(call, expected):
    with nothing_computed():
        lazy = call()
    expected = np.asarray(expected)
    assert (type(lazy), lazy.shape, lazy.dtype) == (da.Array, expected.shape, expected.dtype)
    np.testing.assert_allclose(computed(lazy), expected, 1e-12, 1e-13, strict=True)
    return lazy


@pytest.mark.parametrize("module", SIGNATURES, ids=dask_image.__all__)
def test_names_and_signatures(module):
    signatures = {name: text for names, text in SIGNATURES[module].items() for name in names.split()}
    assert module.__all__ == sorted(signatures)
    for name, expected in signatures.items():
        member = getattr(module, name)
        shown = (
            each.replace(annotation=each.empty) for each in inspect.signature(member).parameters.values()
        )
        assert str(inspect.Signature(list(shown))) == f"({expected})"
        assert pickle.loads(pickle.dumps(member)) is member


# The arguments after the image. SciPy has `output` where the first list ends.
POSITIONAL = {
    "convolve correlate": ([IMAGE[:3, :2].tolist()], ["grid-wrap", 0, (1, 0)]),
    "laplace": ([], ["constant", 2.0]),
    "prewitt sobel": ([0], ["wrap"]),
    "gaussian gaussian_filter": ([5, (0, 1)], ["wrap", 0, 3.0]),
    "gaussian_gradient_magnitude gaussian_laplace": ([1.5], [["wrap", "nearest"]]),
    "generic_filter": ([np.ptp, None, CROSS], ["wrap"]),
    "maximum_filter median_filter minimum_filter": ([3, None], ["wrap", 0, 1]),
    "percentile_filter rank_filter": ([7, 3, None], ["constant", 0.5]),
    "uniform_filter": ([4], ["wrap", 0, -1]),
    "fourier_gaussian fourier_shift fourier_uniform": ([(1.5, 2), 27, -1], []),
    "binary_closing binary_opening": ([CROSS.tolist(), 2], [0, LABELS > 0, 1, True]),
    "binary_dilation binary_erosion": ([None, -1, LABELS > 1], [1, 0]),
}


@pytest.mark.parametrize(
    ("name", "arguments"), [(n, v) for names, v in POSITIONAL.items() for n in names.split()]
)
def test_positional_arguments_skip_the_output(name, arguments, rng):
    (module,) = (each for each in SIGNATURES if name in each.__all__)
    image, (before, after) = MASK if module is ndmorph else IMAGE, arguments
    in_scipy = getattr(scipy.ndimage, "gaussian_filter" if name == "gaussian" else name)
    expected = in_scipy(image, *before, None, *after)
    check(lambda: getattr(module, name)(chunked(image, rng), *before, *after), expected)
    check(lambda: getattr(module, name)(image, *before, *after), expected)


def test_keywords_reach_the_function(rng):
    x = chunked(IMAGE, rng)
    expected = scipy.ndimage.gaussian_laplace(IMAGE, 2, truncate=1.5)
    check(lambda: ndfilters.gaussian_laplace(x, 2, "reflect", 0, 1.5), expected)
    check(lambda: ndfilters.gaussian_laplace(image=x, sigma=2, radius=3), expected)
    check(lambda: ndfilters.threshold_local(x, 5, "mean", 1), scipy.ndimage.uniform_filter(IMAGE, 5) - 1)
    with pytest.raises(TypeError, match="output"):
        ndfilters.sobel(x, output=np.float32)


def test_warps_are_linear_and_skip_the_prefilter_by_default(rng):
    x, scipys = chunked(IMAGE, rng), scipy.ndimage
    check(lambda: ndinterp.affine_transform(x, TURN, 1), scipys.affine_transform(IMAGE, TURN, 1, order=1))
    for prefilter in ({}, {"prefilter": True}):
        options = {"order": 3, "mode": "mirror", **prefilter}
        theirs = {"prefilter": False, **options}
        check(lambda o=options: ndinterp.rotate(x, 20, **o), scipys.rotate(IMAGE, 20, **theirs))
        expected = scipys.map_coordinates(IMAGE, POINTS, **theirs)
        check(lambda o=options: ndinterp.map_coordinates(x, POINTS, **o), expected)


def test_output_chunks():
    x, scipys = da.from_array(IMAGE, 5), scipy.ndimage
    expected = scipys.affine_transform(IMAGE, np.diag([1.1, 0.6]), 0, (9, 20), order=1)
    assert check(
        lambda: ndinterp.affine_transform(x, [1.1, 0.6], 0, (9, 20), 1, (4, 7)), expected
    ).chunksize == (4, 7)
    expected = scipys.rotate(IMAGE, 20, order=1)
    assert check(lambda: ndinterp.rotate(x, 20), expected).chunksize == (5, 5)
    assert check(lambda: ndinterp.rotate(x, 20, output_chunks=6), expected).chunksize == (6, 6)
    expected = scipys.spline_filter(IMAGE)
    assert check(lambda: ndinterp.spline_filter(x, output_chunks=6, depth=1), expected).chunksize == (6, 6)
    check(lambda: ndinterp.spline_filter1d(x, 3, 0), scipys.spline_filter1d(IMAGE, 3, 0))


def test_label_numbers_as_scipy_and_wraps():
    x = da.from_array(np.array([[0, 0, 1], [1, 0, 0]], bool), 2)
    check(lambda: ndmeasure.label(x)[0], np.int32([[0, 0, 1], [2, 0, 0]]))
    check(lambda: ndmeasure.label(x)[1], np.int32(2))
    check(lambda: ndmeasure.label(x, np.ones((3, 3)), (1,))[1], np.int32(1))


GROUPS = [(None, None), (LABELS, None), (LABELS, 2), (LABELS, [4, 1]), (LABELS, [[1, 2], [4, 1]])]
GROUP_NAMES = ["all", "positive", "one", "list", "table"]


@pytest.mark.parametrize(("labels", "index"), GROUPS, ids=GROUP_NAMES)
@pytest.mark.parametrize("name", sorted(set(_STATISTICS.split()) - {"area", "extrema", "sum"}))
def test_statistics_are_arrays_of_dask_images_shapes(name, labels, index, rng):
    flat = np.ravel(index) if np.ndim(index) else index
    with np.errstate(invalid="ignore"):  # SciPy also works on the absent label
        expected = np.array(getattr(scipy.ndimage, name)(IMAGE, labels, flat))
    if np.ndim(index) == 2 and not name.endswith("position"):
        expected = expected.reshape(2, 2, *expected.shape[1:])
    lazy_labels = None if labels is None else chunked(labels, rng)
    check(lambda: getattr(ndmeasure, name)(chunked(IMAGE, rng), lazy_labels, index), expected)


@pytest.mark.parametrize(("labels", "index"), GROUPS, ids=GROUP_NAMES)
def test_the_other_measurements(labels, index, rng):
    x, flat = chunked(IMAGE, rng), np.ravel(index) if np.ndim(index) else index
    sizes = np.int64(scipy.ndimage.sum_labels(np.ones(IMAGE.shape), labels, index))
    check(lambda: ndmeasure.area(x, labels, index), sizes)
    check(lambda: ndmeasure.labeled_comprehension(x, labels, index, len, np.float32, -1), np.float32(sizes))
    for at, expected in enumerate(scipy.ndimage.extrema(IMAGE, labels, flat)):
        expected = np.reshape(expected, np.shape(index)) if at < 2 else expected
        check(lambda at=at: ndmeasure.extrema(x, labels, index)[at], expected)
    with nothing_computed():
        lazy = ndmeasure.histogram(x, 0.25, 0.75, 3, labels, index)
    assert (lazy.shape, lazy.dtype) == (np.shape(index), object)
    expected = scipy.ndimage.histogram(IMAGE, 0.25, 0.75, 3, labels, flat)
    assert np.ravel(computed(lazy).tolist()).tolist() == np.ravel(expected.tolist()).tolist()


def test_sums_and_medians_are_doubles():
    x = da.from_array(np.float32([2**24, 1, 0]), 2)
    check(lambda: ndmeasure.sum_labels(x), 2.0**24 + 1)
    check(lambda: ndmeasure.median(x), 1.0)
    with pytest.warns(DeprecationWarning, match="sum_labels"):
        check(lambda: ndmeasure.sum(x > 0), 2.0)


def test_only_an_absent_label_has_no_histogram(rng):
    labels = chunked(LABELS, rng)
    found = computed(ndmeasure.histogram(IMAGE, 2, 3, 2, labels, [3, 1]))
    assert (found[0], found[1].tolist()) == (None, [0, 0])
    assert computed(ndmeasure.histogram(IMAGE, 2, 3, 2, labels, 3)) is None
    of_all = computed(ndmeasure.histogram(IMAGE, 0, 1, 1, labels, da.unique(labels.rechunk(5))))
    assert np.concatenate(of_all).tolist() == np.unique_counts(LABELS).counts.tolist()


@kinds.on(*kinds.LEAVES)
def test_boxes_are_a_dataframe_of_slices_whatever_the_labels(kind, rng, monkeypatch):
    dataframe = pytest.importorskip("dask.dataframe")
    if kind.name == "emulated":
        StandInGpu().install(monkeypatch).borrow_cpu_kernels(monkeypatch)
    labels = np.zeros((9, 8), np.int64)
    labels[0, 7], labels[2:8, 1], labels[5, 6], labels[8, :3] = 2**60 + 1, 4, 4, -2
    with nothing_computed():
        table, empty = (
            ndmeasure.find_objects(chunked(each, rng, kind.wrap)) for each in (labels, 0 * labels)
        )
    assert isinstance(table, dataframe.DataFrame)
    rows = list(table.compute(scheduler="sync").itertuples(name=None))
    assert rows == [(-2, *np.s_[8:9, 0:3]), (4, *np.s_[2:8, 1:7]), (2**60 + 1, *np.s_[0:1, 7:8])]
    assert empty.compute(scheduler="sync").shape == (0, 2)


def test_boxes_need_integers_and_an_extra(monkeypatch):
    with pytest.raises(ValueError, match="integers"):
        ndmeasure.find_objects(IMAGE)
    monkeypatch.setitem(sys.modules, "dask.dataframe", None)
    with pytest.raises(ImportError, match=r"\.\[dataframe\]"):
        ndmeasure.find_objects(LABELS)


def test_imread_loses_no_frame_and_keeps_stacks_apart(tmp_path):
    tifffile = pytest.importorskip("tifffile")
    stacks = np.arange(3 * 2 * 5 * 6, dtype=np.uint16).reshape(3, 2, 5, 6)
    for number, stack in enumerate(stacks):
        tifffile.imwrite(tmp_path / f"stack{number}.tif", stack)
        tifffile.imwrite(tmp_path / f"frame{number}.tif", stack[0])
    assert check(lambda: imread.imread(tmp_path / "frame*.tif", 2), stacks[:, 0]).chunks[0] == (2, 1)
    assert check(lambda: imread.imread(tmp_path / "stack*.tif", 2), stacks).chunks[0] == (2, 1)
    assert check(lambda: imread.imread(tmp_path / "stack1.tif", -1), stacks[1]).npartitions == 1
    with pytest.raises(ValueError, match=r"stack0\.tif: it has 2 frame"):
        imread.imread(tmp_path / "*.tif")
    for bad in ({"nframes": 1.5}, {"nframes": 0}, {"arraytype": "torch"}):
        with pytest.raises(ValueError, match=next(iter(bad))):
            imread.imread(tmp_path / "stack1.tif", **bad)
