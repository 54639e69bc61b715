"""Writes are seen exactly where, and when, NumPy would show them."""

import numpy as np
import pytest

import whitecap

from .devices import USUAL, on


def grid(*shape):
    return np.random.default_rng(1).integers(-8, 8, shape or (5, 6)).astype(float)


def through_views(x, y):
    row, flipped, earlier = x[1], x.T[::-1], x * 2
    x += y
    row *= 2
    flipped[0] = -1
    return row + 0, flipped.sum(1), earlier


def shifted(x, y):
    x[1:] += x[:-1]
    y[:, ::-1] = y
    np.subtract(x[:5, :5], x[:5, :5].T, out=x[:5, :5])


def swapped(x, y):
    x[...], y[...] = y.copy(), x.copy()


def in_a_new_array(x, y):
    made = x + y
    corner, before = made[:2, :2], made * 1
    made[0] = 7
    corner += 1
    made.reshape(-1)[::7] = 0
    made.T.reshape(-1)[:] = 99  # a copy
    return made, corner, before


def in_parts(x, y):
    z = x + 1j * y
    z.real *= 2
    z.imag = abs(z.real)
    z.view(float)[0] = 3
    return z


def by_mask(x, y):
    x[x > 3] = 0
    y[x[:, 0] < 0] = x.max()
    y[y > 0] *= 2
    x[[0, 0, 1]] = y[:3]
    y[[1, 0]] = y[:2]


def by_other_functions(x, y):
    earlier = x + y
    left, right = np.split(x, 2, axis=1)
    left += 1
    right.sort()
    np.copyto(y, x * 2)
    np.add.at(y, ([0, 0], [1, 1]), 1)
    np.fill_diagonal(earlier, 5)
    np.add(x, 1, out=x, where=y > 0)
    return earlier, x + y


def through_plain_views(x, y):
    earlier, plain = x * 2, np.asarray(x)
    plain[0] = 5
    between = x + y
    x[1] += 1
    seen = float(plain[1, 1])
    plain[2] = 6
    y.flat[3] = 4
    return earlier, between, seen, y * 1


def element_by_element(x, y):
    out = np.empty_like(x[0])
    for at in range(len(out)):
        out[at] = x[0, at] + y[1, at]
        x[1, at] = at
    return out, [row.sum() for row in x]


@pytest.mark.parametrize(
    "function",
    [
        through_views, shifted, swapped, in_a_new_array, in_parts, by_mask, by_other_functions,
        through_plain_views, element_by_element,
    ],
)  # fmt: skip
def test_writes(device, function):
    device.check(function, grid(), grid()[::-1] + 1)


@on(*USUAL, "numpy", "emulated")
def test_updates_share_one_kernel(device):
    def leap(position, speed):
        before = position * 1
        speed -= position * 0.5
        position += speed * 0.25
        speed *= 0.5
        return position - before

    device.check(leap, grid(), grid() + 1, kernels=1)


@pytest.mark.parametrize("second", [lambda x: x, lambda x: x[...], lambda x: x[::-1], lambda x: x.T])
def test_arguments_that_overlap(device, second):
    def function(x, y):
        earlier = y * 2
        x += 1
        x[0] = y[1]
        y *= x
        return earlier, x - y

    theirs, ours = grid(4, 4), device.put(grid(4, 4))
    expected = function(theirs, second(theirs))
    device.assert_same([whitecap.fuse(function)(ours, second(ours)), ours], [expected, theirs])


def test_a_write_outlasts_an_error(device):
    @whitecap.fuse
    def function(x):
        x += 1
        raise KeyError

    x = device.put(grid())
    with pytest.raises(KeyError):
        function(x)
    device.assert_same(x, grid() + 1)


def test_results_keep_their_identity(device):
    x = device.put(grid())
    same, updated, view, first, second = whitecap.fuse(lambda x: (x, x.__imul__(2), x[1], *[x + 1] * 2))(x)
    assert same is updated is x
    assert first is second
    view += 1
    assert device.get(x)[1, 0] == grid()[1, 0] * 2 + 1


@on("numpy-interpreted")
def test_a_read_only_argument_is_refused(device):
    x = grid()
    x.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        whitecap.fuse(lambda x: x.__iadd__(1))(x)


def test_arrays_made_without_a_proxy(device):
    def function(x):
        ramp, out, total = np.arange(6.0), np.zeros(x.shape), np.ones(6)
        scaled = x * ramp
        ramp[:] = -1
        out[1:] = scaled[1:] + ramp
        total += x.sum(0)
        return scaled, out, total, out * x + np.linspace(0, 5, 6), ramp[(x > 0).argmax(1)]

    device.check(function, grid())


@pytest.mark.parametrize("size", [6, 20_000])
def test_a_global_array_may_change_while_it_is_needed(device, size):
    for weights in (np.ones(size), device.put(np.ones(size))):

        @whitecap.fuse
        def function(x, weights=weights):
            before = x * weights
            weights += 1
            return before + x * weights

        x = device.put(np.ones(size))
        device.assert_same([function(x), function(x)], [np.full(size, 3.0), np.full(size, 5.0)])


def test_an_untraced_array_on_the_left(device):
    left, total = device.put(grid()), device.put(grid())

    @whitecap.fuse
    def function(x):
        nonlocal total
        total += x * 2
        return [left * x + 1, left @ x.T, left < x.sum(), left == x]

    device.assert_same(
        function(device.put(grid())),
        [grid() ** 2 + 1, grid() @ grid().T, grid() < grid().sum(), grid() == grid()],
    )
    device.assert_same(total, grid() * 3)


def test_an_argument_that_the_function_also_names(device):
    class Field:
        def __init__(self):
            self.values = device.put(np.ones(3))

        @whitecap.fuse
        def step(self, x):
            x += 1
            return float(self.values.sum())

    field, enclosed = Field(), device.put(np.ones(3))

    @whitecap.fuse
    def function(x):
        before = x * 1
        enclosed[...] = 5
        return before

    assert field.step(field.values) == 6
    device.assert_same(function(enclosed), np.ones(3))


def test_an_operand_that_views_an_argument(device):
    x = device.put(np.ones(3))
    hidden = {"view": x[::-1]}
    device.assert_same(whitecap.fuse(lambda x: x.__iadd__(1) * hidden["view"])(x), np.full(3, 4.0))
