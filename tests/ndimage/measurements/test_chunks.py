"""Measurements of Dask arrays equal those in memory, however the image, the labels and the index come."""

import pickle

import numpy as np
import pytest
import scipy.ndimage

from tests.chunking import chunked, computed, da, dask, nothing_computed
from tests.kinds import GPUS, LEAVES, on
from tests.ndimage.measurements.checking import labelled
from whitecap import ndimage

cloudpickle = pytest.importorskip("cloudpickle")


def histogram(x, labels=None, index=None):
    counts = ndimage.histogram(x, -1.5, 2.5, 3, labels, None if labels is None else index)
    if isinstance(counts, da.Array) or labels is None or index is None:
        return counts
    rows = counts.reshape(-1) if np.ndim(index) else [counts]
    return np.array([np.zeros(3) if row is None else row for row in rows], int).reshape(*np.shape(index), 3)


def comprehension(x, labels=None, index=None):
    """Its function depends on the order of the pixels."""

    def weighted(values, places):
        return np.dot(values + places, np.arange(len(values)))

    return ndimage.labeled_comprehension(
        x, labels, None if labels is None else index, weighted, float, -1, True
    )


NAMES = (
    "area sum_labels mean variance standard_deviation median center_of_mass minimum maximum_position extrema"
)
MEASURES = {name: getattr(ndimage, name) for name in NAMES.split()}
MEASURES |= {"histogram": histogram, "comprehension": comprehension}
every_measure = pytest.mark.parametrize("name", MEASURES)


def check(name, lazy_arguments, arguments, unwrap=np.asarray):
    with nothing_computed():
        lazy = MEASURES[name](*lazy_arguments)
    with np.errstate(all="ignore"):
        expected, found = MEASURES[name](*arguments), computed(lazy)
    for promised, ours, theirs in zip(
        *(x if name == "extrema" else [x] for x in (lazy, found, expected)), strict=True
    ):
        ours = np.array([unwrap(each) for each in ours]) if isinstance(ours, tuple) else unwrap(ours)
        theirs = (
            np.empty(ours.shape, ours.dtype) if theirs.__class__ is list and not theirs else np.array(theirs)
        )
        if isinstance(promised, da.Array):
            assert promised.dtype == ours.dtype
            assert promised.shape == ours.shape or np.isnan(promised.shape).any()
        if theirs.dtype.kind in "fc":
            tolerance = max(1e-12, 2 * np.finfo(theirs.dtype).eps)
            np.testing.assert_allclose(ours, theirs, tolerance, 1e-12, strict=True)
        else:
            np.testing.assert_array_equal(ours, theirs, strict=True)


@every_measure
def test_any_chunks_and_any_index(name):
    indices = [None, 2, [4, 1, 9, 1, -1, 0], range(1, 7), [], [[1, 2.5], [3, 4]], [2]]
    for seed in range(28):
        rng = np.random.default_rng(seed)
        shape = tuple(rng.integers(2, 9, 1 + seed % 3))
        # Few distinct values make ties, and masses of zero.
        x = rng.integers(-2, 4, shape) if seed % 2 else rng.standard_normal(shape)
        labels, index = rng.integers(-1, 5, shape), indices[seed % 7]
        labels.flat[0] = 2
        index = np.floor(index) if name == "comprehension" and np.ndim(index) == 2 else index
        lazy_x, lazy_labels = chunked(x, rng, most=3), chunked(labels, rng, most=3)
        lazy = [(lazy_x, lazy_labels), (x, lazy_labels), (lazy_x, labels), (lazy_x, lazy_labels)][seed % 4]
        check(name, (*lazy, index), (x, labels, index))
        if seed < 6:
            check(name, [lazy_x], [x])


