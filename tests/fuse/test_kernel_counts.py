"""What shares a kernel, what is compiled again, and that nothing grows without bound."""

import tracemalloc

import numpy as np
import pytest

import whitecap
from whitecap._fuse import plan, tuning

from .devices import USUAL, on


def noise(*shape):
    return np.random.default_rng(2).random(shape)


def neighbours(u):
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def softmax(x):
    e = np.exp(x - x.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)


def elements_written(device):
    return sum(np.prod(loop.shape) * len(program.stored) for program, loop in device.spy.launched)


@on(*USUAL, "numpy", "emulated")
@pytest.mark.parametrize("function", [neighbours, softmax])
def test_one_kernel(device, function):
    device.check(function, noise(9, 40), kernels=1, roundings=8)


@pytest.mark.parametrize(
    "function",
    [
        lambda x: neighbours(x * x),
        lambda x: {"a": x + 1, "b": [np.sin(x), (x > 0.5,)]},
        lambda x: (x.sum(0), x.max(0), x.mean(0), x.argmin(0)),
        lambda x: (e := np.exp(x), e.sum()),
        lambda x: np.sqrt((x * x).sum(1)),
        lambda x: (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5),
        lambda x: (x * 2).reshape(-1, 4).sum(1),
        lambda x: (x.T * 2).T + x,
    ],
)
def test_more_that_is_one_kernel(device, function):
    device.check(function, noise(9, 40), kernels=1, roundings=8)


@on("numpy-once")
def test_a_softmax_where_rows_cannot_be_revisited(device):
    device.check(softmax, noise(9, 40), kernels=3, roundings=8)


def test_what_is_not_needed_is_not_computed(device):
    device.check(lambda x: (np.exp(x).sum(), x)[1], noise(4), kernels=0)


@pytest.mark.parametrize("start", [np.zeros_like, np.copy, lambda u: u * 2])
def test_an_interior_is_written_once(device, start):
    def function(u):
        out = start(u)
        out[1:-1, 1:-1] = neighbours(u)
        return out

    device.check(function, noise(9, 40), roundings=2)
    assert elements_written(device) == 9 * 40


def test_a_costly_row_is_computed_before_it_is_broadcast(device):
    device.check(lambda x, row: x * np.cos(row), noise(9, 40), noise(40), kernels=2, roundings=4)


@on("numpy-interpreted")
def test_iterated_stencils_grow_linearly(device):
    def function(u):
        for _ in range(12):
            u = neighbours(u)
        return u

    device.check(function, noise(30, 30))
    assert sum(len(program.steps) for program, _ in device.spy.launched) <= 2 * 12 * 9  # one takes nine steps


@on("numpy-interpreted")
def test_many_arrays_are_split_among_kernels(device):
    device.check(lambda *xs: (sum(xs), [x + 1 for x in xs]), *noise(100, 5))
    assert 100 / tuning.MOST_ARRAYS < len(device.spy.launched) < 20


@on("numpy-interpreted")
def test_a_long_loop_repeats_a_few_kernels_in_bounded_memory(device):
    def function(x, turns):
        y = x * 0
        for _ in range(turns):
            x, y = np.sin(x) * 0.5 + y, y * 0.25 - x / 3 + 0.1
        return x, y

    device.check(function, noise(7), 1500)
    assert len(set(device.spy.prepared)) <= 3
    fused, x, peaks = whitecap.fuse(function), noise(7), []
    for turns in (1500 % 128, 1500):
        tracemalloc.start()
        fused(x, turns)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 2 * peaks[0]


@on("numpy-interpreted")
def test_sizes_scalars_and_offsets_make_no_new_program(device):
    def function(x, scale, shift):
        return (x[shift:] * scale - x[:-shift] ** scale).mean(1)

    for rows, columns, scale, shift in [(5, 6, 1.5, 1), (9, 3, 2.5, 2), (300, 70, 3, 7)]:
        device.check(function, noise(rows, columns), scale, shift, roundings=8)
    assert len(set(device.spy.prepared)) == 1


def test_a_plan_is_made_once(device):
    fused, x = whitecap.fuse(lambda x, scale: x * scale), device.put(noise(4))
    for scale in (1.5, 2.5):
        device.assert_same(fused(x, scale), noise(4) * scale)
    assert len(device.spy.prepared) == 1
    assert plan.plan_for.cache_info().maxsize == tuning.MOST_PLANS
