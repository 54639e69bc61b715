"""Every operation of fused CUDA kernels, in every dtype, on special values and ordinary ones."""

import itertools

import numpy as np
import pytest
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal

from tests import kinds
from tests.cuda.compiling import assert_compiles
from tests.fuse.cuda_programs import Builder, run
from whitecap._fuse import cuda
from whitecap._fuse.cuda.form import form_of
from whitecap._fuse.cuda.steps import instance_of
from whitecap._fuse.program import DTYPES, REDUCTIONS, Loop

on_gpus = kinds.on(*kinds.GPUS)
ALL_DTYPES = sorted(DTYPES, key=lambda dtype: dtype.num)
each_dtype = pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
UFUNCS = {
    ufunc.__name__: ufunc
    for ufunc in [*vars(np).values(), np._core.umath.clip]
    if isinstance(ufunc, np.ufunc) and ufunc.nout == 1 and not ufunc.signature and ufunc is not np.isnat
} | {name: getattr(scipy.special, name) for name in ("erf", "erfc", "ndtr", "expit")}

# IEEE 754 fixes the results of the other real functions, and these may differ in the last places.
INEXACT = """exp exp2 expm1 log log2 log10 log1p logaddexp logaddexp2 power float_power
sin cos tan sinh cosh tanh arcsin arccos arctan arctan2 arcsinh arccosh arctanh
cbrt hypot erf erfc ndtr expit""".split()  # noqa: SIM905
INEXACT_IF_COMPLEX = [*INEXACT, "multiply", "square", "divide", "reciprocal", "sqrt", "absolute", "sign"]
ULPS = 6
# Which of two zeros NumPy picks depends on the processor.
EITHER_ZERO = ["maximum", "minimum", "fmax", "fmin", "clip"]


def special_values(dtype):
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        small = np.array([0, 1, 2, 3, 6, 7, 100, -1, -2, -7, info.bits - 1, info.bits, 65]).astype(dtype)
        return np.append(small, np.array([info.min, info.min + 1, info.max, info.max - 1], dtype))
    info = np.finfo(dtype)
    if dtype.kind == "c":
        parts = np.array([0, 0.5, 1, 2, np.inf], info.dtype)
        parts = np.concatenate([parts, -parts, np.array([np.nan], info.dtype)])
        return np.array(list(itertools.product(parts, parts))).view(dtype).ravel()
    sizes = np.array([0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 9, 100, np.inf, info.max, info.tiny], dtype)
    sizes = np.append(sizes, info.smallest_subnormal)
    return np.concatenate([sizes, -sizes, np.array([np.nan], dtype)])


def ordinary_values(dtype, rng, count=500):
    if dtype.kind in "fc":
        real, imaginary = rng.normal(size=(2, count))
        return (real + 1j * imaginary if dtype.kind == "c" else 3 * real).astype(dtype)
    return rng.integers(0, 2 if dtype.kind == "b" else 256, count * dtype.itemsize, np.uint8).view(dtype)


def operands(*dtypes):
    """Every pair of special values, beside a random third, and then ordinary values."""
    rng = np.random.default_rng(0)
    pairs = [grid.ravel() for grid in np.meshgrid(*map(special_values, dtypes[:2]))]
    special = [*pairs, *(rng.choice(special_values(dtype), pairs[0].size) for dtype in dtypes[2:])]
    return [np.append(x, ordinary_values(x.dtype, rng)) for x in special]


def result_of(op, dtypes):
    """The dtype from the ufunc's loop for just these arguments, if there is one and the kernels have it."""
    for types in UFUNCS[op].types:
        arguments, result = types.split("->")
        if tuple(map(np.dtype, arguments)) == dtypes and cuda.supports(op, dtypes):
            return np.dtype(result)
    return None


def every_ufunc(*dtypes):
    step, stored = Builder(), []
    loads = [step("load", dtype=dtype) for dtype in dtypes]
    for op, ufunc in UFUNCS.items():
        args = loads[: ufunc.nin]
        if len(args) == ufunc.nin and (result := result_of(op, dtypes[: ufunc.nin])) is not None:
            if op == "power" and result.kind == "i":  # NumPy refuses negative exponents
                args[1] = step("maximum", args[1], step("invert", args[1]))
            stored.append(step(op, *args, dtype=result))
    if len(set(dtypes)) == 1:
        stored.append(step("where", step("cast", loads[2], dtype="?"), *loads[:2]))
    if dtypes[0].kind == "c":
        stored += [step(op, loads[0], dtype=np.finfo(dtypes[0]).dtype) for op in ("real", "imag")]
    return step.storing(*stored)


def parts_of(x):
    return np.stack([x.real, x.imag]) if x.dtype.kind == "c" else x[None]


