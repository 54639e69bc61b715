"""`cspline1d_eval` and `qspline1d_eval`."""

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.oracle import assert_same, noise
from whitecap import signal
from whitecap._backends.cuda import runtime
from whitecap._backends.cuda.spline_tuning import LINE_POINTS
from whitecap._backends.cuda.tuning import PLAIN_THREADS

BLOCK = PLAIN_THREADS * LINE_POINTS
on_all = kinds.on(*kinds.LEAVES, "torch", "torch_cuda", "dask")


@pytest.fixture(params=["cspline1d_eval", "qspline1d_eval"])
def name(request):
    return request.param


def check(kind, name, *arguments):
    assert_same(kind.call(getattr(signal, name), *arguments), getattr(scipy.signal, name)(*arguments))


@on_all
def test_inside_and_mirrored_outside(kind, name):
    knots, points = noise(9), np.arange(-40, 50, 0.125).reshape(2, -1)
    check(kind, name, knots, points, 2, 1)
    found = kind.call(lambda points: getattr(signal, name)(knots, points, 2, 1), points)
    assert_same(found, getattr(scipy.signal, name)(knots, points, 2, 1))


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("count", [0, 1, PLAIN_THREADS + 1, BLOCK - 1, BLOCK, BLOCK + 1, 70_001])
def test_the_edges_of_blocks(kind, name, count):
    check(kind, name, noise(30), 40 * noise(count, seed=1), -0.7, 3.5)


@on_all
@pytest.mark.parametrize("knots", [2, 3, 4])
def test_fewer_knots_than_a_window(kind, name, knots):
    check(kind, name, noise(knots), np.arange(-8, 8, 0.25))


@on_all
def test_one_knot_is_a_constant(kind, name):
    """SciPy recurses without end here."""
    assert_same(kind.call(getattr(signal, name), np.array([3.0]), 9 * noise(50)), np.full(50, 3.0))


@on_all
@pytest.mark.parametrize("knots", ["f4", "f8", "c8", "c16", "i2", "f2"])
@pytest.mark.parametrize("points", ["f4", "f8", "i4"])
def test_every_dtype_is_evaluated_in_double_precision(kind, name, knots, points):
    knots, points = noise(12, knots), (9 * noise(300, seed=1)).astype(points)
    real, imaginary = (
        getattr(scipy.signal, name)(part.astype("f8"), points.astype("f8"), 0.3, 0.1)
        for part in (knots.real, knots.imag)
    )
    is_complex = knots.dtype.kind == "c"
    dtype = np.result_type(knots if name[0] == "c" else points, 1j if is_complex else 1.0)
    expected = real + 1j * imaginary if is_complex else real
    assert_same(kind.call(getattr(signal, name), knots, points, 0.3, 0.1), expected.astype(dtype))


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("knots", [1, 6])
def test_points_that_lie_nowhere_give_nan(kind, name, knots):
    points = np.array([np.nan, np.inf, -np.inf, 1e300, -(2.0**63)])
    found = kind.call(getattr(signal, name), np.ones(knots), points)
    np.testing.assert_allclose(found, [np.nan, np.nan, np.nan, 1, 1], rtol=1e-15)


@kinds.on(*kinds.LEAVES)
def test_views_are_read_and_left_writeable(kind, name):
    knots, points = noise(40), 9 * noise((20, 30), seed=1)
    found = kind.call(lambda cj, x: getattr(signal, name)(cj[::-2], x.T[::3]), knots, points)
    assert_same(found, getattr(scipy.signal, name)(knots[::-2], points.T[::3]))
    getattr(signal, name)(knots, points)
    assert knots.flags.writeable
    assert points.flags.writeable


@on_all
def test_an_array_of_origins_broadcasts(kind, name):
    check(kind, name, noise(9), noise(20, seed=1), 0.5, noise((3, 1), seed=2))


def test_a_number_and_long_doubles(name):
    for arguments in ((noise(9), 2.5), (noise(9).astype("g"), noise(5).astype("g"))):
        found, expected = getattr(signal, name)(*arguments), getattr(scipy.signal, name)(*arguments)
        assert (type(found), found.shape, found.dtype) == (np.ndarray, expected.shape, expected.dtype)
        np.testing.assert_allclose(found, expected, atol=1e-14)


@pytest.mark.parametrize(
    ("knots", "points", "error", "cause"),
    [([], [1], ValueError, "cj"), ([[1, 2]], [1], ValueError, "cj"), ([1, 2], [1j], TypeError, "newx")],
)
def test_bad_input(name, knots, points, error, cause):
    with pytest.raises(error, match=cause):
        getattr(signal, name)(knots, points)


@kinds.on("emulated")
def test_the_kernel_compiles(kind, name, monkeypatch):
    instances = set()
    monkeypatch.setattr(runtime, "launch", lambda plan, job: instances.add(plan.instance))
    for knots, points in (("f8", "f8"), ("c8", "f4")):
        getattr(signal, name)(kind.wrap(noise(5, knots)), kind.wrap(noise(5, points)))
    assert_compiles(instances, "spline_values.cu")
