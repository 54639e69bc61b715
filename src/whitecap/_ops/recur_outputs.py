"""Recursive filtering with the coefficients as an operand, which is the form that has gradients.

With the feedback polynomial as a triangular matrix A, a section solves `A y = B x + state`. So every gradient
follows from the solution of the transposed system: the section's poles alone, run the other way.
"""

from collections.abc import Sequence

import numpy as np

from .._backends import run
from .._core.arrays import Array, Shape, cut
from .._core.cascade import Course, cascade_of
from .._core.polyphase import Polyphase
from .._core.primitive import Operands, Primitive, Result
from .._core.transition import transition_of
from .._interop import library_of
from .frame import stretch
from .upfirdn import lag_products, upfirdn


def recur_outputs(x: Array, rows: Array, params: Course, state: Array | None = None) -> Array:
    """The outputs of `recur`, for a row `b[0], ..., b[order], 1, a[1], ..., a[order]` for each section."""
    return run(_RECUR_OUTPUTS, (x, rows, state), params)


def section_by_section(
    x: Array, rows: Array, params: Course, state: Array | None, resumes: bool
) -> tuple[Array, Array | None]:
    """The outputs and, if the caller `resumes`, the final state. That needs each section's own outputs."""
    order, finals = _order(rows), []
    for number in range(rows.shape[0]):
        initial = None if state is None else state[..., number * order : (number + 1) * order]
        y = recur_outputs(x, rows[number : number + 1], params, initial)
        if resumes:
            finals.append(_final_state(x, y, rows[number], params, initial))
        x = y
    return x, library_of(x).xp.concat(finals, axis=-1) if resumes else None


def _final_state(x: Array, y: Array, row: Array, params: Course, initial: Array | None) -> Array:
    """What the last samples and outputs, and any unspent initial state, add to the outputs yet to come."""
    library, order, axis = library_of(x), _order(row), params.axis
    length = x.shape[axis]
    beyond = Polyphase(1, 1, min(order, length), order, order + 1, axis, params.dtype)
    fed, fed_back = (
        upfirdn(_last_steps(each, params, order), taps, beyond)
        for each, taps in ((x, row[: order + 1]), (y, row[order + 1 :]))
    )
    final = library.xp.moveaxis(fed - fed_back, axis, -1)
    if initial is None or length >= order:
        return final
    return final + stretch(initial, initial.ndim - 1, length, length + order)


class _RecurOutputs(Primitive[Course]):
    name = "recur_outputs"
    keeps_result = True

    def result(self, shape: Shape, params: Course) -> Result:
        return shape, params.dtype

    def unfused(self, operands: Operands, params: Course) -> Array | None:
        x, rows, state = operands
        if rows.shape[0] == 1 or not library_of(rows).tracks_gradient(rows):
            return None
        return section_by_section(x, rows, params, state, resumes=False)[0]

    def gradients(
        self, wanted: Sequence[bool], grad: Array, operands: Operands, result: Array, params: Course
    ) -> Sequence[Array | None]:
        (x, rows, _), (for_x, for_rows, for_state) = operands, wanted
        back, xp = params.turned, library_of(grad).xp
        if not for_rows:
            turned = library_of(rows).xp.flip(rows.conj(), axis=0)
            to_x = recur_outputs(grad, turned, back) if for_x else None
            return to_x, None, _state_gradient(grad, rows, params) if for_state else None

        row, order = rows[0].conj(), _order(rows)
        solved = _through_poles(grad, row, back)
        lags = _lags(params, x.shape[params.axis], order)
        to_rows = xp.stack([lag_products(x, solved, lags), -lag_products(result, solved, lags)])
        to_b, to_a = xp.flip(to_rows, axis=1) if params.reverse else to_rows
        return (
            _through_zeros(solved, row, back) if for_x else None,
            xp.concat([to_b, xp.zeros_like(to_a[:1]), to_a[1:]])[None],
            _as_state(solved, params, order) if for_state else None,
        )


def _state_gradient(grad: Array, rows: Array, params: Course) -> Array:
    memory = transition_of(cascade_of(rows)).memory if isinstance(rows, np.ndarray) else None
    if memory is not None:  # later outputs do not depend on the state
        grad = cut(grad, params.axis, *((-memory, None) if params.reverse else (0, memory)))
    parts = []
    for number in reversed(range(rows.shape[0])):
        row = rows[number].conj()
        solved = _through_poles(grad, row, params.turned)
        parts.append(_as_state(solved, params, _order(rows)))
        if number:
            grad = _through_zeros(solved, row, params.turned)
    return library_of(grad).xp.concat(parts[::-1], axis=-1)


def _through_poles(x: Array, row: Array, params: Course) -> Array:
    xp, a = library_of(row).xp, row[_order(row) + 1 :]
    return recur_outputs(x, xp.concat([xp.ones_like(a[:1]), xp.zeros_like(a[1:]), a])[None], params)


def _through_zeros(x: Array, row: Array, params: Course) -> Array:
    b = row[: _order(row) + 1]
    taps = library_of(b).xp.flip(b, axis=0) if params.reverse else b
    return upfirdn(x, taps, _lags(params, x.shape[params.axis], _order(row)))


def _lags(params: Course, length: int, order: int) -> Polyphase:
    """One polynomial of a run as an FIR filter. For a run in reverse, the taps are reversed too."""
    start = order if params.reverse else 0
    return Polyphase(1, 1, start, length, order + 1, params.axis, params.dtype)


def _as_state(solved: Array, params: Course, order: int) -> Array:
    """A state's entries are added to the first steps of a run, one to each."""
    xp, first = library_of(solved).xp, _last_steps(solved, params.turned, order)
    return stretch(xp.flip(xp.moveaxis(first, params.axis, -1), axis=-1), solved.ndim - 1, 0, order)


def _last_steps(x: Array, params: Course, count: int) -> Array:
    """Up to `count` samples, in the order in which the run meets them."""
    if params.reverse:
        return library_of(x).xp.flip(cut(x, params.axis, 0, count), axis=params.axis)
    return cut(x, params.axis, -count, None)


def _order(rows: Array) -> int:
    return rows.shape[-1] // 2 - 1


_RECUR_OUTPUTS = _RecurOutputs()
