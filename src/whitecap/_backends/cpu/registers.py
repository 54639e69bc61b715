"""One vector register of floats for Numba, with arithmetic, and transposes between rows and its lanes.

An FFT's butterflies need every register there is, so this type is half as wide as that of `vectors`.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from .memory import pointer
from .tuning import VECTOR_BYTES
from .vectors import shuffled

REGISTER_BYTES = VECTOR_BYTES // 2
_INDEX = ir.IntType(64)


class Register(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        super().__init__(name=f"Register({element})")


def register_type(element: Any) -> Any:
    """LLVM's, for a Numba float."""
    return ir.VectorType(
        ir.FloatType() if element.bitwidth == 32 else ir.DoubleType(), REGISTER_BYTES * 8 // element.bitwidth
    )


@register_model(Register)
class _RegisterModel(models.PrimitiveModel):
    def __init__(self, manager: Any, register: Register) -> None:
        super().__init__(manager, register, register_type(register.element))


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @type_callable(operation)
    def typed(context: Any) -> Any:
        return lambda left, right: left if isinstance(left, Register) and left == right else None

    @lower_builtin(operation, Register, Register)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def in_every_lane(builder: Any, value: Any, kind: Any) -> Any:
    blank = ir.Constant(kind, ir.Undefined)
    return shuffled(builder, builder.insert_element(blank, value, ir.IntType(32)(0)), blank, [0] * kind.count)


def place_of(builder: Any, tile: Any, index: Any, kind: Any) -> Any:
    """A tile is an aligned array of registers."""
    return builder.gep(pointer(builder, tile, kind), [index])


@intrinsic
def everywhere(typing: Any, value: Any, real: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return in_every_lane(builder, context.cast(builder, args[0], value, real), register_type(real))

    return Register(real)(value, real), emit


@intrinsic
def get(typing: Any, tile: Any, index: Any, real: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(place_of(builder, args[0], args[1], register_type(real)))

    return Register(real)(types.int64, types.int64, real), emit


@intrinsic
def put(typing: Any, tile: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], place_of(builder, args[0], args[1], args[2].type))

    return types.void(types.int64, types.int64, value), emit


def _mover(into_tile: bool) -> Any:
    @intrinsic
    def move(typing: Any, tile: Any, every: Any, rows: Any, count: Any, real: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            (tile, every, rows, count, _), kind = args, register_type(real)
            table = pointer(builder, rows, _INDEX)
            starts = [builder.load(builder.gep(table, [_INDEX(lane)])) for lane in range(kind.count)]
            last = builder.sub(count, _INDEX(kind.count))
            with cgutils.for_range_slice(builder, _INDEX(0), count, _INDEX(kind.count)) as (first, _):
                first = builder.select(builder.icmp_signed("<", first, last), first, last)
                offset = builder.mul(first, _INDEX(real.bitwidth // 8))
                in_rows = [pointer(builder, builder.add(start, offset), kind) for start in starts]
                indices = (builder.mul(builder.add(first, _INDEX(n)), every) for n in range(kind.count))
                in_tile = [place_of(builder, tile, index, kind) for index in indices]
                sources, targets = (in_rows, in_tile) if into_tile else (in_tile, in_rows)
                square = _transposed(builder, [builder.load(source, align=1) for source in sources])
                for register, target in zip(square, targets, strict=True):
                    builder.store(register, target, align=1)

        return types.void(types.int64, types.int64, types.int64, types.int64, real), emit

    return move


# Both take `(tile, every, rows, count, real)`, and move `count` floats, at least a register's worth, between
# each lane's row and every `every`-th register of the tile. `rows` points to the rows' addresses.
rows_to_lanes, lanes_to_rows = _mover(into_tile=True), _mover(into_tile=False)


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Swaps whole 16-byte cells, then interleaves within them: x86 has one instruction for each."""
    lanes = len(rows)
    cell = 16 * lanes // REGISTER_BYTES

    def pick(lane: int, half: int, distance: int) -> int:
        if distance >= cell:
            return (lanes if lane & distance else 0) + (lane & ~distance) + half * distance
        return lane % 2 * lanes + lane - lane % cell + (lane % cell + half * cell) // 2

    for distance in (1 << power for power in reversed(range(lanes.bit_length() - 1))):
        for top in (row for row in range(lanes) if not row & distance):
            pair = rows[top], rows[top + distance]
            rows[top], rows[top + distance] = (
                shuffled(builder, *pair, [pick(lane, half, distance) for lane in range(lanes)])
                for half in (0, 1)
            )
    return rows
