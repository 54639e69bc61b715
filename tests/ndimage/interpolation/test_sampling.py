import numpy as np
import pytest

from tests.ndimage.comparing import check
from tests.oracle import noise

from .cases import MODES, on_arrays, on_leaves, turn

SHAPE = (24, 27)  # long enough for SciPy 1.17's reflect mode to be accurate


@on_leaves
@pytest.mark.parametrize("order", range(6))
@pytest.mark.parametrize("mode", MODES)
def test_every_order_and_mode(kind, order, mode):
    x, options = noise(SHAPE), {"order": order, "mode": mode, "cval": 1.25}
    check(kind, "map_coordinates", x, 40 * noise((2, 60)), **options)
    check(kind, "affine_transform", x, [[1.3, 0.4], [-0.7, 2.1]], (-9, 3), (13, 14), **options)
    check(kind, "shift", x, (2.3, -31.5), **options)
    check(kind, "zoom", x, (0.5, 1.3), **options, grid_mode=mode not in ("constant", "wrap"))


@on_leaves
@pytest.mark.parametrize("order", range(6))
def test_ties_and_borders_fall_as_in_scipy(kind, order):
    for mode in MODES:
        options = {"order": order, "mode": mode, "cval": 2.5, "prefilter": False}
        for length in (1, 2, 5):
            check(kind, "map_coordinates", noise(length, "u1"), [np.arange(-50, 50) / 4], **options)
        x = noise((9, 7), "i2")
        check(kind, "affine_transform", x, [[0.1, 0.2], [0.3, -0.1]], (-0.3, 0.7), (12, 30), **options)
        check(kind, "affine_transform", x, [0.1, 1 / 3], (-0.3, 0.5), (20, 25), **options)


@on_leaves
@pytest.mark.parametrize(
    ("dtype", "order", "prefilter"),
    [("f4", 3, True), ("u1", 3, True), ("u1", 1, True), ("u2", 0, True), ("f8", 5, True), ("u1", 3, False)],
)
@pytest.mark.usefixtures("unrolled")
def test_images_in_tiles(kind, dtype, order, prefilter):
    x, options = noise((150, 141), dtype), {"order": order, "prefilter": prefilter}
    for mode in ("constant", "grid-constant", "nearest", "reflect", "grid-wrap"):
        check(kind, "affine_transform", x, *turn(x.shape), (131, 150), mode=mode, cval=3, **options)
    check(kind, "affine_transform", x, [[0.1, 0.5], [-0.3, 0.2]], (0.3, 50), **options)
    check(kind, "rotate", x, 90, **options)
    check(kind, "shift", x, (40.5, 0.3), mode="grid-constant", **options)
    check(kind, "shift", x, (40.3, -0.3), **options)
    check(kind, "zoom", x, (1.2, 1.5), mode="mirror", **options)
    check(kind, "map_coordinates", x, (70 + 50 * noise((2, 19, 41))).astype("f4"), **options)
    check(kind, "map_coordinates", x.T[::-1], 70 + 50 * noise((2, 999)), **options)


@on_leaves
@pytest.mark.parametrize("shape", [(45, 150), (45, 50, 3), (20, 9, 37), (3, 2, 2100), (15000,), (5, 6, 5, 7)])
@pytest.mark.usefixtures("unrolled")
def test_separable_passes(kind, shape):
    x = noise(shape, "f4")
    check(kind, "zoom", x, (1.7, 0.6, 1, 1.5)[: x.ndim], mode="mirror")
    check(kind, "shift", x, (0.3, -1.6, 0.2, 0)[: x.ndim], mode="grid-constant", cval=2)
    check(kind, "shift", x, (0.3, -1.6, 0, 1)[: x.ndim], cval=2)


@on_leaves
@pytest.mark.parametrize(
    ("shape", "axes"),
    [((130, 140, 3), (0, 1)), ((5, 40, 50), (2, 1)), ((20, 4, 30), (0, 2)), ((2, 12, 13, 40), (1, 2))],
)
@pytest.mark.usefixtures("unrolled")
def test_colour_images_and_stacks(kind, shape, axes):
    check(kind, "rotate", noise(shape, "f4"), 17, axes)
    check(kind, "rotate", noise(shape, "u1"), -50, axes, reshape=False, order=1, mode="nearest")


@on_leaves
@pytest.mark.usefixtures("unrolled")
def test_volumes(kind):
    x, matrix = noise((40, 50, 45), "f4"), np.eye(3) + 0.1 * noise((3, 3))
    check(kind, "affine_transform", x, matrix, 2, (19, 35, 33))
    check(kind, "affine_transform", x, matrix[:, :2], 9, (30, 20), mode="mirror")
    check(kind, "map_coordinates", x, 20 + 9 * noise((3, 2, 3, 4, 5)))


@on_leaves
@pytest.mark.parametrize("order", [2, 4, 5])
def test_single_precision_keeps_its_accuracy(kind, order):
    x = noise((130, 140), "f4")
    check(kind, "affine_transform", x, *turn(x.shape), order=order)


@on_leaves
def test_any_rank(kind):
    x = noise((3, 2, 3, 2, 3, 2))
    check(kind, "affine_transform", x, np.eye(6) + 0.1 * noise((6, 6)), order=2, mode="mirror")
    check(kind, "zoom", x, 1.4, order=1, mode="mirror")
    check(kind, "affine_transform", noise(9), [[0.5, 1, 0.3]], output_shape=(3, 4, 5))


@on_arrays
@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "?"])
def test_outputs_are_rounded_and_clamped(kind, dtype):
    x = noise(200) * (2 if dtype == "?" else min(2.0 ** (8 * np.dtype(dtype).itemsize), 1e18))
    check(kind, "shift", abs(x) if dtype == "?" else x, 0.3, np.dtype(dtype), order=1)


@on_arrays
def test_other_inputs(kind):
    check(kind, "rotate", noise(SHAPE, "c8"), 20, cval=1 - 2j)
    check(kind, "shift", noise(SHAPE, "c16"), 1.5, mode="grid-constant", cval=1j)
    check(kind, "zoom", noise(SHAPE, "?"), 1.5, order=0)
    check(kind, "shift", noise(SHAPE, "u1"), 3.3, "f8", mode="grid-constant", cval=7.7)
    check(kind, "zoom", noise(SHAPE, ">f8"), 1, order=5)
    check(kind, "zoom", noise((0, 4)), 2, mode="grid-constant")
    check(kind, "map_coordinates", noise((0, 4)), [[0], [1]], cval=3)
    check(kind, "map_coordinates", noise(SHAPE), np.zeros((2, 0)))
