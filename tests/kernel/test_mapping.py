"""`f(x, y)`: a function of numbers over broadcast arrays, and the arithmetic that every kernel shares."""

import cmath
import math
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.fuse.cpu_programs import ulps
from tests.fuse.test_cpu_functions import BOUNDS, WIDER, samples
from tests.kinds import on
from whitecap import kernel

rng = np.random.default_rng(0)


def call(kind, function, *args, **kwargs):
    wrapped = [kind.wrap(x) if isinstance(x, np.ndarray) else x for x in args]
    result = function(*wrapped, **kwargs)
    results = result if isinstance(result, tuple) else (result,)
    assert all(type(each) is type(wrapped[0]) and each.device == wrapped[0].device for each in results)
    return tuple(map(kind.unwrap, result)) if isinstance(result, tuple) else kind.unwrap(result)


def in_python(function, *arrays):
    """The results of the undecorated function, as a list with an array for each."""
    with np.errstate(all="ignore"):
        return list(map(np.array, zip(*map(function.__wrapped__, *arrays), strict=True)))


@kernel
def axpy(x, y, a=2.0):
    return a * x + y


@pytest.mark.parametrize(
    "layouts",
    [
        lambda x: (x, x),
        lambda x: (x[::-1, ::2], x[:, 1::2]),
        lambda x: (x[:, :1], x[0]),
        lambda x: (x.T, x[0, 0, ...]),
        lambda x: (x[:0], x[0]),
        lambda x: (x.astype(">f4"), x.astype(np.float16)),
    ],
)
def test_any_layout_rounds_as_numpy_does(kind, layouts):
    x, y = layouts(rng.normal(size=(50, 38)).astype(np.float32))
    assert_array_equal(call(kind, axpy, x, y, a=0.3), 0.3 * x + y, strict=True)


def test_host_coefficients_join_the_data(kind):
    x, row = rng.normal(size=(2, 3, 4)).astype(np.float32)
    assert_array_equal(kind.unwrap(axpy(row[0], kind.wrap(x))), 2 * row[0] + x)


def test_numbers_alone_give_a_number():
    result = axpy(np.float32(1.5), np.float32(1))
    assert (type(result), result) == (np.float32, 4)


