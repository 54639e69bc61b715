"""A call like the last one skips its tracing, which must never show."""

import math
import types

import numpy as np
import pytest

import whitecap
from whitecap._fuse.fused import Fused

GAIN, WEIGHTS, SETTINGS = 2.0, np.ones(4), types.SimpleNamespace(gain=2.0)
CALLS = []


def grid(seed=0):
    return np.random.default_rng(seed).integers(1, 9, (3, 4)).astype(float)


def helper(x):
    return x * len(CALLS)


def adds_in_place(x, y):
    x += y
    return x * 2


@pytest.fixture
def traces(monkeypatch):
    seen, traced = [], Fused._traced
    monkeypatch.setattr(Fused, "_traced", lambda *args: seen.append(None) or traced(*args))
    return seen


def check(device, fused, *args, times=4, **kwargs):
    """On new values each time."""
    for turn in range(times):
        theirs = [x + turn if isinstance(x, np.ndarray) else x for x in args]
        ours = [device.put(x) for x in theirs]
        device.assert_same(fused(*ours, **kwargs), fused.__wrapped__(*theirs, **kwargs))
        if isinstance(args[0], np.ndarray):
            device.assert_same(ours[0], theirs[0])


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: np.maximum(x[1:], y[:-1]) * GAIN + math.sqrt(4),
        lambda x, y: ((x * y).T[::2], x.sum(), y.astype(np.float32).max(axis=0)),
        lambda x, y, shift=1: y - shift,
    ],
)
def test_a_plain_function_is_traced_only_twice(device, traces, function):
    check(device, whitecap.fuse(function), grid(), grid(1), times=5)
    assert len(traces) == 2


@pytest.mark.parametrize(
    "function",
    [
        lambda x, y: x * 2 if x.sum() > y.sum() + x[0, 0] * 9 else x * 3,
        lambda x, y: x * x[0, 0] + y,
        lambda x, y: x * float(y[1, 1]),
        lambda x, y: (x + y, x),
        lambda x, y: (x + y, y[1:]),
        lambda x, y: (x + y, 3),
        lambda x, y: (z := x + y, z[1:]),
        lambda x, y: x + (1, 2, 3, 4),  # noqa: RUF005
        lambda x, y: np.sort(x) + y,
        adds_in_place,
    ],
)
def test_a_function_that_is_more_than_its_kernels(device, function):
    check(device, whitecap.fuse(function), grid(), grid(1))


@pytest.mark.parametrize(
    "function", [lambda x: x * WEIGHTS, lambda x: x * SETTINGS.gain, lambda x: helper(x), lambda x: x * GAIN]
)
def test_whatever_it_names_may_change(device, monkeypatch, function):
    fused = whitecap.fuse(function)
    for turn in range(3):
        check(device, fused, grid())
        WEIGHTS[0], SETTINGS.gain = turn + 2, turn + 3.0
        CALLS.append(None)
        monkeypatch.setitem(globals(), "GAIN", turn + 4.0)


def test_arguments_closures_and_defaults_may_change(device):
    choice = np.floor

    def function(x, y, /, a=1, *, b=2):
        return choice(x / 4) * a - y * b

    fused, same = whitecap.fuse(function), device.put(grid())
    for _ in range(3):
        fused(same, same)
    for x, y, rest, named in [
        (grid(), grid(1), (), {}),
        (grid().T.copy().T, grid(1), (), {}),
        (grid(), 3.0, (), {}),
        (3.0, grid(), (), {}),
        (grid(), grid(1), (5,), {}),
        (grid(), grid(1), (), {"a": 5}),
        (grid(), grid(1), (), {"b": 5}),
        (grid().astype("f4"), 1, (), {}),
        (grid().astype("f4"), np.float64(1), (), {}),
    ]:
        check(device, fused, x, y, *rest, **named)
    choice = np.ceil
    check(device, fused, x, y)
    function.__defaults__ = (7,)
    check(device, fused, x, y)
    function.__kwdefaults__["b"] = 9
    check(device, fused, x, y)


def test_side_effects_and_random_numbers_happen_on_every_call(capsys):
    noisy, talking = whitecap.fuse(lambda x: x + np.random.rand()), whitecap.fuse(lambda x: print(1) or -x)
    assert len({noisy(grid())[0, 0] + talking(grid())[0, 0] for _ in range(5)}) == 5
    assert capsys.readouterr().out == "1\n" * 5
