"""Warps of Dask arrays give the answer in memory, and read only what they need."""

import pickle

import numpy as np
import pytest
import scipy.ndimage

from tests import kinds
from tests.chunking import chunked, computed, da, dask, nothing_computed
from tests.oracle import noise
from whitecap import ndimage
from whitecap._backends.dask import gather
from whitecap.ndimage._interpolation.chunking import output_chunks

from .cases import MODES, on_leaves, turn
from .test_hazards import low_level


def assert_same(kind, lazy, expected):
    found = computed(lazy)
    assert type(found) is type(lazy._meta) is type(expected)
    assert (lazy.shape, lazy.dtype) == (found.shape, found.dtype) == (expected.shape, expected.dtype)
    tolerance = {"f": 1e-5, "F": 1e-5, "d": 1e-11, "D": 1e-11}.get(expected.dtype.char, 0)
    np.testing.assert_allclose(kind.unwrap(found), kind.unwrap(expected), rtol=0, atol=tolerance)


def check(kind, rng, name, x, *args, most=4, **options):
    function = getattr(ndimage, name)
    with nothing_computed():
        lazy = function(chunked(x, rng, kind.wrap, most), *args, **options)
    assert_same(kind, lazy, function(kind.wrap(x), *args, **options))


def chunks_read(lazy, source, block):
    graph = lazy.__dask_graph__()
    needed, _ = dask.optimization.cull(dict(graph), [(lazy.name, *block)])
    return {key[1:] for key in needed if key[0] == source.name}


def tenths(rng, *shape):
    """They bring many coordinates within a rounding error of a tie or a border."""
    return rng.integers(-15, 16, shape) / 10


@on_leaves
@pytest.mark.parametrize("mode", MODES)
def test_maps_on_random_chunks(kind, mode):
    rng = np.random.default_rng(MODES.index(mode))
    for order in range(6) if kind.name != "emulated" else (0, 3):
        rank = 1 + rng.integers(3)
        shape = tuple(rng.integers(1, (200, 70, 9)[rank - 1], rank).tolist())
        x, far = noise(shape, rng.choice(["f8", "i2"])), rng.choice([1, 30, 1e4])
        options = {"order": order, "mode": mode, "cval": 2.5, "prefilter": bool(rng.integers(3))}
        check(kind, rng, "affine_transform", x, tenths(rng, rank, rank), far * tenths(rng, rank), **options)
        check(kind, rng, "shift", x, far * tenths(rng, rank), **options)
        check(kind, rng, "zoom", x, abs(tenths(rng, rank)) + 0.3, **options)
        if rank > 1:
            check(kind, rng, "rotate", x, 15 * rng.integers(24), (0, -1), **options)


@on_leaves
@pytest.mark.parametrize("mode", MODES)
def test_points_on_random_chunks(kind, mode):
    rng = np.random.default_rng(MODES.index(mode))
    for order in range(6) if kind.name != "emulated" else (0, 3):
        rank = 1 + order % 2
        x = noise(tuple(rng.integers(1, 50, rank).tolist()), rng.choice(["f8", "i2"]))
        points = rng.integers(-400, 400, (rank, 9, 30)) / rng.choice([4, 0.01], (rank, 9, 30))
        points.flat[:5] = np.nan, np.inf, -np.inf, 1e17, -1e-20
        points, options = points.astype(rng.choice(["f4", "f8"])), {"order": order, "mode": mode, "cval": 2.5}
        expected = ndimage.map_coordinates(kind.wrap(x), points, **options)
        image, listed = chunked(x, rng, kind.wrap), chunked(points, rng, kind.wrap)
        for pair in ((image, points), (image, listed), (kind.wrap(x), listed), (image, kind.wrap(points))):
            with nothing_computed():
                lazy = ndimage.map_coordinates(*pair, **options)
            assert_same(kind, lazy, expected)


@on_leaves
@pytest.mark.parametrize("order", range(2, 6))
def test_prefilter_halo_is_deep_enough(kind, order):
    rng = np.random.default_rng(order)
    x = noise((400, 3))
    x[200, 1] = np.nan  # it must spoil the same coefficients
    for mode in ("mirror", "nearest", "grid-wrap") if kind.name != "emulated" or order == 3 else ():
        check(kind, rng, "spline_filter", x, order, mode=mode, most=7)
        check(kind, rng, "spline_filter1d", noise((2, 300)), order, mode=mode, most=7)
    whole = scipy.ndimage.spline_filter1d(x[:199], order, 0)
    found = computed(ndimage.spline_filter1d(da.from_array(x[:199], 10), order, 0))
    np.testing.assert_allclose(found, whole, rtol=0, atol=1e-14 * abs(whole).max())