def test_types_of_results(kind):
    @kernel
    def mixed(byte, single, other, weak, huge):
        total = 0.0
        for i in range(3):
            total += single * i * math.pi
        return (
            *(byte - other, -byte, byte // 0, byte / other, byte > other, min(byte, other), byte ^ huge),
            *(total, max(single, 0), single * np.float64(weak), weak * weak, single * 1j, math.floor(single)),
        )

    byte, single = np.array([1, 200], np.uint8), np.array([-0.7, 2.1], np.float32)
    other, wide = byte[::-1].copy(), byte.astype(np.int64)
    expected = [
        *(wide - other, -wide, 0 * wide, byte / other, byte > other, np.minimum(byte, other)),
        *(byte ^ np.uint64(2**64 - 1), single * math.pi + single * 2 * math.pi, np.maximum(single, 0)),
        *(single * np.float64(0.1), np.full(2, 0.1 * 0.1), single * 1j, np.array([-1, 2])),
    ]
    for found, wanted in zip(call(kind, mixed, byte, single, other, 0.1, 2**64 - 1), expected, strict=True):
        assert_array_equal(found, wanted, strict=True)


@kernel
def of_numpy(x, y):
    return (
        *(np.exp(x), np.log(x), np.sqrt(x), np.arctan2(x, y), np.hypot(x, y), np.tanh(x), np.floor(x)),
        *(np.minimum(x, y), np.fmax(x, y), np.clip(x, -1, 0.5), np.sign(x), np.where(x > y, x, 0.0)),
        *(np.isnan(x), np.isinf(x), np.isfinite(x), np.abs(x), np.round(x), np.deg2rad(x), np.fmod(x, y)),
        *(x / y, x % y, x // y, x**y, x**3, x**-1, max(x, y), min(x, y, 0.25)),
    )


def test_functions_of_numpy_with_special_values(kind):
    values = np.array([-2.5, -0.0, 0.5, 3, np.nan], np.float32)
    x, y = (each.ravel() for each in np.meshgrid(np.append(values, np.float32(np.inf)), values))
    for i, (found, wanted) in enumerate(
        zip(call(kind, of_numpy, x, y), in_python(of_numpy, x, y), strict=True)
    ):
        assert found.dtype == (bool if wanted.dtype == bool else np.float32), i
        assert_allclose(found, wanted, rtol=5e-7, err_msg=f"result {i}")


@pytest.mark.skipif(np.finfo(np.longdouble).nmant <= 52, reason="the oracle needs long double")
@pytest.mark.parametrize("dtype", WIDER)
def test_the_cpus_inlined_functions_over_their_whole_range(dtype):
    @kernel
    def inlined(x, y):
        return (
            *(math.exp(x), math.expm1(x), math.log(x), math.log2(x), math.log10(x), math.log1p(x)),
            *(math.sinh(x), math.cosh(x), math.tanh(x), math.asin(x), math.acos(x), math.atan(x)),
            *(math.atan2(x, y), math.hypot(x, y)),
        )

    names = "exp expm1 log log2 log10 log1p sinh cosh tanh arcsin arccos arctan arctan2 hypot"
    special = np.meshgrid(*[np.array([0, -0.0, 1, -1, np.inf, -np.inf, np.nan], dtype)] * 2)
    x, y = (np.append(rng.permutation(samples(dtype, 0, 500)), each) for each in special)
    results = inlined(x, y)
    for name, found in zip(names.split(), results, strict=True):
        ufunc = getattr(np, name)
        with np.errstate(all="ignore"):
            exact = ufunc(*(each.astype(WIDER[dtype]) for each in (x, y)[: ufunc.nin]))
        assert ulps(found, exact).max() <= BOUNDS[name], name
        assert_array_equal(np.signbit(found[exact == 0]), np.signbit(exact[exact == 0]), name)
    one_at_a_time = [inlined(x[at : at + 1], y[at : at + 1]) for at in range(300)]
    assert_array_equal(np.concatenate(one_at_a_time, axis=1), np.array(results)[:, :300])


def test_functions_of_math_and_complex_numbers(kind):
    @kernel
    def of_python(x, z):
        return (
            *(math.erf(x), math.gamma(x), math.log(x, 3), math.ceil(x), round(x), round(x, 2), int(x)),
            *(divmod(x, 0.3)[1], z / (z + 1), z**2, abs(z), np.exp(1j * x), np.angle(z), cmath.phase(z)),
        )

    x = rng.uniform(0.1, 5, 20)
    z = x[::-1] - 1j * x
    for found, wanted in zip(call(kind, of_python, x, z), in_python(of_python, x, z), strict=True):
        assert_allclose(found, wanted, rtol=1e-14, strict=True)


def test_a_complex_division_by_zero_raises_no_error(kind):
    quotients = call(kind, kernel(lambda z: 1 / z), np.array([2j, 0, 4], np.complex64))
    assert not np.isfinite(quotients[1])
    assert_array_equal(quotients[::2], [-0.5j, 0.25])


def test_floored_division_is_exact(kind):
    x, y = rng.normal(size=(2, 500)) * 10.0 ** rng.integers(-6, 6, (2, 500))
    assert_array_equal(call(kind, kernel(lambda x, y: (x // y, x % y)), x, y), np.divmod(x, y))


def test_loops_branches_and_helpers(kind):
    def halved(n, by=2):
        return n // by

    @kernel
    def step(n):
        return 3 * n + 1 if n % 2 else halved(n)

    @kernel
    def collatz(n):
        steps = 0
        while n != 1:
            n, steps = step(n), steps + 1
        return steps

    assert_array_equal(call(kind, collatz, np.array([1, 6, 27, 97], np.int32)), [0, 8, 111, 118])


@on("emulated")
def test_single_precision_stays_single_and_unfused_on_a_gpu(kind):
    from .emulated_gpu import emulated_gpu

    call(kind, kernel(lambda x: 0.1 * x * x + 3 * x - 0.5), np.ones(2, np.float32))
    arithmetic = set(re.findall(r"\b(?:add|sub|mul|fma)\S*\.f\d+", emulated_gpu().assemblies[-1]))
    assert {"mul.rn.f32", "add.rn.f32"} <= arithmetic <= {"mul.rn.f32", "add.rn.f32", "sub.rn.f32"}


@on("dask", "dask_cupy")
def test_dask_arrays_are_mapped_lazily(kind):
    x, y = rng.normal(size=(2, 6, 7)).astype(np.float32)
    assert_array_equal(kind.unwrap(axpy(kind.wrap(x), y[0].copy())), 2 * x + y[0], strict=True)
    with pytest.raises(TypeError, match="a number is used as an array"):
        kernel(lambda x: x[0])(kind.wrap(x))
    halves = kernel(lambda x: (x / 2, x > 0))(kind.wrap(x))
    assert [each.dtype for each in halves] == [np.float32, bool]
    assert_array_equal(kind.unwrap(halves[1]), x > 0)


def test_jax_arrays_come_back_as_such():
    jax = pytest.importorskip("jax")
    with jax.default_device(jax.devices("cpu")[0]):
        result = axpy(jax.numpy.arange(3.0), np.ones(3, np.float32))
    assert isinstance(result, jax.Array)
    assert_array_equal(result, [1, 3, 5])


def test_rounding_to_tens_and_more(kind):
    x = np.array([123456, -987654, 49999, 7 * 10**14 + 1])
    for digits in (-1, -5, -11):
        assert_array_equal(call(kind, _rounded, x, digits), np.round(x, digits), strict=True)


@kernel
def _rounded(x, digits):
    return round(x, digits)
