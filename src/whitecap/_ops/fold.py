"""The transpose of a boundary mode: a margin's gradient goes back to the samples that it repeats.

Margins are thin, so they are added in place as slices, which need neither indices nor atomics.
"""

from .._core.arrays import Array, cut
from .._core.boundary import Boundary
from .._core.splines import repetition
from .._interop import library_of


def margins_of(reached: range, length: int) -> list[range]:
    """The parts before and after a line, of indices that cover it."""
    return [each for each in (range(reached.start, 0), range(length, reached.stop)) if each]


def add_margin(total: Array, margin: Array, axis: int, first: int, boundary: Boundary) -> None:
    """`margin` lies on one side of `total`, from the index `first` on. The mode is WRAP up to REFLECT."""
    xp, length, count = library_of(total).xp, total.shape[axis], margin.shape[axis]

    def add(start: int, run: Array) -> None:
        target = cut(total, axis, start, start + run.shape[axis])
        target += run

    if boundary is Boundary.EDGE or length == 1:
        add(0 if first < 0 else length - 1, xp.sum(margin, axis=axis, keepdims=True))
        return
    (period, turn), done = repetition(boundary, length), 0
    while done < count:
        phase = (first + done) % period
        size = min(count - done, (length if phase < length else period) - phase)
        run = cut(margin, axis, done, done + size)
        if phase < length:
            add(phase, run)
        else:
            add(turn - phase - size + 1, xp.flip(run, axis=axis))
        done += size


def folded(extended: Array, axis: int, first: int, length: int, boundary: Boundary) -> Array:
    """A view of the lines within `extended`, which starts at the index `first` and is overwritten."""
    total = cut(extended, axis, -first, length - first)
    if boundary is not Boundary.CONSTANT:
        for each in margins_of(range(first, first + extended.shape[axis]), length):
            add_margin(
                total, cut(extended, axis, each.start - first, each.stop - first), axis, each.start, boundary
            )
    return total
