"""The least and the greatest value of each label, and where they are.

Of equal pixels, the first in C order counts. In an array of labels, one without pixels gets zeros.
"""

from typing import Any

from ..._core.tallies import GREATEST, LEAST, Rule, Statistic, require_pixels
from ..._interop import library_of
from ..._ops.lazy import is_lazy
from .selection import select


def minimum(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The least value of each label."""
    return _extremes(input, labels, index, (LEAST,), with_places=False)[0]


def maximum(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The greatest value of each label."""
    return _extremes(input, labels, index, (GREATEST,), with_places=False)[0]


def minimum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The coordinates of each label's first least value, in the form that `center_of_mass` has."""
    return _extremes(input, labels, index, (LEAST,), with_places=True)[1]


def maximum_position(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The coordinates of each label's first greatest value, in the form that `center_of_mass` has."""
    return _extremes(input, labels, index, (GREATEST,), with_places=True)[1]


def extrema(input: Any, labels: Any = None, index: Any = None) -> Any:
    """`minimum`, `maximum`, `minimum_position` and `maximum_position` together."""
    return _extremes(input, labels, index, (LEAST, GREATEST), with_places=True)


def _extremes(
    input: Any, labels: Any, index: Any, ends: tuple[int, ...], with_places: bool
) -> tuple[Any, ...]:
    """The values at these ends, and then their places."""
    chosen = select(input, labels, index)
    library = library_of(chosen.x)
    values, found, *places = chosen.measure(
        Statistic.EXTREMES, library.dtype(chosen.x), ends=ends, with_places=with_places
    )
    is_sure = chosen.choice.rule is Rule.EVERYTHING and 0 not in chosen.x.shape  # so a GPU need not be asked
    if not (chosen.shape or is_sure or is_lazy(found)):  # a lazy result checks when it is computed
        require_pixels(library.to_numpy(found)[0])
    values = library.astype(values, chosen.dtype)
    return (
        *(chosen.shaped(values[end]) for end in range(len(ends))),
        *(chosen.points(table[end]) for table in places for end in range(len(ends))),
    )