def mismatches(op, inputs, result, expected):
    if expected.dtype.kind not in "fc":
        return result != expected
    ours, theirs = parts_of(result), parts_of(expected)
    same = ours == theirs
    is_complex = inputs[0].dtype.kind == "c"
    if op in (INEXACT_IF_COMPLEX if is_complex else INEXACT):
        info = np.finfo(expected.dtype)
        size = np.where(np.isfinite(theirs), abs(theirs), 0).max(axis=0).astype(np.float64)
        if op.startswith("logaddexp") or (is_complex and op in ("log1p", "expm1")):  # their terms cancel
            size = np.maximum(size, 1)
        if is_complex and op in ("power", "float_power"):  # the exponent magnifies the logarithm's rounding
            size *= np.fmax(1, np.nan_to_num(abs(inputs[1] * np.log(inputs[0])), posinf=1))
        if op in ("erfc", "ndtr") and expected.dtype == np.float64:  # SciPy rounds x² before it takes exp
            size *= np.clip(inputs[0] ** 2 / 8, 1, 200)
        ulps = 1 if expected.dtype == np.float16 else ULPS
        same |= abs(ours - theirs) <= ulps * (float(info.eps) * size + float(info.smallest_subnormal))
    # C leaves many signs open once a part is not finite.
    signed = np.isfinite(inputs[0]) & np.isfinite(inputs[1]) if is_complex else True
    changed_in_numpy_2_5 = op == "nextafter" and expected.dtype == np.float16
    if op not in EITHER_ZERO and not changed_in_numpy_2_5:
        same &= (np.signbit(ours) == np.signbit(theirs)) | (theirs != 0) | np.logical_not(signed)
    return ~(same | (np.isnan(ours) & np.isnan(theirs))).all(axis=0)


def assert_as_numpy(kind, program, inputs, scalars=()):
    faults = []
    for position, (result, expected) in zip(program.stored, run(kind, program, inputs, scalars), strict=True):
        op = program.steps[position].op
        with np.errstate(all="ignore"):
            wrong = np.flatnonzero(mismatches(op, inputs, result, expected))
        faults += [
            f"{op}({', '.join(str(x[k]) for x in inputs)}) is {expected[k]!r}, not {result[k]}"
            for k in wrong[:4]
        ]
    assert not faults, "\n".join(faults)


def test_only_special_functions_of_complex_numbers_are_left_out():
    left_out = {
        (op, np.dtype(types[0]).kind)
        for op, ufunc in UFUNCS.items()
        for types in ufunc.types
        if DTYPES.issuperset(dtypes := tuple(map(np.dtype, types[: ufunc.nin])))
        and not cuda.supports(op, dtypes)
    }
    assert left_out == {("erf", "c"), ("erfc", "c"), ("ndtr", "c")}
    assert not cuda.supports("gammaln", (np.dtype("f8"),))
    assert not cuda.supports("add", (np.dtype("m8[s]"),) * 2)


@on_gpus
@each_dtype
def test_ufuncs(kind, dtype):
    assert_as_numpy(kind, every_ufunc(dtype, dtype, dtype), operands(dtype, dtype, dtype))


@on_gpus
@pytest.mark.parametrize("pair", ["i8 u8", "u8 i8", "f2 i4", "f4 i8", "f8 i4"])
def test_ufuncs_of_two_dtypes(kind, pair):
    dtypes, step = tuple(map(np.dtype, pair.split())), Builder()
    loads = [step("load", dtype=dtype) for dtype in dtypes]
    results = {op: result_of(op, dtypes) for op in UFUNCS}
    stored = [step(op, *loads, dtype=result) for op, result in results.items() if result is not None]
    assert stored
    assert_as_numpy(kind, step.storing(*stored), operands(*dtypes))


