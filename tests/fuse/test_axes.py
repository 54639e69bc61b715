import itertools

import numpy as np
import pytest

from whitecap._fuse.axes import Axis, merged_axes
from whitecap._fuse.program import Loop


def offsets(axes, arrays):
    """For each element in C order, its offset in every array."""
    return [
        tuple(sum(i * axis.strides[k] for i, axis in zip(index, axes, strict=True)) for k in range(arrays))
        for index in itertools.product(*(range(axis.length) for axis in axes))
    ]


@pytest.mark.parametrize(
    ("loop", "outer", "reduced"),
    [
        (Loop((1, 1), ((5, 7),), 1), [], []),
        (Loop((2, 1, 3), ((3, 9, 1), (3, 0, 1))), [(6, (1, 1))], []),
        (Loop((2, 3), ((1, 2), (-1, -2))), [(6, (1, -1))], []),
        (Loop((2, 3), ((1, 2), (3, 1))), [(2, (1, 3)), (3, (2, 1))], []),
        (Loop((2, 3), ((0, 1), (1, 2))), [(3, (1, 2)), (2, (0, 1))], []),
        (Loop((2, 3, 4), ((12, 4, 1), (1, 0, 0)), 2), [(2, (12, 1))], [(12, (1, 0))]),
        (Loop((3, 4), ((1, 3), (0, 0)), 2), [], [(3, (1, 0)), (4, (3, 0))]),
    ],
)
def test_examples(loop, outer, reduced):
    assert merged_axes(loop) == (tuple(outer), tuple(reduced))


def test_visits_the_same_rows_and_each_in_order():
    rng = np.random.default_rng(0)
    for _ in range(300):
        shape = tuple(rng.integers(1, 4, rng.integers(5)).tolist())
        strides = tuple(tuple(rng.choice([0, 1, -1, 2, 3, 6], len(shape)).tolist()) for _ in range(2))
        split = int(rng.integers(len(shape) + 1))
        given = [Axis(length, tuple(each)) for length, *each in zip(shape, *strides, strict=True)]
        outer, reduced = merged_axes(Loop(shape, strides, len(shape) - split))
        assert sorted(offsets(outer, 2)) == sorted(offsets(given[:split], 2))
        assert offsets(reduced, 2) == offsets(given[split:], 2)
