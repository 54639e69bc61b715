"""Each method of each device, at the edges of its tiles. Every result is exact."""

import numpy as np
import pytest
import scipy.ndimage
from numpy.lib.stride_tricks import sliding_window_view

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.emulator import LIMITS
from tests.ndimage.comparing import MODES
from tests.oracle import noise
from whitecap import ndimage
from whitecap._backends.cpu import rank_tuning as cpu_tuning
from whitecap._backends.cuda import rank
from whitecap._backends.cuda import rank_tuning as gpu_tuning
from whitecap._core.ranking import Ranking
from whitecap._core.window import Window

leaves = kinds.on(*kinds.LEAVES)
PADDINGS = {"reflect": "symmetric", "mirror": "reflect", "nearest": "edge", "wrap": "wrap"}


def full_range(shape, dtype):
    if np.dtype(dtype).kind in "bf":
        return noise(shape, dtype)
    return np.random.default_rng(0).integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, True)


def by_sorting(x, place, footprint, mode, cval, origin):
    """SciPy misplaces NaN, rounds 64-bit integers, and needs gigabytes for large windows."""
    before = np.array(footprint.shape) // 2 + origin
    widths = np.stack([before, footprint.shape - before - 1], axis=1)
    padded = (
        np.pad(x, widths, constant_values=cval) if mode == "constant" else np.pad(x, widths, PADDINGS[mode])
    )
    return np.partition(sliding_window_view(padded, footprint.shape)[..., footprint], place, axis=-1)[
        ..., place
    ]


