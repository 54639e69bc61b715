"""One statistic of every chosen label, in a time that does not grow with their number."""

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape
from .._core.precision import DOUBLE
from .._core.primitive import Operands, Primitive, Result
from .._core.tallies import Statistic, Tally
from .tally_gradients import for_extremes, for_moments


def tally(x: Array, labels: Array | None, index: Array | None, p: Tally, edges: Array | None = None) -> Array:
    """`labels` is shaped and chunked as x, and neither is complex or float16. The other arrays are 1-D."""
    return run(_TALLY, (x, labels, index, edges), p)


class _Tally(Primitive[Tally]):
    name = merged_in = "tally"

    def result(self, shape: Shape, params: Tally) -> Result | list[Result]:
        slots, ndim, ends = params.choice.slots, len(shape), len(params.ends)
        if params.statistic is Statistic.EXTREMES:
            places = [((ends, slots, ndim), np.dtype(np.int64))] if params.with_places else []
            return [((ends, slots), params.dtype), ((slots,), np.dtype(bool)), *places]
        each = {Statistic.HISTOGRAM: (params.bins + 1,), Statistic.CENTRE: (ndim,), Statistic.BOX: (ndim, 2)}
        return (slots, *each.get(params.statistic, ())), params.dtype

    def gradient(self, index: int, grad: Array, operands: Operands, params: Tally) -> Array:
        """Labels and entries get none: the public functions refuse those that require one."""
        x, labels, entries, _ = operands
        if params.statistic is Statistic.EXTREMES:
            _, found, places = tally(x.detach(), labels, entries, params._replace(with_places=True))
            return for_extremes(grad[0], x, found, places)

        def measure(statistic: Statistic) -> Array:
            data, dtype = (x.detach(), np.dtype(np.int64)) if statistic is Statistic.COUNT else (x, DOUBLE)
            return tally(data, labels, entries, params._replace(statistic=statistic, dtype=dtype))

        return for_moments(grad, x, labels, entries, params.statistic, params.choice, measure)


_TALLY = _Tally()
