import numpy as np
import pytest
import scipy.ndimage

from tests import emulator
from tests.cuda.compiling import assert_compiles
from tests.kinds import LEAVES, need_gpu_memory, on
from tests.ndimage.comparing import assert_matches, blobs, check
from tests.ndimage.labelling.test_label import RESIDENT, speckle
from whitecap import ndimage
from whitecap._backends.cpu import pool
from whitecap._backends.cuda import chamfer, distance_pass, distance_passes
from whitecap._core.distances import DistancePass

# Columns that end inside and at a band, lines with no, one and two levels of anchors, and strided lines.
SHAPES = [
    (1,), (2100,), (1, 70), (70, 1), (300, 3), (32, 32), (65, 33), (40, 259), (3, 2200),
    (9, 70, 11), (20, 1, 20), (34, 5, 40), (4, 5, 6, 7), (2, 3, 2, 3, 4),
]  # fmt: skip
NAMES = ["distance_transform_edt", "distance_transform_cdt", "distance_transform_bf"]


def images(shape):
    """Many ties, far features, and one alone."""
    lone = np.ones(shape, bool)
    lone.flat[lone.size * 2 // 3] = False
    return speckle(shape, 0.8), speckle(shape, 0.995, seed=1) & lone, lone


def both(kind, name, x, *args, **kwargs):
    found = getattr(ndimage, name)(kind.wrap(x), *args, return_indices=True, **kwargs)
    return tuple(map(kind.unwrap, found)), getattr(scipy.ndimage, name)(
        x, *args, return_indices=True, **kwargs
    )


def check_both(kind, name, x, *args, **kwargs):
    for actual, expected in zip(*both(kind, name, x, *args, **kwargs), strict=True):
        assert_matches(actual, expected)


@on(*LEAVES)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_euclidean_distances_and_ties_are_scipys(kind, shape):
    for x in images(shape):
        exact = scipy.ndimage.distance_transform_edt(x)
        np.testing.assert_array_equal(kind.call(ndimage.distance_transform_edt, x), exact, strict=True)
        check_both(kind, "distance_transform_edt", x)
        check_both(kind, "distance_transform_edt", x, [2, 0.5, 1, 3, 1.5][: x.ndim])
    check_both(
        kind, "distance_transform_edt", images(shape)[0], [1, 1 + 2**-11, 3, 1, 1][: x.ndim]
    )  # doubles


@on(*LEAVES)
@pytest.mark.parametrize("sampling", [0.1, (0.3, 0.1, 0.7), (1e-3, 1, 20), (1, np.pi, 2**0.5)])
def test_inexact_sampling_still_points_at_a_nearest_zero(kind, sampling):
    x = speckle((12, 70, 45), 0.99)
    (distances, indices), (expected, _) = both(kind, "distance_transform_edt", x, sampling)
    assert_matches(distances, expected)
    assert not x[tuple(indices)].any()
    assert_matches(np.linalg.norm((indices - np.indices(x.shape)).T * sampling, axis=-1).T, expected)


@on(*LEAVES)
def test_a_spacing_of_zero_collapses_its_axis_and_signs_are_ignored(kind):
    x = speckle((12, 70), 0.99)
    expected = np.broadcast_to(scipy.ndimage.distance_transform_edt(x.all(axis=0)), x.shape)
    assert_matches(kind.call(ndimage.distance_transform_edt, x, (0, -1)), expected)


@on(*LEAVES)
@pytest.mark.parametrize("metric", ["taxicab", "chessboard"])
@pytest.mark.parametrize("shape", SHAPES[:-1], ids=str)
def test_chamfer_distances_and_ties_are_scipys(kind, shape, metric):
    for x in images(shape)[:2]:
        check(kind, "distance_transform_cdt", x, metric)
        if kind.name == "numpy" or metric == "taxicab" or x.squeeze().ndim < 3:
            check_both(kind, "distance_transform_cdt", x, metric)
        else:
            (_, indices), (expected, _) = both(kind, "distance_transform_cdt", x, metric)
            assert not x[tuple(indices)].any()
            np.testing.assert_array_equal(np.abs(indices - np.indices(x.shape)).max(axis=0), expected)


@on(*RESIDENT)
def test_custom_chamfer_metrics(kind):
    for seed, shape in enumerate([(30, 40), (30, 40), (6, 7, 8), (5, 1, 9)]):
        check_both(kind, "distance_transform_cdt", speckle(shape, 0.9), speckle((3,) * len(shape), 0.5, seed))


def test_a_metric_of_floats_means_its_nonzero_entries():
    x = blobs((20, 20), -1)
    assert_matches(
        ndimage.distance_transform_cdt(x, np.ones((3, 3))), scipy.ndimage.distance_transform_cdt(x)
    )


@on(*LEAVES)
@pytest.mark.parametrize("metric", ["euclidean", "Taxicab", "chessboard"])
@pytest.mark.parametrize("shape", [(90,), (35, 41), (7, 1, 9), (6, 9, 8)], ids=str)
def test_brute_force_answers_without_the_search(kind, shape, metric):
    for x in images(shape)[:2]:
        check(kind, "distance_transform_bf", x, metric)
        check_both(kind, "distance_transform_bf", x, metric, [2, 1, 0.5][: x.ndim])


@on(*RESIDENT)
@pytest.mark.parametrize("name", NAMES)
def test_no_zeros_only_zeros_and_nothing(kind, name):
    for x in (np.ones((3, 40, 2)), np.ones((1, 5)), np.zeros((4, 4)), np.ones((0, 3))):
        check_both(kind, name, x)
        check(kind, name, x)
    if name != "distance_transform_cdt":
        check_both(kind, name, np.ones((3, 4)), sampling=2)
        check_both(kind, name, np.array(1))
    if name == "distance_transform_bf":
        check_both(kind, name, np.ones((3, 4)), "taxicab")


@on(*RESIDENT)
@pytest.mark.parametrize("dtype", ["i2", ">f4", "c16"])
def test_any_nonzero_value_in_any_layout(kind, dtype):
    values = [0, -0.0, np.nan, 1e-40, -1, 1, 1, 1] if dtype != "i2" else [0, 1, 256, -(2**15)]
    x = np.random.default_rng(0).choice(np.array(values, dtype), (40, 50))
    for name in NAMES[:2]:
        check(kind, name, x.T[::-1, 1::2])


@on(*RESIDENT)
@pytest.mark.parametrize("name", NAMES)
def test_results_go_to_the_arrays_given(kind, name):
    x, function = blobs((20, 30), -1), getattr(ndimage, name)
    expected = getattr(scipy.ndimage, name)(x, return_indices=True)
    image, indices = kind.wrap(x.astype(expected[0].dtype)), kind.wrap(np.zeros_like(expected[1]))
    assert function(image, return_distances=False, return_indices=True, indices=indices) is None
    assert_matches(kind.unwrap(indices), expected[1])
    assert_matches(kind.unwrap(function(image, return_indices=True, distances=image)), expected[1])
    assert_matches(kind.unwrap(image), expected[0])


@pytest.mark.parametrize("name", NAMES)
def test_bad_arguments_leave_the_arrays_alone(name):
    x, function = np.eye(4), getattr(ndimage, name)
    misfit = ValueError if name.endswith("cdt") else RuntimeError
    indices = np.full((2, 4, 4), 7, np.int32)
    for distances, cause in ((np.zeros(3), "shape"), (np.zeros((4, 4), "i1"), "dtype")):
        with pytest.raises(misfit, match=cause):
            function(x, return_indices=True, distances=distances, indices=indices)
    with pytest.raises(RuntimeError, match="return_indices must be true"):
        function(x, indices=indices)
    with pytest.raises(RuntimeError, match="both false"):
        function(x, return_distances=False)
    with pytest.raises(misfit, match=r"metric|sampling"):
        function(x, [1, 2, 3], return_indices=True, indices=indices)
    assert (indices == 7).all()


def test_threads_share_columns_and_lines(monkeypatch):
    monkeypatch.setattr(pool, "threads_for", lambda work: 3)
    for x in (*images((50,)), *images((9, 20, 37))):
        found = ndimage.distance_transform_edt(x, return_indices=True)
        for actual, expected in zip(
            found, scipy.ndimage.distance_transform_edt(x, return_indices=True), strict=True
        ):
            assert_matches(actual, expected)


@on(*LEAVES)
def test_lines_beyond_shared_memory_and_squares_beyond_32_bits(kind):
    x = np.ones((2, 70_000), bool)
    x[0, 5] = x[1, 900] = False
    check_both(kind, "distance_transform_edt", x)
    check(kind, "distance_transform_cdt", x.T, "taxicab")


@on("cupy")
def test_images_of_real_size(kind):
    for x in (blobs((1500, 2100), -1), speckle((1100, 8200), 0.99999), blobs((70, 300, 130), -2)):
        check_both(kind, "distance_transform_edt", x)
        check_both(kind, "distance_transform_cdt", x, "taxicab")


@on("cupy")
def test_two_billion_voxels(kind):
    import cupy

    need_gpu_memory(24)
    x = cupy.ones((1291, 1291, 1291), bool)
    x[-1, -1, -1] = False
    distances = ndimage.distance_transform_cdt(x, "taxicab")
    assert [int(distances[place]) for place in ((0, 0, 0), (-1, -1, -1), (-1, -3, 0))] == [3870, 0, 1292]


def test_kernels_compile():
    instances = [*chamfer.STAGES.values()]
    for shape, metric, indices in (((9, 9), "EUCLIDEAN", True), ((9, 10**5), "CHESSBOARD", False)):
        plan = distance_passes.plan_for(shape, np.dtype("f4"), metric, (1.0, 1.0), indices, emulator.LIMITS)
        instances += [plan.bands.instance, plan.passes[0].launch.instance]
    one_axis = DistancePass("taxicab", 1, 1.0, 1, np.dtype("i4"))
    instances.append(distance_pass.plan_for((9, 9), one_axis, emulator.LIMITS).launch.instance)
    assert_compiles(instances, "distance_*.cu", "chamfer_ties.cu")
