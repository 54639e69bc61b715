"""Every kind of array goes in, and the same kind comes out."""

import pickle

import numpy as np
import pytest

import whitecap
from tests import kinds


def grid():
    return np.random.default_rng(4).integers(1, 9, (6, 7)).astype(np.float32)


@whitecap.fuse
def affine(x):
    return x * 2 + 1


@whitecap.fuse
def increment(x):
    x += 1
    return x


def test_kinds(kind):
    np.testing.assert_array_equal(kind.call(affine, grid()), grid() * 2 + 1)


@kinds.on("cupy", "torch", "torch_cuda", "dask", "dask_cupy")
def test_writes_reach_the_callers_array(kind):
    x = kind.wrap(grid())
    assert increment(x) is x
    np.testing.assert_array_equal(kind.unwrap(x), grid() + 1)


@kinds.on("cupy", "torch", "torch_cuda", "dask", "dask_cupy")
def test_reductions_and_views_keep_the_kind(kind):
    np.testing.assert_array_equal(kind.call(whitecap.fuse(lambda x: x.max()), grid()), grid().max())
    np.testing.assert_array_equal(kind.call(whitecap.fuse(lambda x: x[::-1].T), grid()), grid()[::-1].T)


def test_a_gradient_is_never_dropped():
    torch = pytest.importorskip("torch")
    x = torch.ones(3, requires_grad=True)
    with pytest.raises(NotImplementedError, match="no gradient flows through a fused function"):
        affine(x)
    with torch.no_grad():
        assert affine(x).tolist() == [3] * 3


def test_autograd_notices_a_write():
    torch = pytest.importorskip("torch")
    x, weights = torch.ones(3), torch.ones(3, requires_grad=True)
    loss = (x * weights).sum()
    increment(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_autograd_notices_an_out_given_by_position():
    torch = pytest.importorskip("torch")
    x, weights = torch.ones(3), torch.ones(3, requires_grad=True)
    loss = (x * weights).sum()
    whitecap.fuse(lambda source, out: np.cumsum(source, 0, None, out))(torch.ones(3), x)
    assert x.tolist() == [1, 2, 3]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_bfloat16_is_read_as_float32_and_never_written():
    torch = pytest.importorskip("torch")
    x = torch.ones(3, dtype=torch.bfloat16)
    assert (affine(x).dtype, affine(x).tolist()) == (torch.float32, [3] * 3)
    with pytest.raises(ValueError, match="read-only"):
        increment(x)


@kinds.on("torch_cuda")
def test_tensors_stay_in_the_callers_stream(kind):
    import torch

    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.zeros(1 << 20, device="cuda")
        affine(x)
        torch.cuda._sleep(100_000_000)
        x += 1
        assert affine(x).sum().item() == 3 << 20


@kinds.on("cupy")
def test_mapped_memory(kind):
    x = whitecap.memory.mapped((6, 7), np.float32)
    x[...] = grid()
    np.testing.assert_array_equal(affine(x).get(), grid() * 2 + 1)
    assert increment(x) is x
    np.testing.assert_array_equal(x, grid() + 1)


@kinds.on("cupy")
def test_the_arrays_of_whitecap_numpy(kind):
    xp = whitecap.numpy
    x, weights = xp.asarray(grid()), xp.arange(7, dtype=np.float32)
    function = whitecap.fuse(lambda x: xp.sort(xp.square(x) * weights) + weights * x)
    assert type(function(x)) is type(x)
    assert "2 kernels" in function.explain(x)
    np.testing.assert_array_equal(
        xp.asnumpy(function(x)), np.sort(grid() ** 2 * np.arange(7)) + np.arange(7) * grid()
    )


@kinds.on("numpy", "cupy")
def test_a_traced_value_is_converted_in_place(kind):
    @whitecap.fuse
    def function(x):
        doubled = x * 2
        whitecap.convert(doubled, kind.name)[0] = 0
        return doubled + 1

    np.testing.assert_array_equal(kind.call(function, grid()), np.r_[np.ones((1, 7)), grid()[1:] * 2 + 1])


def test_jax():
    jax = pytest.importorskip("jax")
    x = jax.numpy.asarray(grid())
    assert isinstance(affine(x), jax.Array)
    np.testing.assert_array_equal(affine(x), grid() * 2 + 1)
    with pytest.raises(ValueError, match="read-only"):
        increment(x)
    assert "x: float32 = x + 1.0" in increment.explain(x)


def test_pil():
    image = pytest.importorskip("PIL.Image").fromarray(grid().astype(np.uint8))
    assert affine(image).mode == "L"
    np.testing.assert_array_equal(np.asarray(affine(image)), grid() * 2 + 1)


def stencil(u):
    out = np.zeros_like(u)
    out[1:-1, 1:-1] = 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])
    return out


def updates(x):
    made = x * 2
    same, row, earlier, flipped = made, made[1], made + 1, made.T
    made += np.arange(7.0)
    row *= 2
    made[2:, ::2] -= x[:4, :4]
    made[made > 15] = 0.5
    total = kept = x.sum()
    total += 1
    return same + earlier + flipped.T + total - kept


def dtypes(x):
    return np.where(x > 3, x.astype("u1") + 250, x.astype("i1") // -2) + np.clip(x, 2, 5).astype("i2")


def statistics(x):
    return np.cumsum(x - x.max(axis=1, keepdims=True), 0) + (x.astype("u1") * 2).sum(0) + len(x)


def filtered(x):
    return whitecap.signal.upfirdn(np.ones(2, np.float32), x * 2) + 1


@kinds.on("dask", "dask_cupy")
@pytest.mark.parametrize("function", [stencil, updates, dtypes, statistics, filtered])
def test_dask_gives_numpys_answer_lazily(kind, function):
    import dask

    def refuse(*args, **kwargs):
        raise AssertionError("something was computed")

    x = kind.wrap(grid())
    with dask.config.set(scheduler=refuse):
        result = whitecap.fuse(function)(x)
    assert result.dtype == function(grid()).dtype
    np.testing.assert_array_equal(kind.unwrap(result), function(grid()), strict=True)


@kinds.on("dask")
def test_dask_runs_elementwise_work_in_one_task_a_chunk(kind):
    x = kind.wrap(grid())
    assert len(affine(x).dask) == len(x.dask) + x.npartitions
    np.testing.assert_array_equal(kind.unwrap(pickle.loads(pickle.dumps(affine(x)))), grid() * 2 + 1)


@kinds.on("dask")
def test_what_dask_cannot_do_is_refused(kind):
    x = kind.wrap(grid())
    with pytest.raises(NotImplementedError, match="through no other view"):
        whitecap.fuse(lambda x: x.T.__iadd__(1))(x)
    with pytest.raises(TypeError, match="Cannot cast"):
        whitecap.fuse(lambda x: x.__iadd__(1j))(x)
    with pytest.raises(TypeError, match="pass it one chunk"):
        affine.explain(x)
