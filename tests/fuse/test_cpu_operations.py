"""Every step of the CPU's emitter that works element by element, on awkward values of every dtype."""

import numpy as np
import pytest

from whitecap._fuse import cpu
from whitecap._fuse.program import DTYPES

from .cpu_programs import UFUNCS, Builder, parts, ulps

ALL = sorted(DTYPES, key=lambda dtype: (dtype.kind, dtype.itemsize))
# NumPy's own results are a few units off, and vary with the processor.
ROUNDED = set(
    """exp exp2 expm1 expit log log2 log10 log1p logaddexp power float_power sin cos tan arcsin arccos arctan
    arctan2 hypot sinh cosh tanh arcsinh arccosh arctanh cbrt erf erfc ndtr""".split()  # noqa: SIM905
)
ROUNDED_IF_COMPLEX = {"multiply", "square", "divide", "reciprocal", "absolute", "sqrt"}
# Which of two equal zeros these return varies with NumPy's loop.
EITHER_ZERO = {"maximum", "minimum", "fmax", "fmin", "clip"}


def awkward(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        limits, bits = np.iinfo(dtype), 8 * dtype.itemsize
        numbers = [0, 1, 2, 3, 7, 100, bits - 1, bits, bits + 1, -1, -2, -7, -100, limits.min, limits.min + 1]
        numbers += [limits.max, limits.max - 1, limits.max // 2, limits.max // 2 + 1, limits.max // 3]
        return np.array([number for number in numbers if number >= limits.min], dtype)
    limits = np.finfo(dtype)
    if dtype.kind == "c":
        numbers = np.array([0, -0.0, 1, -1, 0.3, -2.5, 7, np.inf, -np.inf, np.nan], limits.dtype)
        return np.stack(np.meshgrid(numbers, numbers), -1).view(dtype).ravel()
    numbers = [0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 4.75, 255, 1001, limits.max, limits.smallest_normal, np.inf]
    sizes = np.array([*numbers, limits.smallest_subnormal, 1 + limits.eps, 1 / limits.eps + 1], dtype)
    return np.concatenate([sizes, -sizes, np.array([np.nan], dtype)])


def combinations(*dtypes):
    return [grid.ravel() for grid in np.meshgrid(*map(awkward, dtypes))]


def loops_of(dtype):
    for name, ufunc in UFUNCS.items():
        dtypes = (dtype,) * ufunc.nin
        loops = (tuple(map(np.dtype, types[: ufunc.nin])) for types in ufunc.types)
        if dtypes in loops and cpu.supports(name, dtypes):
            yield name, ufunc.nin


def assert_same(found, expected, op, is_rounded=False):
    found, expected = parts(found), parts(expected)
    if found.dtype.kind != "f":
        np.testing.assert_array_equal(found, expected, op)
        return
    assert ulps(found, expected).max() <= (8 if is_rounded else 0), op
    if op not in EITHER_ZERO:
        zeros = (expected == 0) & (found == 0)
        np.testing.assert_array_equal(np.signbit(found[zeros]), np.signbit(expected[zeros]), op)


@pytest.mark.parametrize("dtype", ALL, ids=str)
def test_ufuncs(dtype):
    arrays = combinations(dtype, dtype)
    arrays.append(np.random.default_rng(0).permutation(arrays[0]))
    builder = Builder(arrays[0].shape)
    x, y, z = map(builder.load, arrays)
    stored = [builder.step("where", builder.step("cast", z, dtype=bool), x, y)]
    for name, count in loops_of(dtype):
        arguments = [x, y, z][:count]
        if name == "power" and dtype.kind == "i":
            arguments[1] = builder.step("maximum", y, builder.scalar(0, dtype))
        stored.append(builder.step(name, *arguments))
    if dtype.kind == "c":
        stored += [builder.step(name, x, dtype=arrays[0].real.dtype) for name in ("real", "imag")]
    for step, found, expected in zip(stored, builder.run(stored), builder.expected(stored), strict=True):
        op = builder.steps[step].op
        if op == "exp" and dtype.kind == "c":  # C leaves the signs open where the angle is not finite
            found, expected = (
                np.where(np.isfinite(arrays[0].imag), each, each + 0) for each in (found, expected)
            )
        if op == "logaddexp":  # its two terms can cancel, in NumPy too, so the error is in units of theirs
            found, expected = (np.where(abs(expected) < 1, each + 2, each) for each in (found, expected))
        assert_same(found, expected, op, op in ROUNDED or (dtype.kind == "c" and op in ROUNDED_IF_COMPLEX))


def test_common_ufuncs_are_supported_and_unknown_ones_are_not():
    real, whole = np.dtype("f4"), np.dtype("i8")
    assert {name for name, _ in loops_of(real)} >= ROUNDED - {"float_power"} | EITHER_ZERO | {
        "remainder",
        "rint",
    }
    assert {name for name, _ in loops_of(whole)} >= {"floor_divide", "left_shift", "clip", "power", "sign"}
    assert not cpu.supports("gammaln", (real,))
    assert not cpu.supports("ldexp", (real, whole))
    assert not cpu.supports("add", (np.dtype("m8[s]"),) * 2)


def test_mixed_comparisons():
    dtypes = np.dtype("i8"), np.dtype("u8")
    arrays = combinations(*dtypes)
    builder = Builder(arrays[0].shape)
    pair = list(map(builder.load, arrays))
    names = "equal", "not_equal", "less", "less_equal", "greater", "greater_equal"
    assert all(cpu.supports(name, dtypes) for name in names)
    stored = [builder.step(name, *pair[::order]) for name in names for order in (1, -1)]
    np.testing.assert_array_equal(builder.run(stored), builder.expected(stored))


@pytest.mark.parametrize("source", ALL, ids=str)
def test_casts(source):
    values = awkward(source)
    builder = Builder(values.shape)
    x = builder.load(values)
    targets = [dtype for dtype in ALL if source.kind != "c" or dtype.kind in "bc"]
    stored = [builder.step("cast", x, dtype=dtype) for dtype in targets]
    for found, expected in zip(builder.run(stored), builder.expected(stored), strict=True):
        is_defined = np.ones(values.shape, bool)
        if source.kind == "f" and found.dtype.kind in "iu":
            limits, whole = np.iinfo(found.dtype), np.trunc(values.astype(float))
            is_defined = (whole >= limits.min) & (whole < limits.max + 1)
        assert_same(found[is_defined], expected[is_defined], f"cast to {found.dtype}")


def test_floats_outside_an_integers_range_wrap_around():
    builder = Builder((4,))
    x = builder.load(np.array([-1.5, 300, np.nan, np.inf]))
    small, large = builder.run([builder.step("cast", x, dtype=dtype) for dtype in ("u1", "i8")])
    assert small.tolist() == [255, 44, 0, 0]
    assert large.tolist() == [-1, 300, -(2**63), -(2**63)]


def test_every_float16_and_the_ties_between_them():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    with np.errstate(all="ignore"):
        ties = (halves.astype(float) + np.roll(halves, 1)) / 2
        ties[0x7C00] = 65520
        arrays = [halves, ties, ties.astype("f4"), ties * (1 + 1e-12), ties * (1 - 1e-12)]
    builder = Builder(halves.shape)
    stored = [
        builder.step("cast", builder.load(each), dtype="f4" if each is halves else "f2") for each in arrays
    ]
    for found, expected in zip(builder.run(stored), builder.expected(stored), strict=True):
        assert_same(found, expected, "cast")


def test_scalars_of_every_dtype():
    builder = Builder((3,))
    stored = [builder.scalar(awkward(dtype)[-5 % len(awkward(dtype))], dtype) for dtype in ALL]
    stored += [
        builder.scalar(*pair)
        for pair in ((2**64 - 1, "u8"), (-3, "i1"), (True, "f4"), (2, "c8"), (4.0, "i4"))
    ]
    for found, expected in zip(builder.run(stored), builder.expected(stored), strict=True):
        assert_same(found, expected, "scalar")


def test_any_nonzero_byte_is_true():
    builder = Builder((3,))
    x = builder.load(np.array([0, 2, 255], np.uint8).view(bool))
    assert builder.run([builder.step("cast", x, dtype="i4")])[0].tolist() == [0, 1, 1]


@pytest.mark.parametrize("dtype", ["f4", "f8", "i2", "u4", "i8"])
def test_division_of_random_bits_is_exact(dtype):
    rng = np.random.default_rng(1)
    x, y = rng.integers(256, size=(2, 1 << 16), dtype=np.uint8).view(dtype)
    with np.errstate(all="ignore"):  # near multiples are the hard cases
        x[::2] = y[::2] * rng.integers(1, 1000, len(x) // 2).astype(dtype)
    builder = Builder(x.shape)
    pair = builder.load(x), builder.load(y)
    stored = [builder.step(name, *pair) for name in ("floor_divide", "remainder", "fmod")]
    for found, expected in zip(builder.run(stored), builder.expected(stored), strict=True):
        assert_same(found, expected, "division")