@on_gpus
@pytest.mark.parametrize("dtype", [np.dtype("c8"), np.dtype("c16")], ids=str)
def test_complex_functions_near_the_ends_of_the_range(kind, dtype):
    info, step = np.finfo(dtype), Builder()
    sizes = np.array([0, info.smallest_subnormal, info.tiny, 1e-9, 1, 1e12, np.log(info.max) + 0.2, info.max])
    parts = np.append(sizes, -sizes).astype(info.dtype)
    x = np.array(list(itertools.product(parts, parts))).view(dtype).ravel()
    ops = ["sqrt", "log", "exp", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctanh"]
    load = step("load", dtype=dtype)
    step("load", dtype=dtype)
    assert_as_numpy(kind, step.storing(*(step(op, load) for op in ops)), [x, x])


@on_gpus
@pytest.mark.parametrize("dtype", ["i4", "f2", "f4", "f8", "c8"])
def test_power_by_a_scalar(kind, dtype):
    step, dtype = Builder(), np.dtype(dtype)
    program = step.storing(step("power", step("load", dtype=dtype), step("scalar", dtype=dtype)))
    x = operands(dtype)[0]
    for exponent in [*range(10), *([] if dtype.kind == "i" else [-1, -2, -3, -8, 0.5, 2.5])]:
        ((result, expected),) = run(kind, program, [x], [exponent])
        with np.errstate(all="ignore"):
            wrong = mismatches("power", [x, np.full_like(x, exponent)], result, expected)
        assert not wrong.any(), (exponent, x[wrong])
        if exponent == 2 and dtype.kind != "c":
            assert_array_equal(result, expected)


@on_gpus
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_each_step_is_rounded(kind, dtype):
    step = Builder()
    x, y, z = (step("load", dtype=dtype) for _ in "xyz")
    product = step("multiply", x, y)
    program = step.storing(step("add", product, z), step("subtract", step("square", z), product))
    assert_as_numpy(kind, program, operands(*[np.dtype(dtype)] * 3))


def every_cast():
    step = Builder()
    return step.storing(
        *(
            step("cast", load, dtype=to)
            for load in [step("load", dtype=dtype) for dtype in ALL_DTYPES]
            for to in ALL_DTYPES
            if step.steps[load].dtype.kind != "c" or to.kind in "bc"
        )
    )


@on_gpus
def test_casts(kind):
    rng, program, inputs = np.random.default_rng(0), every_cast(), []
    # The last is float16's tie but for a bit that float32 would drop.
    wrapping = np.array(
        [127.9, 128, 255.5, 256, 300.7, 40000, 65519, 65520, 70000, 3e9, 1e19, 1 + 2**-11 + 2**-40]
    )
    for dtype in ALL_DTYPES:
        with np.errstate(over="ignore"):
            more = np.append(wrapping, -wrapping).astype(dtype) if dtype.kind == "f" else np.empty(0, dtype)
        inputs.append(np.concatenate([special_values(dtype), more, ordinary_values(dtype, rng)])[:400])
    for position, (result, expected) in zip(program.stored, run(kind, program, inputs), strict=True):
        x, defined = inputs[program.steps[position].args[0]], ...
        if x.dtype.kind == "f" and result.dtype.kind in "iu":  # beyond this, processors differ
            highest = max(2**31, np.iinfo(result.dtype).max)
            defined = (x.astype("f8") > -(2**31)) & (x.astype("f8") < highest)
        assert_array_equal(result[defined], expected[defined], f"{x.dtype} to {result.dtype}")


@on_gpus
def test_scalars(kind):
    step = Builder()
    step("load", dtype="?")
    program = step.storing(*(step("scalar", dtype=dtype) for dtype in ALL_DTYPES))
    for index, convert in itertools.product(range(-4, 2), (np.generic.item, lambda value: value)):
        scalars = [convert(np.resize(special_values(dtype), 17)[index]) for dtype in ALL_DTYPES]
        for result, expected in run(kind, program, [np.zeros(3, bool)], scalars):
            assert_array_equal(result, expected)


def every_reduction(dtype):
    step = Builder()
    x = step("load", dtype=dtype)
    return step.storing(*(step(op, x, dtype="i8" if "arg" in op else dtype) for op in sorted(REDUCTIONS)))


@on_gpus
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8", "c8", "c16"])
def test_reductions(kind, dtype):
    dtype, rng = np.dtype(dtype), np.random.default_rng(0)
    program, special = every_reduction(dtype), special_values(dtype)
    plain = np.array([1, -1, 1j, -1j] if dtype.kind == "c" else [1, -1]).astype(dtype)
    if dtype.kind in "fc":  # sums and products of the rest are exact in any order
        special = special[np.isin(abs(special.real), [0, 1, 2, np.inf]) | np.isnan(special)]
    for length in (1, 5, 70, 1500):
        x = rng.choice(plain, (40, length))
        x[np.arange(30).repeat(2), rng.integers(length, size=60)] = rng.choice(special, 60)
        for position, (result, expected) in zip(
            program.stored, run(kind, program, [x], reduced=1), strict=True
        ):
            op = program.steps[position].op
            if dtype.kind == "c" and op == "prod":  # which parts are NaN depends on the order
                result, expected = (
                    np.where(np.isfinite(value), value, np.nan) for value in (result, expected)
                )
            assert_array_equal(result, expected, op)


@on_gpus
@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f4", "c8"])
def test_rows_that_hold_only_the_extreme_value(kind, dtype):
    dtype = np.dtype(dtype)
    special = special_values(dtype)
    ends = np.sort(special[~np.isnan(special)])[[0, -1]]
    program = every_reduction(dtype)
    for position, pair in zip(
        program.stored, run(kind, program, [ends[:, None].repeat(99, 1)], reduced=1), strict=True
    ):
        if program.steps[position].op not in ("sum", "prod"):
            assert_array_equal(*pair)


@on_gpus
def test_halves_are_summed_in_single_precision(kind):
    x = np.full((2, 5000), 0.1, "f2")
    result, _ = run(kind, every_reduction(x.dtype), [x], reduced=1)[sorted(REDUCTIONS).index("sum")]
    assert_allclose(result, 500, rtol=1e-3)


def test_kernels_compile():
    programs = [every_ufunc(*[np.dtype(dtype)] * 3) for dtype in ("i1", "f2", "c8")]
    programs += [every_reduction(np.dtype(dtype)) for dtype in ("?", "c16")]
    instances = [instance_of(program, form_of(program, Loop((), ()))) for program in programs]
    assert_compiles(instances, "fused_elements.cuh", "fused_rows.cuh")
