"""Dtypes, errors and corner cases are NumPy's."""

import itertools
import operator
import warnings

import numpy as np
import pytest
import scipy.special

import whitecap
from whitecap._fuse.program import DTYPES

from .devices import on

ALL_DTYPES = sorted(DTYPES, key=str)


def numbers(dtype, *shape, seed=0):
    return np.random.default_rng(seed).integers(0, 5, shape or (3, 4)).astype(dtype)


def outcome(function, *args):
    try:
        return function(*args)
    except (TypeError, ValueError, OverflowError, IndexError, AttributeError) as error:
        return type(error), str(error)


@on("numpy-interpreted")
@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_promotion_with_every_dtype_and_scalar(device, dtype):
    scalars = [True, 3, -3, 300, 2**63, 2**70, 2.5, 1j, np.float32(2), np.int64(-2), np.uint8(200)]
    others = [*scalars, *(numbers(each, seed=1) for each in ALL_DTYPES)]
    functions = [operator.add, operator.truediv, operator.floordiv, operator.pow, operator.le, operator.iadd]
    for other in others:
        device.check(lambda x, y: [outcome(each, x.copy(), y) for each in functions], numbers(dtype), other)
        device.check(lambda x, y: [outcome(each, y, x) for each in functions[:-1]], numbers(dtype), other)


@on("numpy-interpreted", "numpy-once")
@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_reductions(device, dtype):
    names = "sum prod max min mean var std any all argmax argmin ptp count_nonzero".split()  # noqa: SIM905
    x = numbers(dtype, 2, 1, 3)
    for axis, keepdims in itertools.product([None, 1, -1, (0, 2), (), 3], [False, True]):
        options = {"axis": axis, "keepdims": keepdims}

        def reduced(x, options=options):
            return [outcome(lambda name=name: getattr(np, name)(x, **options)) for name in names]

        device.check(reduced, x, roundings=4)


def test_half_precision_is_summed_in_single(device):
    device.check(lambda x: (x[:4096].sum(), x.mean()), np.ones(70_000, np.float16))


FUSED = {
    "where": lambda x: np.where(x > 2, x, 0.5),
    "clip": lambda x: (np.clip(x, 1, 3), x.clip(max=x[::-1]), np.clip(x.astype("i1"), -500, 500)),
    "astype": lambda x: (x.astype("u1"), x.astype(complex), np.astype(x, bool)),
    "round": lambda x: ((x / 8).round(2), np.round(x / 2), np.around(x * 25, -1)),
    "parts": lambda x: ((z := x * (1 + 2j)).real, z.imag + x.imag, z.conj(), np.real(x), x.conj()),
    "angle": lambda x: (np.angle(x - 2), np.angle(x + 1j, deg=True)),
    "diff": lambda x: (np.diff(x, 2), np.diff(x > 1, axis=0)[:, :3].T),
    "like": lambda x: (np.zeros_like(x), np.ones_like(x, "i2"), np.full_like(x, 2.5), np.full_like(x, x[0])),
    "views": lambda x: (x * 2).T[::-1, None][..., 1:] + np.flip(x + 1, 1).swapaxes(0, 1)[:, None, :2],
    "reshape": lambda x: (x * 2).reshape(2, 6)[:, 1:].sum(1) + (x + 1).ravel()[::6],
    "broadcast": lambda x: np.broadcast_to(x[0] * 2, (5, 4)) + 1,
    "windows": lambda x: np.lib.stride_tricks.sliding_window_view(x * x, 2, axis=1).sum(-1),
    "special": lambda x: [getattr(scipy.special, name)(x) for name in ("erf", "erfc", "ndtr", "expit")],
    "powers": lambda x: (x**2, x**0.5, (x + 1) ** -1, x**3, 2**x),
    "divmod": lambda x: divmod(x - 2, 3),
    "out of range": lambda x: (x.astype("u1") < 300, x.astype("u1") == -1, x.astype("i8") > -(2**70)),
    "reduce": lambda x: (np.add.reduce(x, 1), np.maximum.reduce(x, 1), x.sum(1, dtype="i2")),
    "dtype": lambda x: np.add(x, 1, dtype=np.float32),
    "layout": lambda x: (np.shape(x * 2), np.ndim(x), len(x), np.result_type(x, 1j), np.iscomplexobj(x)),
    "lists": lambda x: x * [1, 2, 3, 4],
}


@pytest.mark.parametrize("name", FUSED)
def test_fused_without_a_break(device, name):
    x = numbers(float)
    device.check(FUSED[name], x, roundings=8)
    assert "0 breaks" in whitecap.fuse(FUSED[name]).explain(device.put(x))