@on(*GPUS)
@every_measure
def test_chunks_on_a_gpu(kind, name):
    rng, (labels, index) = np.random.default_rng(1), labelled((12, 20))
    x = rng.standard_normal(labels.shape)
    lazy = da.from_array(kind.wrap(x), (7, 11), asarray=False)
    check(name, (lazy, labels, index), (x, labels, index), kind.unwrap)
    result = MEASURES[name](lazy, labels, index)
    for each in result if name == "extrema" else [result]:
        assert type(each._meta) is type(lazy._meta)
        assert type(dask.get(dict(each.dask), (each.name, *[0] * each.ndim))) is type(lazy._meta)


@every_measure
def test_lazy_index_even_of_unknown_length(name):
    expected, index = labelled((20, 24))
    x = np.random.default_rng(0).standard_normal(expected.shape)
    labels, count = ndimage.label(da.from_array(expected, (11, 9)))
    counted = count.map_blocks(lambda n: np.arange(1, int(n) + 1), new_axis=0, chunks=((np.nan,),), dtype=int)
    listed = da.from_array(index, 2)
    for lazy, known in [
        (counted, index),
        (da.unique(labels), np.unique(expected)),
        (listed[listed > 2], index[2:]),
        (listed[:4].reshape(2, 2), index[:4].reshape(2, 2)),
        (count, index[-1]),
    ]:
        check(name, (x, labels, lazy), (x, expected, known))
    check(name, (x, expected, listed), (x, expected, index))


@every_measure
def test_broadcasting_either_way(name):
    rng = np.random.default_rng(2)
    for shapes in [((4, 5, 6), (5, 1)), ((6,), (3, 6)), ((5, 1), (1, 6)), ((3, 4), ())]:
        x, labels = rng.standard_normal(shapes[0]), rng.integers(1, 4, shapes[1])
        for lazy in [
            (chunked(x, rng), labels),
            (x, chunked(labels, rng)),
            (chunked(x, rng), chunked(labels, rng)),
        ]:
            check(name, (*lazy, [1, 3]), (x, labels, [1, 3]))
    with pytest.raises(ValueError, match="do not broadcast"):
        MEASURES[name](da.ones(3), da.ones(4), [1])


@every_measure
def test_nan_and_infinity_stay_with_their_label(name):
    rng = np.random.default_rng(3)
    x, labels = rng.standard_normal((9, 10)), rng.integers(0, 6, (9, 10)).astype(float)
    x[(labels == 1) | ((labels == 2) & (x > 0.5))] = np.nan
    x[(labels == 3) & (x > 0)], labels[labels == 5] = np.inf, np.nan
    for index in ([1, 2, 3, 4, 5], 2, None):
        check(name, (da.from_array(x, 4), labels, index), (x, labels, index))


@pytest.mark.parametrize("dtype", ["?", "u1", "f2", ">f4", "u8", "c8"])
def test_dtypes_of_the_results(dtype):
    rng = np.random.default_rng(4)
    x = (rng.integers(0, 3, (7, 8)) * (1 + 2j if dtype == "c8" else 1)).astype(dtype)
    labels = rng.integers(0, 3, x.shape)
    for name in ["sum_labels", "mean", "standard_deviation", *["median", "extrema"] * (dtype != "c8")]:
        for index in (1, [2, 1]):
            check(name, (da.from_array(x, 3), labels, index), (x, labels, index))


def test_integers_are_summed_exactly():
    x = np.array([2**62, 2**62, 2**62, 3, -(2**62), -(2**62), -(2**62), 4])
    lazy, ones = da.from_array(x, 3), np.ones(8, int)
    assert computed(ndimage.sum_labels(lazy)) == 7
    assert computed(ndimage.sum_labels(lazy, ones, [1])) == [7]
    assert computed(ndimage.mean(lazy, ones, [1])) == [7 / 8]


def test_large_mean_does_not_spoil_the_variance():
    noise = np.random.default_rng(5).standard_normal(4000)
    assert computed(ndimage.variance(da.from_array(noise + 1e9, 300))) == pytest.approx(noise.var(), rel=1e-7)


def test_chunk_without_mass_keeps_its_moment():
    assert computed(ndimage.center_of_mass(da.from_array(np.array([1.0, -1, 0, 2]), 2))) == (2.5,)


