"""The CPU emitter's loops: tails, layouts, reductions, pieces and threads."""

import ctypes
import math
import mmap
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from whitecap._backends.cpu import pool
from whitecap._fuse import cpu
from whitecap._fuse.cpu import jit, tuning
from whitecap._fuse.program import DTYPES, REDUCTIONS, Loop

from .cpu_programs import Builder, parts, ulps

ALL = sorted(DTYPES, key=lambda dtype: (dtype.kind, dtype.itemsize))


@pytest.fixture
def small_items(monkeypatch):
    """Small loops then take the paths of large ones: several tiles, pieces and threads."""
    sizes = {"LEAST_SHAPED": 64, "TILE": 64, "TILE_BYTES": 512, "LEAST_PIECE": 32, "LEAST_PIECE_LENGTH": 32}
    for name, size in sizes.items():
        monkeypatch.setattr(tuning, name, size)
    monkeypatch.setattr(pool, "threads_for", lambda cost: 2)
    cpu._compiled.cache_clear()  # the stack of a kernel holds one tile
    yield
    cpu._compiled.cache_clear()


def small_numbers(rng, shape, dtype):
    """Whole numbers, whose sums are exact in any order, with many ties."""
    dtype = np.dtype(dtype)
    real, imag = rng.integers(0 if dtype.kind in "bu" else -3, 2 if dtype.kind == "b" else 4, (2, *shape))
    return np.asarray(real + 1j * imag if dtype.kind == "c" else real, dtype)


def arrangement(rng):
    def arrange(shape):
        order = rng.permutation(len(shape)) if rng.random() < 0.4 else np.arange(len(shape))
        steps = rng.choice([1, 1, 1, 1, -1, 2], len(shape))
        larger = [length * abs(step) + rng.integers(2) for length, step in zip(shape, steps, strict=True)]

        def take(array):
            stepped = array.transpose(np.argsort(order))[*(slice(None, None, step) for step in steps), ...]
            return stepped[*map(slice, shape), ...]

        return [larger[axis] for axis in order], take

    return arrange


def oddly_laid(rng, shape, dtype):
    larger, take = arrangement(rng)([length if rng.random() < 0.85 else 1 for length in shape])
    return take(small_numbers(rng, larger, dtype))


def assert_as_numpy(builder, stored, arrange=None):
    for step, found, expected in zip(
        stored, builder.run(stored, arrange), builder.expected(stored), strict=True
    ):
        np.testing.assert_array_equal(
            parts(found), parts(expected), str((builder.steps[step], builder.shape))
        )


def random_program(rng, builder):
    """Exact steps on mixed dtypes. Returns the positions of some."""

    def pick(dtype=None):
        step = int(rng.integers(max(len(builder.steps) - 5, 0), len(builder.steps)))
        source = builder.steps[step].dtype
        if dtype is None or dtype == source:
            return step
        if source.kind == "c":
            step = builder.step("imag", step, dtype=np.empty(0, source).real.dtype)
        if source.kind in "fc":  # stays within every dtype's range
            real = builder.steps[step].dtype
            step = builder.step("fmin", builder.step("absolute", step), builder.scalar(100, real))
        return builder.step("cast", step, dtype=dtype)

    builder.scalar(2, "i2")
    for _ in range(rng.integers(1, 4)):
        builder.load(oddly_laid(rng, builder.shape, ALL[rng.integers(len(ALL))]))
    made = []
    for _ in range(rng.integers(2, 7)):
        x = pick(ALL[rng.integers(len(ALL))] if rng.random() < 0.4 else None)
        dtype, choice = builder.steps[x].dtype, rng.random()
        if builder.reduced and choice < 0.4:
            ops = ["max", "min", "argmax", "argmin"] + ["sum"] * 3 * (dtype != np.float16)
            made.append(builder.step(str(rng.choice(ops)), x))
        elif choice < 0.5:
            made.append(builder.step("where", pick(np.dtype(bool)), x, pick(dtype)))
        else:
            made.append(builder.step(str(rng.choice(["add", "multiply", "maximum", "less"])), x, pick(dtype)))
    return made[-3:]