def check_modes(kind, x, footprint, place=None, modes=MODES):
    """Each mode gets another origin, the extreme ones among them."""
    place = footprint.sum() // 2 if place is None else place
    extents, rng = np.array(footprint.shape), np.random.default_rng(1)
    origins = [0 * extents, -(extents // 2), (extents - 1) // 2]
    origins += [rng.integers(0, extents) - extents // 2 for _ in range(2)]
    for mode, origin in zip(modes, origins, strict=False):
        options = {"footprint": footprint, "mode": mode, "cval": x.flat[1], "origin": origin}
        actual = kind.call(ndimage.rank_filter, x, place, **options)
        np.testing.assert_array_equal(actual, by_sorting(x, place, **options), strict=True)


def box(*extents):
    return np.ones(extents, bool)


@leaves
@pytest.mark.parametrize(
    ("dtype", "shape", "extents"),
    [
        ("u2", (67, 523), (5, 5)), ("i1", (33, 129), (3, 3)), ("f4", (31, 259), (7, 6)),
        ("f8", (64, 65), (2, 3)), ("u1", (9, 35, 131), (3, 3, 3)), ("i2", (40, 150, 3), (3, 4, 1)),
        ("u4", (3, 70, 40), (1, 9, 1)), ("f4", (90, 100), (1, 5)), ("u1", (33, 70, 3), (3, 2, 3)),
    ],
)  # fmt: skip
def test_small_boxes(kind, dtype, shape, extents):
    check_modes(kind, full_range(shape, dtype), box(*extents))


@leaves
@pytest.mark.parametrize(
    ("dtype", "shape", "extents", "place"),
    [
        ("u1", (150, 45), (15, 15), None), ("i1", (140, 300), (21, 20), 33), ("i2", (41, 70), (12, 17), 200),
        ("f4", (139, 37), (13, 13), None), ("i8", (50, 43), (9, 9), 1), ("f8", (13, 14, 15), (5, 7, 4), None),
        ("?", (50, 50), (12, 12), None), ("u2", (5, 7, 8, 9), (2, 3, 4, 3), 20),
        ("u1", (30, 35, 3), (21, 21, 1), 400),
    ],
)  # fmt: skip
def test_middling_boxes(kind, dtype, shape, extents, place):
    check_modes(kind, full_range(shape, dtype), box(*extents), place, MODES[:3])


@leaves
@pytest.mark.parametrize(
    ("dtype", "shape", "extents"),
    [("f4", (61, 47), (56, 55)), ("f8", (75, 30), (66, 70)), ("u2", (15, 12, 13), (14, 15, 16))],
)
def test_large_boxes(kind, dtype, shape, extents):
    check_modes(kind, full_range(shape, dtype), box(*extents), modes=("mirror", "constant"))


@leaves
@pytest.mark.parametrize(
    ("dtype", "shape", "footprint"),
    [("i1", (37, 131), box(41, 40)), ("u1", (12, 13, 14), noise((13, 15, 14), seed=2) > -0.5)],
)
def test_large_footprints_on_bytes(kind, dtype, shape, footprint):
    check_modes(kind, full_range(shape, dtype), footprint, 700, ("reflect", "constant"))


@leaves
@pytest.mark.parametrize(
    ("dtype", "length", "window"), [("f4", 2049, 8), ("i2", 4100, 31), ("f4", 1900, 300)]
)
def test_lines_continue_by_the_mode(kind, dtype, length, window):
    check_modes(kind, full_range((2, length), dtype), box(1, window))


@leaves
def test_interleaved_channels_stay_apart(kind):
    check_modes(kind, full_range((2, 700, 3), "f4"), box(1, 7, 1))


@leaves
@pytest.mark.parametrize(
    ("dtype", "shape", "extents"),
    [
        ("u1", (40, 131), (3, 4)), ("f4", (6, 33, 34), (3, 2, 3)), ("f4", (50, 60), (14, 15)),
        ("i2", (3000,), (40,)), ("f4", (20, 21), (9, 5)), ("f4", (46, 47), (70, 60)),
    ],
)  # fmt: skip
def test_footprints_with_holes(kind, dtype, shape, extents):
    footprint = noise(extents, seed=2) > -0.3
    check_modes(kind, full_range(shape, dtype), footprint, footprint.sum() // 3, ("wrap", "constant"))


@leaves
@pytest.mark.parametrize(("shape", "extents"), [((40, 70), (7, 6)), ((50, 50), (13, 13)), ((9, 9), (30, 30))])
def test_nan_ranks_last_among_many_ties(kind, shape, extents):
    x = np.random.default_rng(0).choice(np.array([np.nan, -np.nan, np.inf, -np.inf, -0.0, -2], "f4"), shape)
    check_modes(kind, x, box(*extents), 2 * np.prod(extents) // 3, ("reflect", "constant"))


@leaves
@pytest.mark.parametrize("size", [13, 56])
def test_flat_and_sloping_regions(kind, size):
    x = np.add.outer(np.arange(48), np.arange(50) // 10 * 50).clip(20, 200).astype("f4")
    check_modes(kind, x, box(size, size), modes=("nearest",))


@kinds.on("numpy")
@pytest.mark.parametrize(
    ("dtype", "shape", "extents"),
    [("u2", (301, 259), (5, 5)), ("f4", (40_001,), (9,)), ("u1", (70, 80, 3), (3, 3, 1))],
)
def test_compiled_networks(kind, dtype, shape, extents, monkeypatch):
    monkeypatch.setattr(cpu_tuning, "LEAST_COMPILED_SAMPLES", 0)
    check_modes(kind, full_range(shape, dtype), box(*extents))


@kinds.on(*kinds.GPUS)
def test_the_higher_tiles_of_large_images(kind, monkeypatch):
    monkeypatch.setattr(gpu_tuning, "network_rows", lambda rows, processors: 64)
    check_modes(kind, full_range((131, 270), "u2"), box(5, 5), modes=("constant", "wrap"))


@kinds.on("numpy")
def test_compiled_networks_hand_over_the_tiles_with_a_nan(kind):
    x = noise((520, 510), "f4")
    x[::130, 200:203] = x[1::130, 200:203] = np.nan
    check_modes(kind, x, box(3, 3), modes=("reflect",))


@leaves
def test_results_that_leap_between_far_levels(kind):
    x = np.random.default_rng(0).choice(np.array([0, 1, 63, 64, 191, 192, 255], "u1"), (50, 90))
    x[20:35] = np.indices((15, 90)).sum(axis=0) % 2 * 255
    check_modes(kind, x, box(15, 15), modes=("mirror",))


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize(
    ("dtype", "shape", "size"),
    [("f4", (333, 1031), 4), ("u1", (300, 521), 15), ("f4", (150, 170), 29), ("u2", (37, 41, 43), 5)],
)
def test_many_tiles(kind, dtype, shape, size):
    x = full_range(shape, dtype)
    np.testing.assert_array_equal(
        kind.call(ndimage.median_filter, x, size), scipy.ndimage.median_filter(x, size)
    )


@kinds.on("cupy")
@pytest.mark.parametrize("size", [3, 12])
def test_two_billion_pixels(kind, size):
    import cupy

    corner = full_range((40, 300), "u1")
    x = cupy.zeros((2**16 + 3, 2**15 + 1), "u1")
    x[-40:, -300:] = cupy.asarray(corner)
    actual = ndimage.median_filter(x, size)
    expected = scipy.ndimage.median_filter(np.pad(corner, (size, 0)), size)
    np.testing.assert_array_equal(actual[-40 - size :, -300 - size :].get(), expected)
    assert not actual[: -40 - size].max()


def test_kernels_compile():
    boxes = {
        (9,): "f4",
        (301,): "u1",
        (9001,): "f8",
        (3, 3): "i2",
        (15, 15): "i8",
        (60, 60): "f4",
        (200, 200): "u2",
        (61, 61): "i1",
    }
    plans = [
        rank.plan_for((10_000,) * len(extents), Ranking(Window(extents, extents), 4, np.dtype(dtype)), LIMITS)
        for extents, dtype in boxes.items()
    ]
    assert_compiles([plan.launch.instance for plan in plans], "rank_*.cu")
