"""What the back ends may ask of a primitive."""

import abc
import itertools
import operator
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from .arrays import Array, DType, Shape
from .tiling import Chunks, Tiling

Params = TypeVar("Params")
Result = tuple[Shape, DType]
Operands = Sequence[Array]  # the data, then coefficients and optional arrays (None if absent)
_size_of = operator.attrgetter("size")  # a generator would show in the cost of a small call


def is_empty(out: Array) -> bool:
    """Whether a result, or every array of a tuple of them, has nothing to fill."""
    if not isinstance(out, tuple):
        return out.size == 0
    return bool(out) and not any(map(_size_of, out))


class Primitive(abc.ABC, Generic[Params]):
    """One operation with a kernel on each device, and the rules that carry it through the wrappers."""

    name: str  # also the name of its module and function in the CPU and CUDA back ends
    has_kernel = True  # if not, it is for Dask alone, whose tasks call `unfused` on chunks
    keeps_result = False  # for `gradients`, which otherwise gets None
    is_elementwise = False  # if so, its result may take the place of an operand
    changes = 0  # how many of the first operands it changes in place, if it has no result
    merged_in: str | None = None  # if chunks' results must be merged, the Dask module with that function

    @abc.abstractmethod
    def result(self, shape: Shape, params: Params) -> Result | list[Result]:
        """Shape and dtype of the result, for data of this shape; a list if the result is a tuple.

        An empty list means that the primitive works in place, on operands that its caller owns.
        """

    def results(self, shape: Shape, params: Params) -> list[Result]:
        described = self.result(shape, params)
        return described if isinstance(described, list) else [described]

    def allocate(self, shape: Shape, params: Params, empty: Callable[[Shape, DType], Array]) -> Array:
        """The result's array, or tuple of arrays, for a kernel to fill."""
        described = self.result(shape, params)
        return (
            tuple(itertools.starmap(empty, described)) if isinstance(described, list) else empty(*described)
        )

    def gradient(self, index: int, grad: Array, operands: Operands, params: Params) -> Array:
        """The gradient for `operands[index]`, by torch's convention for complex numbers.

        `grad` is a tuple if the result is. A primitive that has no gradient leaves this method alone.
        """
        raise NotImplementedError

    def gradients(
        self, wanted: Sequence[bool], grad: Array, operands: Operands, result: Array, params: Params
    ) -> Sequence[Array | None]:
        """One for each operand that is `wanted`. It takes the place of `gradient` where they share work."""
        return [self.gradient(i, grad, operands, params) if wants else None for i, wants in enumerate(wanted)]

    @property
    def has_gradient(self) -> bool:
        return (
            type(self).gradient is not Primitive.gradient or type(self).gradients is not Primitive.gradients
        )

    def unfused(self, operands: Operands, params: Params) -> Array | None:
        """The result by way of array code and a plain call, or None if this call is plain already.

        Kernels fuse extras such as boundary modes. `gradient` needs to cover only plain calls.
        """
        return None

    def reach(self, operands: Operands, chunks: Chunks, params: Params) -> Tiling | None:
        """How to compute the result from data in these chunks, or None if only an `unfused` call can be cut.

        It reads no more of the operands than their shapes and dtypes.
        """
        return None

    @property
    def has_reach(self) -> bool:
        return type(self).reach is not Primitive.reach