@pytest.mark.parametrize("seed", [*range(45), 615])  # the last has an unused step that needs a reduction
def test_random_programs_and_layouts(seed, small_items):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, 2, 3, 5, 9], rng.integers(5)).tolist()
    if shape:
        shape[rng.integers(len(shape))] = int(rng.choice([17, 64, 70, 203]))
    builder = Builder(tuple(shape), int(rng.integers(len(shape) + 1)))
    assert_as_numpy(builder, random_program(rng, builder), arrangement(rng))


@pytest.mark.parametrize("seed", range(8))
def test_random_passes_over_rows(seed, small_items):
    """Division is costly, so its results wait in outputs from one pass to another."""
    rng = np.random.default_rng(seed)
    builder = Builder((int(rng.choice([3, 70])), 45), 1)
    order = "CF"[seed % 2]
    made = [builder.load(np.asarray(rng.integers(-99, 99, builder.shape), "i4", order)) for _ in range(2)]
    for _ in range(4):
        x, y = (int(step) for step in rng.choice(made[-3:], 2))
        quotient = builder.step("floor_divide", builder.step("add", x, made[0]), y)
        total = builder.step(str(rng.choice(["sum", "max"])), quotient)
        made += quotient, total, builder.step("subtract", quotient, total)
    stored = [made[-1], *rng.choice(made, 3).tolist()]
    assert_as_numpy(builder, stored, (lambda shape: (shape[::-1], np.transpose)) if order == "F" else None)


@pytest.mark.skipif(not sys.platform.startswith("linux"), reason="protects pages through the C library")
@pytest.mark.parametrize("step", [1, 2])
def test_tails_stop_at_a_page_that_cannot_be_read(step):
    def guarded(dtype):
        pages = np.frombuffer(mmap.mmap(-1, 2 * mmap.PAGESIZE), np.uint8)
        guard = ctypes.c_void_p(pages.ctypes.data + mmap.PAGESIZE)
        assert ctypes.CDLL(None).mprotect(guard, ctypes.c_size_t(mmap.PAGESIZE), 0) == 0
        array = pages[: mmap.PAGESIZE].view(dtype)[step - 1 :: step]
        array[:] = small_numbers(np.random.default_rng(0), array.shape, dtype)
        return array

    arrays = [guarded(dtype) for dtype in ("?", "i1", "f2", "f4", "i8", "c8")]
    for length in range(1, 35):
        builder = Builder((length,))
        loads = [builder.load(array[-length:]) for array in arrays]
        assert_as_numpy(builder, [builder.step("multiply", x, x) for x in loads])


@pytest.mark.parametrize("dtype", ALL, ids=str)
@pytest.mark.parametrize("order", "CF")
def test_reductions(dtype, order, small_items):
    rng = np.random.default_rng(2)
    for shape in (70, 75), (33, 330):
        x = small_numbers(rng, shape, dtype)
        x[0], x[1, :-1] = x.min(), x.max()
        if dtype.kind in "fc":
            x[2], x[3], x[4, [40, 9, 70]], x[5, -1], x[6, 50] = -np.inf, np.inf, np.nan, np.nan, np.inf
        elif dtype.kind in "iu":
            x[2], x[3] = np.iinfo(dtype).min, np.iinfo(dtype).max
        builder = Builder(shape, 1)
        loaded = builder.load(np.asarray(x, order=order))
        ops = sorted(REDUCTIONS - ({"prod"} if dtype.kind in "fc" else set()))
        assert_as_numpy(builder, [builder.step(op, loaded) for op in ops])


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c16"])
@pytest.mark.parametrize("order", "CF")
def test_products_overflow_only_where_numpys_do(dtype, order):
    large = 2.0 ** (np.finfo(dtype).maxexp - 3)
    x = np.tile([large, 1 / large], (20, 41)) * np.random.default_rng(3).choice([1, -1], (20, 82))
    x = x * 1j if dtype == "c16" else x
    builder = Builder(x.shape, 1)
    assert_as_numpy(builder, [builder.step("prod", builder.load(np.asarray(x, dtype, order)))])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("shape", "order"), [((1, 600_001), "C"), ((3, 100_000), "F"), ((40, 9000), "F")])
def test_sums_are_accurate_whatever_the_threads(dtype, shape, order, monkeypatch):
    x = np.asarray(np.random.default_rng(4).random(shape), dtype, order)
    builder = Builder(shape, 1)
    stored = [builder.step("sum", builder.load(x))]
    found = []
    for threads in 1, 2, 5:
        monkeypatch.setattr(pool, "threads_for", lambda cost, threads=threads: threads)
        found += builder.run(stored)
    assert all((each == found[0]).all() for each in found)
    assert ulps(found[0].ravel(), np.array([math.fsum(row.tolist()) for row in x])).max() <= 1


