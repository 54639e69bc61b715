"""Learns what a call will return, by running it on fake tensors with made-up values wherever it reads any."""

import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..torch import TORCH, without_values

Call = Callable[[list[Array]], tuple[list[Array], str]]  # gives its result as `written`
_StandIn = Callable[[Shape, DType], NDArray[Any]]

# Ones pass as filters and footprints, and the last as a homogeneous matrix or a pole. They differ widely,
# to show whether the result's size follows them.
_STAND_INS: tuple[_StandIn, ...] = (
    np.ones,
    lambda shape, dtype: np.full(shape, 37).astype(dtype),
    lambda shape, dtype: (np.eye(*shape) if len(shape) == 2 else np.full(shape, 0.5)).astype(dtype),
)
_MOST_READS = 100  # ends a loop that waits for the values to settle


class Layout(NamedTuple):
    shape: Shape
    dtype: torch.dtype
    device: str
    strides: Shape
    has_gradient: bool

    @classmethod
    def compact(cls, x: Array) -> "Layout":
        """With x's order of axes, and no gaps."""
        strides = tuple(map(int, torch.empty_like(x, device="meta").stride()))
        return cls(tuple(map(int, x.shape)), x.dtype, str(x.device), strides, x.requires_grad)

    def empty(self) -> Array:
        return torch.empty_strided(self.shape, self.strides, dtype=self.dtype, device=self.device)


class Outcome(NamedTuple):
    structure: str
    layouts: tuple[Layout, ...]

    @classmethod
    def of(cls, results: list[Array], structure: str) -> "Outcome":
        return cls(structure, tuple(map(Layout.compact, results)))

    @property
    def essence(self) -> tuple[Any, ...]:
        """What no copy can change."""
        return self.structure, *((each.shape, each.dtype, each.device) for each in self.layouts)


def rehearsed(call: Call, tensors: list[Array]) -> Outcome:
    """The outcome that all stand-ins agree on, of those that the call accepts."""
    rehearsals, errors = [], []
    for stand_in in _STAND_INS:
        try:
            rehearsals.append(_rehearse(call, tensors, stand_in))
        except Exception as error:
            errors.append(error)
    if not rehearsals:
        raise errors[0]
    outcomes, reads = zip(*rehearsals, strict=True)
    # A search that goes on in the host's code may find equally many things by chance.
    is_a_search = any(len(set(shapes)) > 1 for shapes in zip(*reads, strict=False))
    if is_a_search or len({each.essence for each in outcomes}) > 1:
        raise NotImplementedError("the size of its result depends on the values in an array")
    return outcomes[0]


def _rehearse(call: Call, tensors: list[Array], stand_in: _StandIn) -> tuple[Outcome, list[Shape]]:
    """The outcome, and the shape of each tensor that was read."""
    reads: list[Shape] = []

    def made_up(x: Array) -> NDArray[Any]:
        if len(reads) == _MOST_READS:
            raise NotImplementedError("the number of its steps depends on the data")
        reads.append(tuple(x.shape))
        return stand_in(reads[-1], TORCH.dtype(x))

    with without_values(made_up), warnings.catch_warnings(action="ignore"):
        return Outcome.of(*call(tensors)), reads