def test_labels_far_apart():
    labels = np.array([0, 2**63 + 1, 2**63 + 1, 5, 2**40, 5], np.uint64)
    for index in (labels[:5], [5, -(2**63) + 1, 2**40], range(4, 7)):
        check("area", (da.ones(6, chunks=2), labels, index), (labels, labels, index))


@pytest.mark.parametrize("values", ["noise", "ramp", "two", "mostly NaN"])
def test_medians_of_large_labels_in_many_chunks(values):
    rng = np.random.default_rng(6)
    noise, labels = rng.standard_normal((90, 101)), rng.integers(0, 3, (90, 101))
    ramp = np.arange(noise.size).reshape(noise.shape)
    x = {"noise": noise, "ramp": ramp, "two": ramp % 2, "mostly NaN": np.where(noise > 0, np.nan, noise)}[
        values
    ]
    lazy = da.from_array(x, (40, 23))
    np.testing.assert_array_equal(
        computed(ndimage.median(lazy, labels, [0, 1, 2])), ndimage.median(x, labels, [0, 1, 2])
    )
    np.testing.assert_array_equal(computed(ndimage.median(lazy)), np.median(x))


def test_no_task_of_a_median_gathers_the_pixels():
    median = ndimage.median(da.from_array(np.random.default_rng(7).random(400_000), 50_000))
    graph = dict(median.dask)
    answers = dask.get(graph, [key for key in graph if key[0].startswith(("median_ends", "median_within"))])
    assert len(answers) == 16
    assert sum(len(each.keys) for each in answers) < 400_000 / 20


def test_function_is_called_once_for_each_label_in_a_deep_tree():
    (labels, index), calls = labelled((40, 40)), []

    def listed(values):
        calls.append(values[0])
        return values.tolist()

    x = np.arange(labels.size).reshape(labels.shape)
    found = computed(
        ndimage.labeled_comprehension(da.from_array(x, 4), labels, [*index, 999], listed, object, None)
    )
    assert found.tolist() == [*(x[labels == each].tolist() for each in index), None]
    assert len(calls) == len(index)
    one = ndimage.labeled_comprehension(da.from_array(x, 20), labels, 1, listed, object, None)
    assert computed(one) == found[0]


@on("torch")
def test_tensor_beside_lazy_labels_is_not_detached_silently(kind):
    x, labels = kind.wrap(np.arange(4.0)), da.ones(4, chunks=2)
    assert computed(ndimage.mean(x, labels)) == 1.5
    with pytest.raises(NotImplementedError, match="gradient"):
        ndimage.mean(x.requires_grad_(), labels)


def test_lazy_numbers_that_decide_the_tasks_are_not_computed():
    labels = da.ones(4, dtype=int, chunks=2)
    for call in (
        lambda: ndimage.mean(labels, labels, [labels.max()]),
        lambda: comprehension(labels, labels, [labels.max()]),
        lambda: ndimage.value_indices(labels, ignore_value=labels.max()),
        lambda: ndimage.histogram(np.ones(4), 0, labels.max(), 2),
    ):
        with pytest.raises(NotImplementedError, match="is a Dask array"):
            call()


def test_whole_array_is_not_gathered_for_a_function_unasked():
    with pytest.raises(ValueError, match="rechunk"):
        ndimage.labeled_comprehension(da.ones((2**16, 2**16), chunks=2**13), None, None, np.sum, float, 0)


@every_measure
def test_nothing_selected(name):
    for x in (np.zeros((4, 4)), np.zeros((0, 4))):
        lazy = da.from_array(x, 2)
        check(name, (lazy, lazy, [1, 2]), (x, x, [1, 2]))
        if name in ("minimum", "maximum_position", "extrema"):
            with pytest.raises(ValueError, match="no pixel"):
                computed(MEASURES[name](lazy, lazy))
        else:
            check(name, (lazy, lazy), (x, x))


