"""The kernels of the backward passes, on the CPU against their definitions, and on a GPU against the CPU."""

import itertools

import numpy as np
import pytest

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.oracle import assert_same, noise
from whitecap._backends.cpu import pool
from whitecap._backends.cuda.compiler import Instance
from whitecap._core.boundary import Boundary
from whitecap._core.splines import Coordinate, Mode, Sampling, Splatting
from whitecap._core.window import Window
from whitecap._core.winning import Contest, Goal
from whitecap._ops.splines import sample, sample_slopes, splat
from whitecap._ops.winners import winners

BOUNDARIES = list(Boundary)[:5]
HOLED = (noise((3, 1, 4), seed=3) > -0.5).tobytes()


def searched(x, contest, heights):
    """Every window, nearest member first, from a padded array of indices."""
    window, indices = contest.window, np.arange(x.size).reshape(x.shape)
    for axis, (extent, centre, mode) in enumerate(zip(*window[:2], contest.boundaries, strict=True)):
        widths = [(centre, extent - 1 - centre) if other == axis else (0, 0) for other in range(x.ndim)]
        options = {"constant_values": x.size} if mode is Boundary.CONSTANT else {}
        indices = np.pad(indices, widths, mode.name.lower(), **options)
    order = np.argsort((window.offsets() ** 2).sum(axis=1), kind="stable")
    sources = np.lib.stride_tricks.sliding_window_view(indices, window.extents)[..., window.footprint()]
    values = np.append(x, x.dtype.type(contest.fill))[sources] + heights
    return sources[..., order], values[..., order], order


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("goal", Goal)
@pytest.mark.parametrize(
    ("shape", "window", "dtype"),
    [
        ((2, 700, 2), Window((1, 5, 1), (0, 1, 0)), "f4"),
        ((6, 2, 9), Window((3, 1, 4), (2, 0, 1), HOLED), "f8"),
        ((1, 3, 2), Window((4, 1, 7), (0, 0, 6)), "f8"),
    ],
)
def test_winners(kind, shape, window, dtype, goal):
    x = (2 * noise(shape, dtype)).round()
    x.flat[4], x.flat[-1] = np.nan, -np.inf
    heights = None if goal is Goal.EQUAL else noise(window.population, dtype).round()
    for first in range(len(BOUNDARIES)):
        modes = tuple(BOUNDARIES[(first + axis) % len(BOUNDARIES)] for axis in range(3))
        contest = Contest(goal, window, modes, 1.0, with_members=True)
        sources, values, order = searched(x, contest, 0 if heights is None else heights)
        targets = np.sort(values)[..., -2] if goal is Goal.EQUAL else None
        if targets is None:
            turns = values.argmax(-1) if goal is Goal.GREATEST else values.argmin(-1)
        else:
            turns = np.isclose(values, targets[..., None], equal_nan=True).argmax(-1)
        found = winners(kind.wrap(x), contest, heights=heights, targets=targets)
        expected = np.take_along_axis(sources, turns[..., None], -1)[..., 0], order[turns]
        np.testing.assert_array_equal(list(map(kind.unwrap, found)), expected)


def sampling(first_axis, coordinates, shape, order, mode, dtype):
    real = np.dtype(dtype)
    return Sampling(first_axis, coordinates, shape, order, mode, 0.0, 0, real, real, False)


@kinds.on(*kinds.GPUS)
@pytest.mark.parametrize(
    ("shape", "first_axis", "rank", "order", "dtype"),
    [
        ((9, 6, 3), 1, 1, 5, "f4"),
        ((4, 5, 20), 0, 2, 1, "f4"),
        ((2, 4, 5), 1, 2, 4, "f8"),
        ((3, 1, 2, 4), 0, 4, 2, "f8"),
    ],
)
def test_gradients_at_points(kind, shape, first_axis, rank, order, dtype):
    x, points = (
        noise(shape, dtype),
        noise((rank, 3, 50), dtype, seed=1) * np.array([[0.5], [3], [9]], dtype) + 1,
    )
    points[:, 2, :20] = points[:, 2, :20].round()
    for mode in Mode:
        p = sampling(first_axis, (Coordinate(),) * rank, (3, 50), order, mode, dtype)._replace(cval=1.5)
        y = noise(sample(x, points, p).shape, dtype, seed=2)
        found = splat(kind.wrap(y), kind.wrap(points), Splatting(p, shape))
        assert_same(kind.unwrap(found), splat(y, points, Splatting(p, shape)))
        found = sample_slopes(*map(kind.wrap, (x, points, y)), p)
        assert_same(kind.unwrap(found), sample_slopes(x, points, y, p))


@kinds.on(*kinds.GPUS)
@pytest.mark.parametrize(("outputs", "order"), [((7, 9), 3), ((40,), 3), ((2, 3, 4), 0)])
def test_splat_under_maps(kind, outputs, order):
    rows = noise((2, len(outputs))).tolist()
    coordinates = Coordinate(tuple(rows[0]), 1.5, 0.5, 5), Coordinate(tuple(rows[1]), -0.3)
    y = noise((5, *outputs, 2))
    for mode in Mode:
        params = Splatting(
            sampling(1, coordinates, outputs, order, mode, "f8")._replace(margin=1), (5, 4, 6, 2)
        )
        assert_same(kind.unwrap(splat(kind.wrap(y), None, params)), splat(y, None, params))


@kinds.on(*kinds.GPUS)
@pytest.mark.parametrize(
    ("shape", "first_axis", "outputs"), [((3, 20, 9), 1, (700,)), ((3, 9, 8, 2), 1, (50, 60))]
)
def test_points_with_carried_axes_in_the_tuned_kernel(kind, shape, first_axis, outputs):
    x, points = noise(shape, "f4"), noise((len(outputs), *outputs)) * 5 + 5
    p = sampling(first_axis, (Coordinate(),) * len(outputs), outputs, 1, Mode.MIRROR, "f4")
    assert_same(kind.unwrap(sample(kind.wrap(x), kind.wrap(points), p)), sample(x, points, p))


@pytest.mark.parametrize("planes", [1, 3])
def test_splat_is_the_same_with_any_number_of_threads(monkeypatch, planes):
    coordinates = Coordinate((0.9, 0.05), -20.0), Coordinate((-0.1, 0.8), 5.0)
    x, y = noise((planes, 120, 50)), noise((planes, 170, 140), seed=1)
    for mode, threads in itertools.product(Mode, (2, 7)):
        params = Splatting(sampling(1, coordinates, y.shape[1:], 3, mode, "f8"), x.shape)
        alone = splat(y, None, params)
        with monkeypatch.context() as patch:
            patch.setattr(pool, "threads_for", lambda work, threads=threads: threads)
            np.testing.assert_array_equal(splat(y, None, params), alone)
        assert np.vdot(alone, x) == pytest.approx(np.vdot(y, sample(x, None, params.sampling)), rel=1e-11)


def test_the_kernels_compile():
    instances = [
        Instance("winners.cu", "winners<float, 2>"),
        Instance("spline_gradients.cu", "splat<double, 1, 2, 2>"),
        Instance("spline_gradients.cu", "sample_slopes<float, 3, 2, 2>"),
    ]
    assert_compiles(instances, "winners.cu", "spline_gradients.cu")
