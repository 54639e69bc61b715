"""The sliding minimum or maximum, under a window of any shape, flat or not."""

import math

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape, resized
from .._core.extremes import Extremum
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, under_window
from .._core.window import Window, reordered
from .._core.winning import Contest, Goal
from .._interop import library_of
from .long_rows import better_order, turned, turned_back
from .winners import routed, winners

_MOST_SEARCHED_BOX = 49  # in a larger one, winners are found an axis at a time
_LEAST_GROUP = 1024  # outputs whose gradients for the heights are summed apart from the others'


def extremum(x: Array, params: Extremum, into: Array | None = None) -> Array:
    """What `Extremum` describes, for booleans, integers, float32 or float64."""
    order = better_order(tuple(x.shape), params.window.extents)
    if order is None or params.heights is not None:
        return run(_EXTREMUM, (x,), params, into)
    params = params._replace(
        window=params.window.transposed(order), boundaries=reordered(params.boundaries, order)
    )
    return turned_back(run(_EXTREMUM, (turned(x, order),), params), order)


def extremum_with_heights(x: Array, heights: Array, params: Extremum) -> Array:
    """`extremum` of floats, for heights that require a gradient. The host never sees them."""
    library, shape = library_of(x), tuple(x.shape)
    contest = _contest(params)._replace(with_members=True)
    sources, members = winners(x, contest, heights=library.astype(heights, params.dtype))
    samples = library.xp.concat([x.reshape(-1), x.new_full((1,), contest.fill)])
    # With one table for all outputs, the backward pass would add them to the same few numbers.
    enough = max(_LEAST_GROUP, len(heights))
    split = max((axis for axis in range(x.ndim) if math.prod(shape[axis:]) >= enough), default=0)
    groups = members.reshape(math.prod(shape[:split]), math.prod(shape[split:]))
    raised = library.astype(heights, np.dtype(np.float64)).expand(len(groups), -1).gather(1, groups)
    won = samples.index_select(0, sources.reshape(-1))
    return won.reshape(shape) + library.astype(raised, params.dtype).reshape(shape)


def _contest(params: Extremum) -> Contest:
    fill = np.frombuffer(params.fill, params.dtype).item()
    return Contest(Goal.GREATEST if params.greatest else Goal.LEAST, params.window, params.boundaries, fill)


def _split(box: Window, axis: int) -> tuple[Window, Window]:
    """Its edge along the axis, and its cross section."""
    extents, centres = box.extents, box.centres
    edge = (
        resized((1,) * len(extents), axis, extents[axis]),
        resized((0,) * len(extents), axis, centres[axis]),
    )
    return Window(*edge), Window(resized(extents, axis, 1), resized(centres, axis, 0))


class _Extremum(Primitive[Extremum]):
    name = "extremum"

    def result(self, shape: Shape, params: Extremum) -> tuple[Shape, DType]:
        return shape, np.dtype(np.float64) if params.in_doubles else params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Extremum) -> Array:
        x, window = operands[0].detach(), params.window
        spanned = [axis for axis, extent in enumerate(window.extents) if extent > 1]
        if params.is_box and len(spanned) > 1 and window.population > _MOST_SEARCHED_BOX:
            edge, section = (params._replace(window=each) for each in _split(window, spanned[0]))
            grad, params = self.gradient(index, grad, [extremum(x, edge)], section), edge
        heights = None if params.heights is None else np.frombuffer(params.heights).astype(params.dtype)
        return routed(grad, *winners(x, _contest(params), heights=heights))

    def reach(self, operands: Operands, chunks: Chunks, params: Extremum) -> Tiling | None:
        return under_window(chunks, params.window, params.boundaries, params)


_EXTREMUM = _Extremum()
