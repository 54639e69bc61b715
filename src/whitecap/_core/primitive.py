"""What the back ends may ask of a primitive."""

import abc
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from .arrays import Array, DType, Shape

Params = TypeVar("Params")
Operands = Sequence[Array]  # the data, then coefficients and optional arrays (None if absent)


class Piece(NamedTuple):
    """A run of outputs that the same primitive computes from samples `first` up to `stop` alone."""

    first: int
    stop: int
    outputs: int
    params: Any


class Halo(NamedTuple):
    """The reach of a primitive whose every output needs a bounded run of samples along one axis."""

    axis: int
    pieces: list[Piece]


class Primitive(abc.ABC, Generic[Params]):
    """One operation with a kernel on each device, and the rules that carry it through the wrappers."""

    name: str  # also the name of its module and function in the CPU and CUDA back ends

    @abc.abstractmethod
    def result(self, shape: Shape, params: Params) -> tuple[Shape, DType]:
        """Shape and dtype of the result, for data of this shape."""

    @abc.abstractmethod
    def gradient(self, index: int, grad: Array, operands: Operands, params: Params) -> Array:
        """The gradient for `operands[index]`, by torch's convention for complex numbers."""

    def unfused(self, operands: Operands, params: Params) -> Array | None:
        """The result by way of array code and a plain call, or None if this call is plain already.

        Kernels fuse extras such as boundary modes. `gradient` and `reach` need to cover only plain calls.
        """
        return None

    def reach(self, chunks: tuple[Shape, ...], params: Params) -> Halo:
        """How to compute the result from data in these chunks."""
        raise TypeError(f"{self.name} cannot run on a chunked array")