@on_leaves
@pytest.mark.parametrize(("dtype", "order"), [("f4", 3), ("u1", 1)])
@pytest.mark.usefixtures("unrolled")
def test_chunks_take_the_fast_kernels(kind, monkeypatch, dtype, order):
    monkeypatch.setattr(gather, "LEAST_BYTES_FOR_A_TASK", 0)
    x = noise((300, 280), dtype)
    for mode in ("constant", "grid-wrap", "reflect"):
        arguments = *turn(x.shape), (290, 300), None, order, mode
        lazy = ndimage.affine_transform(da.from_array(kind.wrap(x), 140, asarray=False), *arguments)
        assert_same(kind, lazy, ndimage.affine_transform(kind.wrap(x), *arguments))
    check(kind, np.random.default_rng(1), "map_coordinates", x, 150 + 90 * noise((2, 999)), order=order)


@kinds.on("numpy")
def test_other_ranks_and_dtypes(kind):
    rng, spoiled = np.random.default_rng(0), noise((9, 11), "c16")
    spoiled.imag[4, 4] = np.nan
    for _ in range(3):
        check(kind, rng, "rotate", spoiled, 20, cval=1 - 2j, order=1)
        check(kind, rng, "shift", noise((1, 9), "c16"), (0, 0.3))
        check(kind, rng, "spline_filter", noise((9, 1, 40), "i2"), output="i2")
        check(kind, rng, "spline_filter1d", noise((1, 5)), 1, output="i2")
        check(kind, rng, "zoom", noise((9, 11), "?"), 1.5, order=0)
        check(kind, rng, "zoom", noise((9, 1)), 1, "i2")
        check(kind, rng, "zoom", noise((0, 4)), 2, mode="grid-constant")
        check(kind, rng, "shift", noise(30, ">f8"), np.nan, mode="nearest", order=0)
        check(kind, rng, "affine_transform", noise(9), [[0.5, 1, 0.3]], output_shape=(3, 4, 5))
        check(kind, rng, "affine_transform", noise((7, 8, 9)), noise((3, 2)), 3, (11, 12), mode="mirror")
        check(kind, rng, "affine_transform", noise((7, 8)), [1, 2], output_shape=(0, 3))
        check(kind, rng, "map_coordinates", noise((0, 4)), [[0], [1]], cval=3)
        check(kind, rng, "map_coordinates", noise((5, 4)), np.zeros((2, 0)))


@pytest.mark.parametrize(
    ("name", "x", "chunks", "args", "options"),
    [
        ("affine_transform", [[0.0, 1], [2, 3]], 1, ([1, 1],), {"order": 1}),
        ("affine_transform", [0.0, 0, 6, 0, 0], 2, ([[1]],), {}),
        ("affine_transform", np.ones(2), 1, ([[0.1]], 0.3, (8,)), {"order": 1}),
        ("affine_transform", noise((40, 40)), 10, turn((40, 40)), {}),
        ("rotate", noise((40, 40)), 10, (45,), {"order": 0}),
        ("map_coordinates", np.arange(8.0), 2, ([[-3]],), {"order": 1, "mode": "mirror"}),
        ("map_coordinates", np.arange(8.0), 2, ([[-3]],), {"order": 1, "mode": "reflect"}),
        ("map_coordinates", [1.0, 2, 3, 4], 2, ([[-1, 0]],), {"order": 1, "mode": "grid-wrap"}),
        ("map_coordinates", noise((40, 40)), 10, (20 + 9 * noise((2, 200)),), {}),
        ("map_coordinates", noise((6, 4)), 2, (2 + noise((2, 5, 7)),), {}),
        ("spline_filter", noise((3, 13)), 2, (), {}),
    ],
)
def test_where_chunks_mislead_other_libraries(name, x, chunks, args, options):
    with output_chunks(2):
        lazy = getattr(ndimage, name)(da.from_array(np.array(x), chunks), *args, **options)
    np.testing.assert_allclose(computed(lazy), getattr(scipy.ndimage, name)(x, *args, **options), atol=1e-12)


def test_zoom_keeps_its_last_sample():
    assert computed(ndimage.zoom(da.ones(8, chunks=3), 26 / 8, order=1)).tolist() == [1] * 26


@pytest.mark.parametrize("mode", MODES)
def test_a_chunk_reads_only_its_neighbourhood(mode):
    x = da.zeros((1000, 1000), chunks=100)
    lazy = ndimage.affine_transform(x, *turn(x.shape), order=1, mode=mode)
    assert lazy.chunks == x.chunks
    assert len(lazy.dask) <= 6 * x.npartitions
    assert all(len(chunks_read(lazy, x, block)) <= 9 for block in ((0, 0), (0, 5), (4, 5), (9, 9)))
    grid = np.indices((300, 300)) + 210.0
    assert chunks_read(ndimage.map_coordinates(x, grid, order=1, mode=mode), x, (0, 0)) <= {
        (row, column) for row in range(1, 5) for column in range(1, 5)
    }


@pytest.mark.parametrize(
    ("chunks", "matrix", "shape"),
    [
        ((50, 20_000), turn((1, 1), 0.8)[0], (3000, 3000)),
        ((1000, 1000), 50 * np.eye(2), (400, 400)),
        ((1000, 1000), np.eye(2) / 100, (40_000, 40_000)),
    ],
    ids=["strips", "shrinking", "enlarging"],
)
def test_no_task_gathers_the_image(chunks, matrix, shape):
    lazy = ndimage.affine_transform(da.zeros((20_000, 20_000), chunks=chunks), matrix, 0, shape, order=1)
    assert np.prod(abs(matrix) @ lazy.chunksize) < 6e6
    assert np.prod(lazy.chunksize) < 5e6
    assert lazy.npartitions <= 1024


