"""The accuracy of the CPU emitter's own functions, over the whole range of each dtype."""

import math

import numpy as np
import pytest
import scipy.special

from .cpu_programs import Builder, ulps

COUNT = 20_000
WIDER = {"f4": np.float64, "f8": np.longdouble}
# In units of the last place.
BOUNDS = {
    **dict.fromkeys(("log", "log2", "log10", "log1p", "exp", "exp2", "power", "hypot"), 1.5),
    **dict.fromkeys(("sin", "cos", "cosh", "sinh", "expm1", "arccos", "arctan", "arctan2"), 2.5),
    **dict.fromkeys(("tanh", "arcsin", "expit"), 3),
    "tan": 4,
}
BINARY = {"power", "hypot", "arctan2"}
pytestmark = pytest.mark.skipif(np.finfo(np.longdouble).nmant <= 52, reason="the oracle needs long double")


def samples(dtype, seed, count=COUNT):
    """Random bits, many scales, the edges of exp's range, and neighbours of 1 and of quarter turns."""
    rng, limits = np.random.default_rng(seed), np.finfo(dtype)
    signs = rng.choice([-1, 1], count)
    groups = [
        rng.integers(256, size=count * limits.dtype.itemsize, dtype=np.uint8).view(dtype),
        signs * 2 ** rng.uniform(-60, 60, count),
        rng.uniform(-1, 1, count),
        rng.normal(0, 4, count),
        rng.uniform(-1.1, 1.1, count) * limits.maxexp,
        signs * (1 + rng.normal(size=count) * 2 ** rng.uniform(-limits.nmant, 0, count)),
        np.rint(2 ** rng.uniform(0, limits.nmant, count)) * (np.pi / 2),
        rng.random(count) * float(limits.smallest_normal),
    ]
    with np.errstate(all="ignore"):
        return np.concatenate([group.astype(dtype) for group in groups]) * np.ones((), dtype)


def errors(dtype, count=COUNT):
    rng, limits = np.random.default_rng(1), np.finfo(dtype)
    x = samples(dtype, 0, count)
    y = rng.permutation(x)
    with np.errstate(all="ignore"):  # half of the powers are spread over the whole range of results
        y[::2] = (rng.uniform(-1.1, 1.1, len(x)) * limits.maxexp / np.log2(abs(x)))[::2]
    builder = Builder(x.shape)
    pair = builder.load(x), builder.load(y)
    stored = [builder.step(name, *pair[: 1 + (name in BINARY)]) for name in BOUNDS]
    wide = x.astype(WIDER[dtype]), y.astype(WIDER[dtype])
    for name, found in zip(BOUNDS, builder.run(stored), strict=True):
        with np.errstate(all="ignore"):
            exact = (getattr(np, name, None) or getattr(scipy.special, name))(*wide[: 1 + (name in BINARY)])
        if name == "expit":  # SciPy's formula gives zero once exp(-x) overflows
            exact[exact < 1 / limits.max] = 0
        yield name, ulps(found, exact).max()


@pytest.mark.parametrize("dtype", WIDER)
def test_elementary_functions(dtype):
    assert {name: error for name, error in errors(dtype) if error > BOUNDS[name]} == {}


def exact_erfc(a):
    """Of long doubles: the C library's value at the nearest double, moved along the slope."""
    nearest = a.astype(float)
    slope = -2 / np.sqrt(np.pi) * np.exp(-a * a)
    return np.array([math.erfc(each) for each in nearest]) + slope * (a - nearest)


def error_function_errors(dtype, count=COUNT):
    x = samples(dtype, 2, count // 4)
    x = np.concatenate([x[np.isfinite(x)], np.linspace(-40, 40, count, dtype=dtype)])
    builder = Builder(x.shape)
    loaded, wide = builder.load(x), x.astype(np.longdouble)
    exact = {
        "erf": np.array([math.erf(each) for each in x.tolist()], np.longdouble),
        "erfc": exact_erfc(wide),
        "ndtr": exact_erfc(-wide / np.sqrt(np.longdouble(2))) / 2,
    }
    found = builder.run([builder.step(name, loaded) for name in exact])
    return {name: ulps(each, exact[name]).max() for name, each in zip(exact, found, strict=True)}


@pytest.mark.parametrize("dtype", WIDER)
def test_error_functions(dtype):
    found = error_function_errors(dtype)
    assert found["erf"] <= 2
    assert max(found["erfc"], found["ndtr"]) <= (4 if dtype == "f4" else 6)  # the library's doubles are 2 off


@pytest.mark.parametrize("dtype", WIDER)
def test_whole_results_are_exact(dtype):
    bases, exponents = np.mgrid[-20:21, 0:6].astype(dtype)
    builder = Builder(bases.shape)
    x, n = builder.load(bases), builder.load(exponents)
    tens, twos = builder.step("power", builder.scalar(10, dtype), n), builder.step("exp2", x)
    stored = [builder.step("power", x, n), builder.step("log10", tens), builder.step("log2", twos)]
    np.testing.assert_array_equal(
        builder.run(stored), [bases.astype(int) ** exponents.astype(int), exponents, bases]
    )


@pytest.mark.parametrize("dtype", WIDER)
@pytest.mark.parametrize("exponent", [-3, -2, -1, 0, 0.5, 1, 2, 2.5, 3, 4, 5])
def test_powers_with_a_scalar_exponent(dtype, exponent):
    x = np.append(samples(dtype, 3, 1000), np.array([0, -0.0, np.inf], dtype))
    builder = Builder(x.shape)
    (found,) = builder.run([builder.step("power", builder.load(x), builder.scalar(exponent, dtype))])
    with np.errstate(all="ignore"):
        assert ulps(found, np.power(x.astype(WIDER[dtype]), exponent)).max() <= 2.5
        np.testing.assert_array_equal(1 / found[-3:], 1 / x[-3:] ** exponent)


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_functions(dtype):
    real = np.finfo(dtype).dtype
    pairs = np.stack(
        [samples(real, 4, 2000), np.random.default_rng(4).permutation(samples(real, 5, 2000))], -1
    )
    # exp overflows a little early where only a subnormal angle would keep its imaginary part finite.
    is_kept = np.isfinite(pairs).all(-1) & ((pairs[:, 0] < 1) | (abs(pairs[:, 1]) >= np.finfo(real).tiny))
    z = pairs[is_kept].view(dtype).ravel()
    builder = Builder(z.shape)
    loaded, names = builder.load(z), ("absolute", "sqrt", "exp")
    for name, found in zip(names, builder.run([builder.step(name, loaded) for name in names]), strict=True):
        with np.errstate(all="ignore"):
            exact = getattr(np, name)(z.astype(np.clongdouble))
        assert max(ulps(found.real, exact.real).max(), ulps(found.imag, exact.imag).max()) <= 4, name
