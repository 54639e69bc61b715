"""Recursive filtering."""

from .._backends import run
from .._core.arrays import Array, Shape, resized
from .._core.cascade import Recursion
from .._core.primitive import Primitive, Result


def recur(x: Array, params: Recursion, state: Array | None = None) -> tuple[Array, Array]:
    """The outputs and the final state. A state has the lines' shape and then one axis, section by section.

    `state` is in the dtype of `params`, and None means at rest. The run must have at least one step.
    """
    return run(_RECUR, (x, state), params)


class _Recur(Primitive[Recursion]):
    name = "recur"

    def result(self, shape: Shape, params: Recursion) -> list[Result]:
        outputs = params.steps(shape[params.axis]) - params.skip + params.room
        return [
            (resized(shape, params.axis, outputs), params.dtype),
            (params.state_shape(shape), params.dtype),
        ]


_RECUR = _Recur()
