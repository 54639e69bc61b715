"""Objects that cross the seams between Dask's chunks, or between the ends of a periodic axis."""

import itertools
import pickle

import numpy as np
import pytest
import scipy.ndimage
from scipy.sparse import coo_array, csgraph

from tests.chunking import chunked, computed, da, dask, nothing_computed
from tests.kinds import LEAVES, on
from tests.ndimage.comparing import assert_matches, blobs
from tests.ndimage.labelling.test_label import RESIDENT, speckle, symmetric_structure
from whitecap import ndimage
from whitecap._backends.dask import masks


def random_case(seed, kind=None):
    """Few pixels in many chunks, so that most objects cross a seam, an edge or a corner."""
    rng = np.random.default_rng(seed)
    rank = 2 if kind and kind.name == "emulated" else 1 + seed % 4
    shape = tuple(rng.integers(1, [40, 14, 8, 5][rank - 1], rank))
    structure = [None, np.ones((3,) * rank), symmetric_structure(rank, seed)][seed % 3]
    return rng, speckle(shape, rng.uniform(0.1, 0.7), seed), structure


def seeds_for(kind, count):
    return range(count if kind.name == "numpy" else 3)


def periodic_labels(x, structure, axes):
    """From the graph of all pixels."""
    structure = scipy.ndimage.generate_binary_structure(x.ndim, 1) if structure is None else structure
    pixels, links = np.argwhere(x), [np.empty((2, 0), int)]
    for step in np.argwhere(structure) - 1:
        reached = pixels + step
        reached[:, axes] %= np.array(x.shape)[axes]
        is_inside = ((reached >= 0) & (reached < x.shape)).all(axis=1)
        pairs = np.array([np.ravel_multi_index(each[is_inside].T, x.shape) for each in (pixels, reached)])
        links.append(pairs[:, x.reshape(-1)[pairs[1]]])
    links = np.hstack(links)
    _, groups = csgraph.connected_components(
        coo_array((np.ones(links.shape[1]), links), (x.size,) * 2), False
    )
    numbers, labels = {}, np.zeros(x.shape, np.int32)
    labels[x] = [numbers.setdefault(group, len(numbers) + 1) for group in groups[x.reshape(-1)]]
    return labels, len(numbers)


def check_lazy(kind, lazy, expected):
    """Block by block, since Dask would hide a chunk of the wrong kind, shape or dtype when it joins them."""
    assert type(lazy._meta) is type(kind.wrap(np.ones(1)))
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    blocks = dask.get(dict(lazy.dask), list(dask.core.flatten(lazy.__dask_keys__())))
    for block, place in zip(blocks, da.core.slices_from_chunks(lazy.chunks), strict=True):
        assert type(block) is type(lazy._meta)
        assert_matches(kind.unwrap(block), expected[(*place, ...)])


@on(*LEAVES)
def test_numbering_is_scipys_in_any_chunks(kind):
    for seed in seeds_for(kind, 60):
        rng, x, structure = random_case(seed, kind)
        with nothing_computed():
            labels, count = ndimage.label(chunked(x, rng, kind.wrap), structure)
        expected, number = scipy.ndimage.label(x, structure)
        check_lazy(kind, labels, expected)
        assert computed(count) == number


@on(*LEAVES)
def test_periodic_axes_in_any_chunks(kind):
    for seed in seeds_for(kind, 40):
        rng, x, structure = random_case(seed, kind)
        axes = np.flatnonzero(rng.random(x.ndim) < 0.7)
        labels, _ = ndimage.label(chunked(x, rng, kind.wrap), structure, wrap_axes=axes)
        check_lazy(kind, labels, periodic_labels(x, structure, axes)[0])


@on(*RESIDENT)
def test_periodic_axes_in_memory(kind):
    for seed in seeds_for(kind, 60):
        rng, x, structure = random_case(seed, kind)
        axes = np.flatnonzero(rng.random(x.ndim) < 0.7)
        labels, count = ndimage.label(kind.wrap(x), structure, wrap_axes=axes - x.ndim)
        expected, number = periodic_labels(x, structure, axes)
        assert_matches(kind.unwrap(labels), expected)
        assert (type(count), count) == (int, number)


def test_periodic_axis_of_one_pixel_and_bad_axes():
    slanted = np.eye(3)  # which joins the pixels of one row only by way of the row's own other side
    for x in (np.ones((1, 4)), da.ones((1, 4), chunks=2)):
        assert computed(ndimage.label(x, slanted)[1]) == 4
        assert computed(ndimage.label(x, slanted, wrap_axes=0)[1]) == 1
        with pytest.raises(ValueError, match="wrap_axes"):
            ndimage.label(x, wrap_axes=(2,))


def test_objects_are_not_numbered_chunk_by_chunk():
    labels, _ = ndimage.label(da.from_array(np.array([[0, 0, 1], [1, 0, 0]]), 2))
    assert computed(labels).tolist() == [[0, 0, 1], [2, 0, 0]]


def test_corners_of_chunks_touch():
    x = np.zeros((4, 4))
    x[1, 2] = x[2, 1] = np.nan
    assert computed(ndimage.label(da.from_array(x, 2), np.ones((3, 3)))[1]) == 1


