"""The gradients of labelled statistics: each pixel looks up a few numbers that belong to its label."""

import math
from collections.abc import Callable

import numpy as np

from .._core.arrays import Array, resized
from .._core.precision import DOUBLE
from .._core.stencil import dense_steps
from .._core.tallies import Choice, Rule, Statistic
from .._interop import library_of

_INTEGER = np.dtype(np.int64)


def for_moments(
    grad: Array, x: Array, labels: Array, index: Array, statistic: Statistic, choice: Choice,
    measure: Callable[[Statistic], Array],
) -> Array:  # fmt: skip
    """SUM, MEAN, VARIANCE or CENTRE. `measure` gives any statistic of the same pixels, at full width."""
    library = library_of(x)
    xp, (slots, firsts) = library.xp, _slots(x, labels, index, choice)
    grad = library.astype(grad, DOUBLE)
    if firsts is not None:
        grad = xp.zeros_like(grad).index_add(0, firsts, grad)

    def spread(table: Array) -> Array:
        return xp.concat([table, table.new_zeros(1)])[slots]

    if statistic is Statistic.SUM:
        return spread(library.astype(grad, library.dtype(x)))
    if statistic is Statistic.CENTRE:
        masses, centres = measure(Statistic.SUM), measure(Statistic.CENTRE)
        # A label with no mass has no centre. Unless that is asked for, its NaN must not reach the pixels.
        is_idle = (grad == 0) & (masses == 0)[:, None]
        shares, centres = grad / xp.where(is_idle, 1, masses[:, None]), xp.where(is_idle, 0, centres)
        total = spread(-xp.sum(shares * centres, axis=1))
        for axis, length in enumerate(x.shape):
            places = xp.arange(length, dtype=grad.dtype, device=x.device)
            total = total + spread(shares[:, axis]) * places.reshape(resized((1,) * x.ndim, axis, length))
        return total
    shares = grad / measure(Statistic.COUNT).clamp(min=1)
    if statistic is Statistic.MEAN:
        return spread(library.astype(shares, library.dtype(x)))
    return spread(2 * shares) * xp.where(slots < choice.slots, x - spread(measure(Statistic.MEAN)), 0)


def for_extremes(grad: Array, x: Array, found: Array, places: Array) -> Array:
    """To the first pixel that has each extreme."""
    xp, shape = library_of(x).xp, tuple(x.shape)
    sources = xp.zeros_like(grad, dtype=places.dtype)
    for axis, step in enumerate(dense_steps(shape)):
        sources = sources + places[..., axis] * step
    total = grad.new_zeros(math.prod(shape) + 1)
    total.index_add_(0, xp.where(found, sources, math.prod(shape)).reshape(-1), grad.reshape(-1))
    return total[:-1].reshape(shape)


def _slots(x: Array, labels: Array, index: Array, choice: Choice) -> tuple[Array, Array | None]:
    """Each pixel's slot, or else their number; and for each entry of a list, the first that equals it."""
    library = library_of(x)
    xp, count = library.xp, choice.slots
    if choice.rule is Rule.EVERYTHING or count == 0:
        return xp.zeros((), dtype=xp.int64, device=x.device).expand(x.shape), None
    stored = library.dtype(labels)
    if choice.rule is Rule.POSITIVE:  # torch orders no wide unsigned integers
        return library.astype(~(labels != 0 if stored.kind in "bu" else labels > 0), _INTEGER), None
    if choice.rule is Rule.RANGE:
        slots = library.astype(labels, _INTEGER) - choice.first
        return xp.where((slots >= 0) & (slots < count), slots, count), None
    common = DOUBLE if "f" in (stored.kind, library_of(index).dtype(index).kind) else _INTEGER
    entries, labels = (library.astype(each, common) for each in (library.adopt(index, x), labels))
    keys, order = entries.sort(stable=True)
    places = xp.searchsorted(keys, labels.contiguous()).clamp(max=count - 1)
    firsts = order[xp.searchsorted(keys, entries.contiguous()).clamp(max=count - 1)]
    slots = xp.where(keys[places] == labels, order[places], count)
    return slots, xp.where(entries == entries, firsts, xp.arange(count, device=x.device))