def softmax(x):
    builder = Builder(x.shape, 1)
    loaded = builder.load(x)
    powers = builder.step("exp", builder.step("subtract", loaded, builder.step("max", loaded)))
    return builder, [builder.step("divide", powers, builder.step("sum", powers))]


@pytest.mark.parametrize(
    ("shape", "order"), [((50, 131), "C"), ((300, 3), "C"), ((131, 50), "F"), ((1, 999), "C")]
)
def test_softmax(shape, order, small_items):
    builder, stored = softmax(np.asarray(np.random.default_rng(5).normal(size=shape), "f4", order))
    arrange = (lambda shape: (shape[::-1], np.transpose)) if order == "F" else None
    np.testing.assert_allclose(builder.run(stored, arrange), builder.expected(stored), rtol=1e-6)


def test_softmax_takes_each_exponential_once():
    x = np.zeros((9, 99), "f4")
    alone = Builder(x.shape)
    programs = softmax(x), (alone, [alone.step("exp", alone.load(x))])
    sources = [cpu.source(builder.program(stored), builder.loop([x])) for builder, stored in programs]
    assert sources[0].count("@llvm.fma.") == sources[1].count("@llvm.fma.") > 0


def test_only_rows_that_threads_can_share_are_revisited():
    def revisits(x):
        return cpu.revisits_rows(Loop(x.shape, (x.strides,), 1))

    assert revisits(np.empty((1, 1000), bool))
    assert revisits(np.empty((64, 100_000), bool))
    assert not revisits(np.empty((2, 1_000_000), bool))
    assert not revisits(np.empty((100_000, 64), bool).T)


def test_an_output_may_be_an_input():
    x = np.arange(1003.0)
    builder = Builder(x.shape)
    builder.run_into([builder.step("add", builder.load(x), builder.scalar(1, "f8"))], [x])
    np.testing.assert_array_equal(x, np.arange(1.0, 1004))


def test_positions_beyond_32_bits():
    x = np.broadcast_to(np.arange(2, dtype="u1")[:, None], (2, 2**31 + 5))
    builder = Builder(x.shape, 2)
    assert builder.run([builder.step("argmax", builder.load(x))])[0].item() == 2**31 + 5


def test_sizes_and_scalars_share_a_compilation(monkeypatch):
    texts, compiled = [], jit.compiled
    monkeypatch.setattr(jit, "compiled", lambda text: texts.append(text) or compiled(text))
    cpu._compiled.cache_clear()
    for shape in (1, 1), (1, 7), (3, 4), (50, 70), (700, 300), (1, 300_000):
        builder = Builder(shape, 1)
        x = builder.load(np.ones(shape, "i8"))
        assert_as_numpy(
            builder, [builder.step("sum", builder.step("add", x, builder.scalar(shape[0], "i8")))]
        )
    assert len(texts) == 1


def check_chain(length):
    builder = Builder((40,))
    step = builder.load(np.arange(40))
    for _ in range(length):
        step = builder.step("add", step, step)
    assert_as_numpy(builder, [step])


def test_threads_compile_at_once(monkeypatch, tmp_path):
    monkeypatch.setenv("WHITECAP_CACHE_DIR", str(tmp_path))
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(check_chain, [1, 2, 3, 4] * 2))
    cpu._compiled.cache_clear()
    monkeypatch.setattr(jit, "_machine_code", None)  # the disk has it
    check_chain(3)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_compiles_though_its_parent_was_compiling(monkeypatch, tmp_path):
    monkeypatch.setenv("WHITECAP_CACHE_DIR", str(tmp_path))
    has_begun, machine_code = threading.Event(), jit._machine_code
    monkeypatch.setattr(jit, "_machine_code", lambda *args: has_begun.set() or machine_code(*args))
    with ThreadPoolExecutor(1) as threads:
        compiling = threads.submit(check_chain, 5)
        has_begun.wait(60)
        if (child := os.fork()) == 0:
            try:
                signal.alarm(60)
                check_chain(6)
                os._exit(0)
            finally:
                os._exit(1)
        compiling.result()
    assert os.waitpid(child, 0)[1] == 0