def test_histogram_between_fractions_and_between_lazy_bounds():
    x = da.from_array(np.array([0.1, 0.6, 0.9, 1.2]), 2)
    assert computed(ndimage.histogram(x, 0.5, 1.5, 2, np.ones(4), 1)).tolist() == [2, 1]
    with nothing_computed():
        counts = ndimage.histogram(x, x.min(), x.max(), 2)
    assert computed(counts).tolist() == [2, 2]


@on(*LEAVES)
def test_boxes_and_coordinates_in_any_chunks(kind):
    for seed in range(18 if kind.name == "numpy" else 1):
        rng = np.random.default_rng(seed)
        shape = tuple(rng.integers(1, 9, (2 + seed) % 4))
        labels = np.asarray(rng.integers(-1, 9, shape) * (rng.random(shape) < 0.4), np.int32)
        lazy, limit, ignored = chunked(labels, rng, kind.wrap), seed % 3 * 5, [0, None][seed % 2]
        with nothing_computed():
            boxes, places = (
                ndimage.find_objects(lazy, limit),
                ndimage.value_indices(lazy, ignore_value=ignored),
            )
        assert computed(boxes) == ndimage.find_objects(labels, limit)
        found, expected = computed(places), ndimage.value_indices(labels, ignore_value=ignored)
        assert list(found) == list(expected)
        for value, coordinates in found.items():
            assert all(type(each) is type(lazy._meta) for each in coordinates)
            np.testing.assert_array_equal([kind.unwrap(each) for each in coordinates], expected[value])


def test_box_beside_an_empty_block_and_up_to_a_lazy_count():
    labels, count = ndimage.label(da.from_array(np.array([[0, 0, 0, 1]]), (1, 2)))
    with nothing_computed():
        lazy = [ndimage.find_objects(labels, limit) for limit in (0, count, count + 1)]
    box = (slice(0, 1), slice(3, 4))
    assert computed(lazy) == [[box], [box], [box, None]]
    assert computed(ndimage.find_objects(da.zeros((0, 2), dtype=int))) == []


@every_measure
def test_graph_grows_with_the_chunks_and_not_with_the_labels(name):
    def tasks(side, count):
        labels = da.ones((1000, 1000), dtype=int, chunks=1000 // side)
        lazy = MEASURES[name](labels, labels, np.arange(count) * 2)
        return len(pickle.loads(cloudpickle.dumps(lazy[0] if name == "extrema" else lazy)).dask)

    assert tasks(2, 10) == tasks(2, 10_000) <= 10 * 4
    assert tasks(10, 10) <= 10 * 100


def test_tables_hold_only_the_labels_of_their_chunk():
    labels = da.from_array(np.arange(1000).reshape(10, 100), (10, 10))
    mean = ndimage.mean(labels, labels, range(1000))
    graph = dict(mean.dask)
    tables = dask.get(graph, [key for key in graph if key[0].startswith("mean_chunk")])
    assert [len(table.keys) for table in tables] == [100] * 10


def test_names_depend_on_every_argument_and_later_changes_do_not_count():
    x, labels, index = da.arange(6, chunks=2), np.array([1, 1, 2, 2, 3, 3]), np.array([3, 1])
    results = [
        *(ndimage.mean(x, labels, each) for each in (index, index[::-1], range(1, 3), range(2, 4))),
        ndimage.mean(x, labels[::-1], index),
        ndimage.mean(x + 1, labels, index),
        *(ndimage.histogram(x, 0, high, 2) for high in (3, 4)),
        *(ndimage.labeled_comprehension(x, labels, index, f, int, d) for f in (min, max) for d in (0, 1)),
    ]
    assert len({each.name for each in results}) == len(results)
    assert ndimage.mean(x, labels, index).name == results[0].name
    expected = scipy.ndimage.mean(np.arange(6), labels, index)
    labels[:], index[:] = 0, 0
    np.testing.assert_array_equal(computed(results[0]), expected)
