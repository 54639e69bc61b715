"""The loops of fused CUDA kernels: layouts, the edges of tiles, and the ways to share out rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests import kinds
from tests.fuse.cuda_programs import Builder, launch, run
from whitecap._backends.cuda import runtime

pytestmark = kinds.on(*kinds.GPUS)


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
def test_elements_in_any_layout(kind, dtype):
    rng = np.random.default_rng(1)
    for _ in range(60):
        shape = random_shape(rng, 12000)
        assert_all_equal(run(kind, affine(dtype), [laid_out(rng, shape, dtype) for _ in "xy"], [3]))


@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_edges_of_tiles_at_each_alignment(kind, dtype):
    x = whole_numbers(9000, dtype)
    for length in (1, 3, 4, 15, 16, 17, 255, 257, 2047, 2048, 2049, 4096, 4097, 8191):
        for start in (0, 1, 16):
            assert_all_equal(run(kind, affine(dtype), [x[start : start + length], x[32 : 32 + length]], [2]))
    assert_all_equal(run(kind, affine(dtype), [x[5, ...], x[6, ...]], [2]))


def test_many_axes_that_do_not_merge(kind):
    x = whole_numbers((2, 3) * 4, "f4")
    assert_all_equal(run(kind, affine("f4"), [x, x.T.copy().T], [2]))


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
def test_few_long_rows(kind, shape, order, reduced):
    x = np.asarray(whole_numbers(shape, "f4"), order=order)[..., 1:]
    assert_all_equal(run(kind, statistics("f4"), [x, x[..., ::-1]], reduced=reduced))
    assert_all_equal(run(kind, reducing("sum", "f4"), [x], reduced=reduced))


@pytest.mark.parametrize("length", [1, 3, 10, 33, 768, 1024, 4099, 8192, 100_000])
def test_softmax(kind, length):
    x = np.random.default_rng(3).normal(size=(2 + 3000 // length, length)).astype("f4")
    ((result, expected),) = run(kind, softmax("f4"), [x], reduced=1)
    assert_allclose(result, expected, rtol=1e-6)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_error_of_a_sum_does_not_grow_with_its_length(kind, dtype, monkeypatch):
    monkeypatch.setattr(runtime, "limits", lambda: runtime.Limits(processors=0, shared_bytes=0))
    x = np.broadcast_to(np.array(0.1, dtype), (1 << 22,))
    ((result, _),) = run(kind, reducing("sum", dtype), [x], reduced=1)
    assert_allclose(result, x[0] * x.size, rtol=4 * np.finfo(dtype).eps)