@pytest.mark.parametrize("chunks", [(1, -1, -1), (20, 17, 60), (-1, -1, 7)], ids=str)
def test_more_objects_on_a_face_than_a_byte_counts(chunks):
    x = speckle((24, 60, 60), 0.28)
    labels, count = computed(ndimage.label(da.from_array(x, chunks), output=np.int64))
    expected, number = scipy.ndimage.label(x, output=np.int64)
    assert_matches(labels, expected)
    assert count == number


@pytest.mark.parametrize("x", [np.ones((0, 3)), np.ones(()), np.zeros(()), np.zeros((5, 5))], ids=repr)
def test_nothing_to_join(x):
    labels, count = ndimage.label(da.from_array(x, 2))
    assert_matches(np.asarray(computed(labels)), ndimage.label(x)[0])
    assert count.compute(scheduler="sync") == np.count_nonzero(x)


def test_narrow_output_is_checked_when_the_count_is_known():
    x = da.from_array(np.arange(600) % 2, 100)
    assert_matches(computed(ndimage.label(x[:510], output=np.uint8)[0])[-2:], np.array([0, 255], np.uint8))
    with nothing_computed():
        labels, _ = ndimage.label(x, output=np.uint8)
    with pytest.raises(RuntimeError, match="300 objects"):
        computed(labels)


@on(*LEAVES)
def test_holes_and_propagation_in_any_chunks(kind):
    for seed in seeds_for(kind, 36):
        rng, x, structure = random_case(seed, kind)
        if structure is not None:
            structure[(1,) * x.ndim] = True
        seeds, border = speckle(x.shape, 0.05, seed + 100), seed % 2
        masks = chunked(x, rng, kind.wrap), x, None
        with nothing_computed():
            filled = ndimage.binary_fill_holes(masks[0], structure)
            mask = masks[seed // 3 % 3]
            spread = ndimage.binary_propagation(chunked(seeds, rng, kind.wrap), structure, mask, None, border)
        check_lazy(kind, filled, scipy.ndimage.binary_fill_holes(x, structure))
        mask = None if mask is None else x
        check_lazy(kind, spread, scipy.ndimage.binary_propagation(seeds, structure, mask, None, border))


def test_ring_fills_in_any_chunks_and_along_chosen_axes():
    ring = np.pad([[0]], 1, constant_values=1)
    for chunks in itertools.product((1, 2, 3), repeat=2):
        assert computed(ndimage.binary_fill_holes(da.from_array(ring, chunks))).all()
    x = blobs((4, 30, 30), 0, 1)
    filled = ndimage.binary_fill_holes(da.from_array(x, (3, 11, 8)), axes=(1, 2))
    assert_matches(computed(filled), scipy.ndimage.binary_fill_holes(x, axes=(1, 2)))


@pytest.mark.parametrize("function", [ndimage.label, ndimage.binary_fill_holes, ndimage.binary_propagation])
def test_lazy_structure_is_not_computed(function):
    with pytest.raises(NotImplementedError, match="structure is a Dask array"):
        function(da.ones((4, 4)), da.ones((3, 3)))


def test_graph_has_a_few_tasks_a_chunk_which_pickle():
    x = da.zeros((1024, 1024), chunks=64)
    for lazy in (ndimage.label(x)[0], ndimage.label(x, np.ones((3, 3)))[0], ndimage.binary_fill_holes(x)):
        assert len(pickle.loads(pickle.dumps(lazy)).dask) <= 10 * 256


def test_only_bits_wait_for_the_merge():
    """The second pass needs neither the input nor the first pass's labels."""
    labels, _ = ndimage.label(da.ones((64, 64), chunks=32))
    graph = dict(labels.dask)
    waiting = dask.get(graph, list(graph[labels.name, 0, 0].dependencies))
    assert sum(array.nbytes for array in dask.core.flatten(list(waiting))) < 32 * 32 // 8 + 64


def test_names_depend_on_every_argument():
    x = da.ones((4, 4), chunks=2)
    options = [{}, {"structure": np.eye(3)}, {"wrap_axes": 0}, {"wrap_axes": 1}, {"output": np.int64}]
    results = [*(ndimage.label(x, **each)[0] for each in options), ndimage.label(x + 1)[0]]
    results += [
        ndimage.binary_propagation(x, None, mask, None, edge) for mask in (None, x) for edge in (0, 1)
    ]
    assert len({each.name for each in results}) == len(results)
    assert ndimage.label(x)[0].name == results[0].name


def test_the_masks_of_a_large_array_wait_deflated(monkeypatch):
    monkeypatch.setattr(masks, "_LEAST_DEFLATED_SIZE", 0)
    rng, x = np.random.default_rng(0), speckle((31, 45), 0.5, 0)
    seeds = speckle(x.shape, 0.01, 1)
    assert len(masks.stowed(np.zeros(1000, np.uint8), (8000,))) < 100
    np.testing.assert_array_equal(computed(ndimage.label(chunked(x, rng))[0]), scipy.ndimage.label(x)[0])
    grown = ndimage.binary_propagation(chunked(seeds, rng), mask=chunked(x, rng))
    np.testing.assert_array_equal(computed(grown), scipy.ndimage.binary_propagation(seeds, mask=x))
