"""The vector loops of the Euclidean transform. Addresses are of doubles.

The cost at x of candidate j is `line[j] + squares[x - j]`, where `squares` is even and extends both ways.
Both loops return or write the first of the cheapest candidates from `first` through `last`.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .memory import pointer
from .registers import in_every_lane
from .vectors import shuffled

SPAN = 16  # pixels from one anchor to the next
_GROUP = 8  # candidates compared at once; they may pass `last`
_INDEX, _REAL = ir.IntType(64), ir.DoubleType()


def _at(builder: Any, address: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(pointer(builder, address, _REAL), [index]), ir.PointerType(kind))


def _cheapest(builder: Any, lanes: int, first: Any, last: Any, step: int, costs_of: Any) -> tuple[Any, Any]:
    """Each lane's least cost, and the turn of the loop that brought it."""
    kind, turns = ir.VectorType(_REAL, lanes), ir.VectorType(_INDEX, lanes)
    least = cgutils.alloca_once_value(builder, kind([float("inf")] * lanes))
    when = cgutils.alloca_once_value(builder, in_every_lane(builder, first, turns))
    with cgutils.for_range_slice(builder, first, builder.add(last, _INDEX(1)), _INDEX(step)) as (j, _):
        costs, held = costs_of(j, kind), builder.load(least)
        wins = builder.fcmp_ordered("<", costs, held)
        builder.store(builder.select(wins, costs, held), least)
        builder.store(builder.select(wins, in_every_lane(builder, j, turns), builder.load(when)), when)
    return builder.load(least), builder.load(when)


@intrinsic
def winner_at(typing: Any, line: Any, squares: Any, x: Any, first: Any, last: Any) -> Any:
    """For one pixel, with a candidate in each lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line, squares, x, first, last = args

        def costs_of(j: Any, kind: Any) -> Any:
            terms = _at(builder, line, j, kind), _at(builder, squares, builder.sub(j, x), kind)
            return builder.fadd(*(builder.load(term, align=8) for term in terms))

        costs, turns = _cheapest(builder, _GROUP, first, last, _GROUP, costs_of)
        places = builder.add(turns, turns.type(list(range(_GROUP))))
        lanes = _GROUP
        while lanes := lanes // 2:
            (cost, rival), (place, other) = (_halves(builder, each, lanes) for each in (costs, places))
            is_earlier = builder.and_(
                builder.fcmp_ordered("==", rival, cost), builder.icmp_signed("<", other, place)
            )
            is_cheaper = builder.fcmp_ordered("<", rival, cost)
            costs = builder.select(is_cheaper, rival, cost)
            places = builder.select(builder.or_(is_cheaper, is_earlier), other, place)
        return builder.extract_element(places, _INDEX(0))

    return types.int64(*[types.int64] * 5), emit


def _halves(builder: Any, vector: Any, lanes: int) -> list[Any]:
    return [shuffled(builder, vector, vector, list(range(start, start + lanes))) for start in (0, lanes)]


@intrinsic
def solve_span(
    typing: Any, line: Any, squares: Any, x: Any, first: Any, last: Any, costs: Any, winners: Any
) -> Any:
    """For the pixels from x on, one in each lane. `winners` takes 64-bit integers, or is None."""
    wants_winners = winners != types.none

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        line, squares, x, first, last, costs, winners = args

        def costs_of(j: Any, kind: Any) -> Any:
            own = in_every_lane(builder, builder.load(_at(builder, line, j, _REAL)), kind)
            return builder.fadd(own, builder.load(_at(builder, squares, builder.sub(x, j), kind), align=8))

        least, when = _cheapest(builder, SPAN, first, last, 1, costs_of)
        builder.store(least, _at(builder, costs, x, least.type), align=8)
        if wants_winners:
            builder.store(when, _at(builder, winners, x, when.type), align=8)

    return types.void(*[types.int64] * 6, types.int64 if wants_winners else winners), emit
