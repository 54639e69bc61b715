"""The loops of fused CUDA kernels: layouts, the edges of tiles, and the ways to share out rows."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import kinds
from tests.fuse.cuda_programs import Builder, launch, loop_over, run
from whitecap._backends.cuda import runtime
from whitecap._fuse import cuda
from whitecap._fuse.cuda import tuning
from whitecap._fuse.program import Loop

on_gpus = kinds.on(*kinds.GPUS)


def whole_numbers(shape, dtype, seed=0):
    """Their sums are exact in any order, and they have many ties."""
    return np.random.default_rng(seed).integers(-9, 10, shape).astype(dtype)


def laid_out(rng, shape, dtype):
    """An array that broadcasts to the shape, in any order of axes, with gaps, flips and an offset."""
    shape = [1 if rng.random() < 0.15 else length for length in shape]
    order = rng.permutation(len(shape)) if rng.random() < 0.4 else np.arange(len(shape))
    steps = rng.choice([1, 1, 1, 1, -1, 2], len(shape))
    margins = rng.choice([0, 0, 1, 4], len(shape))
    stored = whole_numbers([shape[k] * abs(steps[k]) + margins[k] for k in order], dtype, rng.integers(99))
    x = stored.transpose(np.argsort(order))
    return x[tuple(slice(margin, None) for margin in margins)][(*(slice(None, None, s) for s in steps), ...)]


def random_shape(rng, size):
    rank = rng.integers(1, 6)
    return tuple(int(size**share + rng.random()) for share in rng.dirichlet(np.full(rank, 0.7)))


def affine(dtype):
    step = Builder()
    x, y, gain = step("load", dtype=dtype), step("load", dtype=dtype), step("scalar", dtype=dtype)
    return step.storing(step("add", step("multiply", x, gain), y), step("less", x, y, dtype="?"))


def statistics(dtype):
    """Two rounds of reductions, with outputs from each sweep."""
    step = Builder()
    x = step("add", step("load", dtype=dtype), step("load", dtype=dtype))
    below = step("subtract", x, step("max", x))
    total = step("sum", below)
    positions = [step(op, x, dtype="i8") for op in ("argmax", "argmin")]
    return step.storing(x, step("min", x), *positions, step("negative", total), step("add", below, total))


def reducing(op, dtype):
    step = Builder()
    return step.storing(step(op, step("load", dtype=dtype)))


def softmax(dtype):
    step = Builder()
    x = step("load", dtype=dtype)
    weights = step("exp", step("subtract", x, step("max", x)))
    return step.storing(step("divide", weights, step("sum", weights)))


def assert_all_equal(pairs):
    for result, expected in pairs:
        assert_array_equal(result, expected, strict=True)


@pytest.mark.parametrize("dtype", ["u1", "f4", "c16"])
@on_gpus
def test_elements_in_any_layout(kind, dtype):
    rng = np.random.default_rng(1)
    for _ in range(60):
        shape = random_shape(rng, 12000)
        assert_all_equal(run(kind, affine(dtype), [laid_out(rng, shape, dtype) for _ in "xy"], [3]))


@pytest.mark.parametrize("dtype", ["u1", "f4"])
@on_gpus
def test_edges_of_tiles_at_each_alignment(kind, dtype):
    x = whole_numbers(9000, dtype)
    for length in (1, 3, 4, 15, 16, 17, 255, 257, 2047, 2048, 2049, 4096, 4097, 8191):
        for start in (0, 1, 16):
            assert_all_equal(run(kind, affine(dtype), [x[start : start + length], x[32 : 32 + length]], [2]))
    assert_all_equal(run(kind, affine(dtype), [x[5, ...], x[6, ...]], [2]))


@on_gpus
def test_many_axes_that_do_not_merge(kind):
    x = whole_numbers((2, 3) * 4, "f4")
    assert_all_equal(run(kind, affine("f4"), [x, x.T.copy().T], [2]))


@on_gpus
def test_update_in_place_leaves_the_margins(kind):
    step = Builder()
    program = step.storing(step("add", step("load", dtype="f4"), step("load", dtype="f4")))
    x, y = whole_numbers((40, 600), "f4"), whole_numbers((38, 598), "f4", 1)
    updated = runtime.empty(x.shape, x.dtype)
    updated[...] = kind.wrap(x)
    launch(program, y.shape, [updated[1:-1, 1:-1], kind.wrap(y), updated[1:-1, 1:-1]])
    x[1:-1, 1:-1] += y
    assert_array_equal(kind.unwrap(updated), x)


@pytest.mark.parametrize("dtype", ["i1", "f4"])
@on_gpus
def test_rows_in_any_layout(kind, dtype):
    rng = np.random.default_rng(2)
    for _ in range(40):
        shape = random_shape(rng, 6000)
        inputs = [laid_out(rng, shape, dtype) for _ in "xy"]
        assert_all_equal(run(kind, statistics(dtype), inputs, reduced=int(rng.integers(len(shape) + 1))))


@pytest.mark.parametrize(
    ("shape", "order", "reduced"),
    [
        ((1, 120_001), "C", 1),
        ((3, 100_000), "C", 1),
        ((3, 50_001), "F", 1),
        ((25, 5000), "F", 1),
        ((401, 300), "C", 2),
        ((401, 300), "F", 2),
    ],
)
@on_gpus
def test_few_long_rows(kind, shape, order, reduced):
    x = np.asarray(whole_numbers(shape, "f4"), order=order)[..., 1:]
    assert_all_equal(run(kind, statistics("f4"), [x, x[..., ::-1]], reduced=reduced))
    assert_all_equal(run(kind, reducing("sum", "f4"), [x], reduced=reduced))


@pytest.mark.parametrize("length", [1, 3, 10, 33, 768, 1024, 4099, 8192, 100_000])
@on_gpus
def test_softmax(kind, length):
    x = np.random.default_rng(3).normal(size=(2 + 3000 // length, length)).astype("f4")
    ((result, expected),) = run(kind, softmax("f4"), [x], reduced=1)
    assert_allclose(result, expected, rtol=1e-6)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@on_gpus
def test_error_of_a_sum_does_not_grow_with_its_length(kind, dtype, monkeypatch):
    monkeypatch.setattr(tuning, "FILLING_THREADS", 1)  # so that few threads add up a long row
    x = np.broadcast_to(np.array(0.1, dtype), (1 << 22,))
    ((result, _),) = run(kind, reducing("sum", dtype), [x], reduced=1)
    assert_allclose(result, x[0] * x.size, rtol=4 * np.finfo(dtype).eps)


@on_gpus
@pytest.mark.parametrize("dtype", ["i1", "c16"])
def test_partials_of_any_width(kind, dtype):
    x = whole_numbers((2, 210_000 if dtype == "i1" else 30_000), dtype)
    assert_all_equal(run(kind, statistics(dtype), [x, x[::-1]], reduced=1))


@kinds.on("emulated")
def test_offsets_beyond_32_bits(kind):
    x = np.zeros((3, 1 << 29 | 1), "f4")[:, :40]  # pages that nobody touches take no memory
    x[...] = whole_numbers(x.shape, "f4")
    for view in (x, x.T, x[::-1, 0]):
        assert_all_equal(run(kind, affine("f4"), [view, view], [2]))
        assert_all_equal(run(kind, statistics("f4"), [view, view], reduced=1))


@kinds.on("cupy")
def test_more_elements_than_32_bits_count(kind):
    import cupy

    size, step = 2**32 + 5, Builder()
    if cupy.cuda.runtime.memGetInfo()[0] < 2 * size:
        pytest.skip("the GPU has too little free memory")
    x, found = cupy.ones(size, "u1"), cupy.empty(1, "i8")
    x[-2] = 3
    launch(step.storing(step("square", step("load", dtype="u1"))), x.shape, [x, x])
    step = Builder()
    launch(step.storing(step("argmax", step("load", dtype="u1"), dtype="i8")), x.shape, [x, found], reduced=1)
    assert x[-3:].tolist() == [1, 9, 1]
    assert found.item() == size - 2


@pytest.mark.parametrize("limits", [runtime.Limits(132, 227 << 10), runtime.Limits(40, 64 << 10)])
@pytest.mark.parametrize("program", [affine("f4"), statistics("c16"), softmax("f2")])
def test_one_compilation_serves_all_sizes_and_launches_fit(program, limits, monkeypatch):
    launches, scratch, rng = [], [0], np.random.default_rng(4)
    monkeypatch.setattr(runtime, "limits", lambda: limits)
    monkeypatch.setattr(runtime, "launch", lambda plan, job: launches.append(plan))
    monkeypatch.setattr(runtime, "empty", lambda shape, dtype: scratch.extend(shape))
    monkeypatch.setattr(runtime, "address", lambda x: 0)
    counts = {op: sum(step.op == op for step in program.steps) for op in ("load", "scalar")}
    arrays = counts["load"] + len(program.stored)
    for _ in range(300):
        shape = random_shape(rng, 2 ** rng.uniform(0, 35))[:4]
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        order = rng.permutation(len(shape))
        loop = Loop(
            tuple(shape[k] for k in order), (tuple(strides[k] for k in order),) * arrays, min(2, len(shape))
        )
        cuda.prepare(program, loop)(
            [4 * int(rng.integers(99))] * arrays, [rng.integers(9)] * counts["scalar"]
        )
    assert len({plan.instance for plan in launches}) == 1
    assert max(scratch) < 64 << 20
    for plan in launches:
        assert 0 < plan.blocks < 2**31
        assert plan.threads in range(32, 1025, 32)
        assert plan.shared_bytes <= limits.shared_bytes


@on_gpus
def test_broadcast_too_large_for_a_launch_is_refused(kind):
    with pytest.raises(ValueError, match="more elements than one kernel can visit"):
        cuda.prepare(reducing("sum", "f4"), Loop((2**25, 2**25), ((1, 0), (0, 0)), reduced=2))


def test_source_shows_a_sweep_for_each_round_of_reductions():
    x = np.empty((4, 5), "f4")
    source = cuda.source(softmax("f4"), loop_over(x.shape, [x, x], 1))
    assert [source.count(text) for text in ("loop.reduce(", "loop.sweep(", "exp(")] == [2, 1, 2]
