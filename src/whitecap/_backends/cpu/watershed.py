"""`watershed_ift`: pixels leave a queue for each cost in turn, and offer their label to their neighbours.

The labels are SciPy's, so two of its traits are kept. A neighbour is a fixed step in C order, which joins the
end of a line to the next one's start. And a pixel that is alone in a queue stays there when its cost falls.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .compiler import helper, kernel

_NONE = -1
# A pixel's node. The cost of one that has left its queue is `_NONE`, which no offer beats.
_AHEAD, _BEHIND, _COST, _LEVEL = range(4)
_FRONT, _BACK = range(2)


def watershed(labels: NDArray[Any], x: NDArray[Any], structure: NDArray[np.bool_]) -> None:
    """Spreads the labels, which are in C order, over their zeros."""
    if labels.size < 2:
        return
    strides = [math.prod(x.shape[axis + 1 :]) for axis in range(x.ndim)]
    steps = (np.argwhere(structure) - 1) @ strides
    unreached = int(x.max()) + 1
    nodes = np.empty((x.size, 4), np.int32 if x.size < 2**31 else np.int64)
    nodes[:, _LEVEL] = x.reshape(-1)
    _flood(labels.reshape(-1), nodes, np.full((unreached, 2), _NONE), steps[steps != 0])


@kernel
def _flood(labels: Any, nodes: Any, queues: Any, steps: Any) -> None:
    for i in range(len(labels)):
        nodes[i, _AHEAD], nodes[i, _BEHIND], nodes[i, _COST] = _NONE, _NONE, len(queues)
        if labels[i]:
            _join(nodes, queues, i, 0, labels[i] < 0)
    for queue in range(len(queues)):
        while queues[queue, _FRONT] != _NONE:
            pixel = np.uint64(queues[queue, _FRONT])
            following = queues[queue, _FRONT] = nodes[pixel, _BEHIND]
            if following != _NONE:
                nodes[np.uint64(following), _AHEAD] = _NONE
            cost, level, label = nodes[pixel, _COST], nodes[pixel, _LEVEL], labels[pixel]
            nodes[pixel, _AHEAD] = nodes[pixel, _BEHIND] = nodes[pixel, _COST] = _NONE
            if cost == _NONE:
                continue
            for step in steps:
                other = pixel + np.uint64(step)
                if other >= np.uint64(len(labels)):
                    continue
                offer = max(cost, abs(nodes[other, _LEVEL] - level))
                if offer < nodes[other, _COST]:
                    labels[other] = label
                    _leave(nodes, queues, np.int64(other))
                    _join(nodes, queues, np.int64(other), offer, label < 0)


@helper
def _join(nodes: Any, queues: Any, pixel: int, cost: int, at_back: bool) -> None:
    end, inward = (_BACK, _AHEAD) if at_back else (_FRONT, _BEHIND)
    neighbour = queues[cost, end]
    nodes[pixel, inward], nodes[pixel, 1 - inward], nodes[pixel, _COST] = neighbour, _NONE, cost
    if neighbour != _NONE:
        nodes[neighbour, 1 - inward] = pixel
    queues[cost, end] = pixel
    if queues[cost, 1 - end] == _NONE:
        queues[cost, 1 - end] = pixel


@helper
def _leave(nodes: Any, queues: Any, pixel: int) -> None:
    ahead, behind, cost = nodes[pixel, _AHEAD], nodes[pixel, _BEHIND], nodes[pixel, _COST]
    if ahead == behind == _NONE:
        return
    if queues[cost, _FRONT] == pixel:
        queues[cost, _FRONT] = behind
    if queues[cost, _BACK] == pixel:
        queues[cost, _BACK] = ahead
    if ahead != _NONE:
        nodes[ahead, _BEHIND] = behind
    if behind != _NONE:
        nodes[behind, _AHEAD] = ahead