@on("numpy-interpreted")
def test_stand_ins_pass_for_numpys_classes(device):
    def function(x):
        return (
            isinstance(x, np.ndarray),
            np.isscalar(x.sum()),
            isinstance(x.max(), float),
            np.iterable(x.min()),
        )

    device.check(function, numbers(float), kernels=0)


def test_nan_rules(device):
    x = np.array([[1, np.nan, 3], [np.inf, 0, -np.inf]])
    device.check(lambda x: (x.max(1), x.argmin(1), np.maximum(x, 2), np.fmax(x, 2), x.clip(0, 1), x != x), x)


def test_integer_division(device):
    x, y = np.array([-7, 7, -128, 5], "i1"), np.array([2, -2, -1, 0], "i1")
    device.check(lambda x, y: (x // y, x % y, np.fmod(x, y)), x, y, kernels=1)


def _assigned(x, key, value):
    x[key] = value


def _added(x, y):
    x += y


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x + 300,
        lambda x: x**-1,
        lambda x: x ** (x - 1),
        lambda x: _added(x, 0.5),
        lambda x: _added(x[0], x),
        lambda x: np.add(x, 0.5, out=x),
        lambda x: _assigned(x, 0, 300),
        lambda x: _assigned(x, 0, np.nan),
        lambda x: _assigned(x, (0, 0), x[0]),
        lambda x: _assigned(np.broadcast_to(x, (2, 3, 4)), 0, 1),
        lambda x: x + x.T,
        lambda x: x[3],
        lambda x: x[[3]],
        lambda x: x[x.astype(int) + 3],
        lambda x: x[0.5:],
        lambda x: x.reshape(5),
        lambda x: x.transpose(0, 0),
        lambda x: x.sum(2),
        lambda x: x[:0].max(),
        lambda x: x.astype("u1", casting="safe"),
        lambda x: -(x > 0),
        lambda x: bool(x),
        lambda x: len(x.sum()),
        lambda x: hash(x),
        lambda x: x.nothing,
    ],
)
def test_errors_are_numpys(device, function):
    expected = outcome(function, numbers("i1"))
    assert issubclass(expected[0], Exception)
    device.check(lambda x: outcome(function, x), numbers("i1"))


def test_discarding_imaginary_parts_warns(device):
    with pytest.warns(np.exceptions.ComplexWarning):
        whitecap.fuse(lambda z: z.astype(float))(device.put(numbers(complex)))


def test_results_without_axes(device):
    def function(x, zero_dimensional):
        total = same = x.sum()
        total += 1
        first = x[0, 0]
        x[0, 0] = 9
        zero_dimensional += 1
        return (
            total,
            same,
            first,
            zero_dimensional * 2,
            x[1, 1, ...],
            np.where(total > 0, 1, 2),
            (total * 1j).imag,
        )

    device.check(function, numbers(float), np.array(2.0))


@pytest.mark.parametrize("shape", [(0,), (3, 0), (0, 4)])
def test_empty_arrays(device, shape):
    def function(x):
        x += 1
        return np.exp(x) * 2, x.sum(0), x.prod(), x[::-1].T, np.zeros_like(x), x.reshape(0, 7), (x > 0).any()

    device.check(function, np.ones(shape, np.float32))


@on("numpy-interpreted")
@pytest.mark.parametrize(
    "x",
    [
        numbers(np.longdouble),
        numbers(object),
        numbers("m8[s]"),
        numbers(">f8"),
        np.frombuffer(bytearray(97), "f8", offset=1).reshape(3, 4),
        np.ma.masked_equal(numbers(float), 2),
        np.zeros((3, 4), [("a", "u1"), ("b", "f4")])["b"],
    ],
    ids=["long double", "object", "timedelta", "swapped", "unaligned", "masked", "field"],
)
def test_arrays_without_kernels(device, x):
    def function(x, y):
        x += x
        return x * 2, (y + 1) * x, x * (y - 1), x

    expected = function(x.copy(), numbers("i4"))
    result = whitecap.fuse(function)(x, numbers("i4"))
    device.assert_same(result, expected)
    assert result[-1] is x


@on("numpy-interpreted")
def test_a_subclass_keeps_its_operators(device):
    with warnings.catch_warnings(action="ignore", category=PendingDeprecationWarning):
        matrix = np.matrix(numbers(float).T)
        device.check(lambda x: ((x + 1) * matrix, matrix * x), numbers(float))


def test_casts_to_dtypes_without_kernels(device):
    device.check(lambda x: ((x + 1).astype(np.longdouble) * 2, x.astype("U3"), x == "a"), numbers("i2"))


@on("cupy")
def test_an_unaligned_gpu_array_is_updated(device):
    x = device.kind.wrap(np.frombuffer(bytearray(33), "f8", offset=1))
    assert whitecap.fuse(operator.iadd)(x, 2) is x
    assert device.get(x).tolist() == [2] * 4
