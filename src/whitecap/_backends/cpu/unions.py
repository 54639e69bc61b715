"""Union-find in which a parent never follows its child, so groups keep the order of their first nodes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import DType
from .compiler import helper, kernel

OUTSIDE = 0  # the node that seeds join


def group_numbers(count: int, links: Iterable[tuple[Any, Any]], dtype: DType) -> NDArray[Any]:
    """For the outside and nodes 1 to `count`, the number of their group. Each link is two rows of nodes."""
    parents = np.arange(count + 1, dtype=dtype)
    for ones, others in links:
        _unite_pairs(parents, ones.astype(np.int64), others.astype(np.int64))
    number(parents, parents, len(parents), 0, 1)
    return parents


@kernel
def _unite_pairs(parents: Any, ones: Any, others: Any) -> None:
    for pair in range(len(ones)):
        unite(parents, ones[pair], others[pair])


@helper
def unite(parents: Any, one: Any, other: Any) -> None:
    """Rem's algorithm: the side with the larger parent climbs, and is spliced into the other as it goes."""
    above_one, above_other = np.int64(parents[one]), np.int64(parents[other])
    while above_one != above_other:
        if above_one < above_other:
            one, other, above_one, above_other = other, one, above_other, above_one
        parents[one] = above_other
        if one == above_one:
            return
        one, above_one = above_one, np.int64(parents[above_one])


@kernel
def number(parents: Any, values: Any, nodes: int, outside: int, step: int) -> int:
    """Groups get 1 - outside and on in steps, unless they hold the outside. Returns the last value.

    `values` may be `parents` itself.
    """
    values[OUTSIDE], upcoming = outside, 1 - outside
    for node in range(1, nodes):
        parent = np.uint64(parents[node])
        is_root = np.int64(parent) == node
        values[node] = upcoming
        values[node] = values[parent]
        upcoming += step if is_root else 0
    return upcoming - step