def test_a_map_that_scatters_a_huge_image_is_refused():
    x = da.zeros((10**5, 10**5), chunks=5000)
    with pytest.raises(ValueError, match="so far apart"):
        ndimage.affine_transform(x, 1e3 * turn(x.shape)[0], order=1, mode="wrap")


@pytest.mark.parametrize(("image_chunks", "point_chunks"), [(4, 4), (8, 3), (3, 8)])
def test_lazy_points_go_through_relays(image_chunks, point_chunks):
    x, points = noise((40, 40)), 20 + 30 * noise((2, 40, 40))
    image, listed = da.from_array(x, image_chunks), da.from_array(points, (2, point_chunks, point_chunks))
    lazy = ndimage.map_coordinates(image, listed, order=1, mode="mirror")
    _, needs = dask.optimization.cull(dict(lazy.dask), list(dask.core.flatten(lazy.__dask_keys__())))
    assert len(needs) < 10 * (image.npartitions + listed.npartitions)
    assert max(len(each) for key, each in needs.items() if not key[0].startswith("cell")) <= 9
    np.testing.assert_allclose(computed(lazy), ndimage.map_coordinates(x, points, order=1, mode="mirror"))


def test_a_list_of_lazy_coordinates_stays_lazy():
    x, (rows, columns) = noise((9, 8)), 4 + noise((2, 5, 6))
    with nothing_computed():
        lazy = ndimage.map_coordinates(da.from_array(x, 4), [da.from_array(rows, 2), columns])
    np.testing.assert_allclose(computed(lazy), scipy.ndimage.map_coordinates(x, [rows, columns]), atol=1e-12)


def _swirl(index, gain, *, lift):
    return index[0] * gain + lift, index[1] - index[0] / 3


@on_leaves
def test_mapping_sees_global_indices(kind):
    options = {"extra_arguments": (0.7,), "extra_keywords": {"lift": 2}, "mode": "reflect"}
    check(kind, np.random.default_rng(3), "geometric_transform", noise((20, 21)), _swirl, (25, 19), **options)


def test_compiled_mapping_sees_global_indices():
    def in_c(index, point, length, rank, data):
        point[0], point[1] = index[0] * 0.7, index[1] - index[0] / 3
        return 1

    x, mapping = noise((9, 8)), low_level(in_c)
    found = computed(ndimage.geometric_transform(da.from_array(x, 3), mapping))
    np.testing.assert_allclose(found, scipy.ndimage.geometric_transform(x, mapping), atol=1e-12)


def test_chosen_chunks():
    x = noise((9, 4, 11))
    with output_chunks((5, 3, 4)):
        turned = ndimage.rotate(da.from_array(x, 2), 30, (0, 2))
        scaled = ndimage.affine_transform(da.from_array(x, 2), [0.5, 1, 2])
    assert turned.chunksize == scaled.chunksize == (5, 3, 4)
    np.testing.assert_allclose(computed(turned), ndimage.rotate(x, 30, (0, 2)), atol=1e-12)
    np.testing.assert_allclose(computed(scaled), ndimage.affine_transform(x, [0.5, 1, 2]), atol=1e-12)


def test_tasks_pickle_and_are_named_after_every_argument():
    x, points = da.from_array(noise((9, 9)), 4), 4 + noise((2, 5))
    calls = [
        *(ndimage.shift(x, 0.5, **each) for each in ({}, {"order": 2}, {"cval": 1}, {"mode": "wrap"})),
        ndimage.shift(x, 0.6),
        *(ndimage.map_coordinates(x, each) for each in (points, points + 1, da.from_array(points, 2))),
        *(
            ndimage.geometric_transform(x, _swirl, extra_arguments=(gain,), extra_keywords={"lift": 0})
            for gain in (1, 2)
        ),
    ]
    assert len({each.name for each in calls}) == len(calls)
    expected = list(map(computed, calls))
    points[...] = 0
    for lazy, values in zip(calls, expected, strict=True):
        copy = pickle.loads(pytest.importorskip("cloudpickle").dumps(lazy))
        np.testing.assert_array_equal(computed(copy), values)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: ndimage.affine_transform(x, da.eye(2)),
        lambda x: ndimage.shift(x, [x[0, 0], 1]),
        lambda x: ndimage.zoom(x, x[0, :2]),
        lambda x: ndimage.rotate(x, x[0, 0]),
        lambda x: ndimage.rotate(x, 10, cval=x.mean()),
        lambda x: ndimage.distance_transform_edt(x, x[0, :2]),
    ],
)
def test_what_would_compute_is_refused(call):
    with nothing_computed(), pytest.raises(NotImplementedError, match="Dask"):
        call(da.ones((4, 4), chunks=2))
