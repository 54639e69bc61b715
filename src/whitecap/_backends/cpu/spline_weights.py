"""The weights and offsets of a B-spline's taps, a register of positions at a time."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.extending import intrinsic

from ..._core.arrays import DType
from .memory import pointer
from .registers import in_every_lane, register_type
from .spline_tuning import CHUNK

_INDEX = ir.IntType(64)
_ROUNDER = 1.5 * 2**52  # adding it leaves an integer in a double's low bits, which AVX2 cannot convert to


def _operator(instruction: str, swapped: bool = False) -> Any:
    def apply(self: "_Lanes", other: Any) -> "_Lanes":
        kind = self.value.type
        other = other.value if isinstance(other, _Lanes) else ir.Constant(kind, [float(other)] * kind.count)
        operands = (other, self.value) if swapped else (self.value, other)
        flags = [] if self.exact else ["contract", "arcp"]
        return _Lanes(self.builder, getattr(self.builder, instruction)(*operands, flags=flags), self.exact)

    return apply


class _Lanes:
    """A vector whose arithmetic emits instructions."""

    def __init__(self, builder: Any, value: Any, exact: bool) -> None:
        self.builder, self.value, self.exact = builder, value, exact

    __add__, __mul__, __truediv__ = _operator("fadd"), _operator("fmul"), _operator("fdiv")
    __sub__, __rsub__ = _operator("fsub"), _operator("fsub", swapped=True)


def _leading_weights(order: int, x: Any) -> list[Any]:
    """All but the last, for a coordinate that lies x beyond its knot."""
    far, rim = 1 - x, 0.5 - x
    if order == 2:
        return [rim * 0.5 * rim, 0.75 - x * x]
    if order == 3:
        return [far * far * far / 6, *((d * d * (d - 2) * 3 + 4) / 6 for d in (x, far))]
    if order == 4:
        left, right = (d * (d * (d * (5 - d) / 6 - 1.25) + 5 / 24) + 55 / 96 for d in (x + 1, far))
        return [rim * rim * (rim * rim) / 24, left, x * x * (x * x * 0.25 - 0.625) + 115 / 192, right]
    if order == 5:
        crest = (d * d * (d * d * (0.25 - d / 12) - 0.5) + 0.55 for d in (x, far))
        left, right = (
            d * (d * (d * (d * (d / 24 - 0.375) + 1.25) - 1.75) + 0.625) + 0.425 for d in (x + 1, far + 1)
        )
        return [far * (far * far) * (far * far) / 120, left, *crest, right]
    return [far] * order


def weigher(order: int, real: DType) -> Any:
    """`weigh(weights, offsets, coordinates, count, low, stop, stride)` fills an axis's rows of both tables.

    It replaces each coordinate with its first tap's index, and returns whether all taps lie from `low` up
    to `stop`. The offsets are right only for those that do. Doubles are rounded as in SciPy.
    """

    @intrinsic
    def weigh(
        typing: Any,
        weights: Any,
        offsets: Any,
        coordinates: Any,
        count: Any,
        low: Any,
        stop: Any,
        stride: Any,
    ) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            (weights, offsets, coordinates, count, low, stop, stride) = args
            kind, exact = register_type(from_dtype(real)), real.itemsize == 8
            wide, whole = (ir.VectorType(each, kind.count) for each in (ir.DoubleType(), _INDEX))
            name = f"llvm.floor.v{kind.count}f64"
            floor = cgutils.get_or_insert_function(builder.module, ir.FunctionType(wide, [wide]), name)
            least, last, step = (
                _Lanes(builder, in_every_lane(builder, builder.sitofp(each, wide.element), wide), True)
                for each in (low, builder.sub(stop, _INDEX(order + 1)), stride)
            )
            strays = cgutils.alloca_once_value(builder, ir.Constant(whole, None))
            with cgutils.for_range_slice(builder, _INDEX(0), count, _INDEX(kind.count)) as (first, _):

                def place(table: Any, tap: int, vector: Any) -> Any:
                    column = builder.gep(pointer(builder, table, vector.element), [first])
                    return builder.bitcast(builder.gep(column, [_INDEX(tap * CHUNK)]), vector.as_pointer())

                coordinate = _Lanes(builder, builder.load(place(coordinates, 0, wide), align=1), True)
                rounded = coordinate if order % 2 else coordinate + 0.5
                knot = _Lanes(builder, builder.call(floor, [rounded.value]), True)
                start, beyond = knot - order // 2, (coordinate - knot).value
                builder.store(start.value, place(coordinates, 0, wide), align=1)
                outside = builder.or_(
                    builder.fcmp_unordered("<", start.value, least.value),
                    builder.fcmp_unordered(">", start.value, last.value),
                )
                builder.store(builder.or_(builder.load(strays), builder.sext(outside, whole)), strays)
                offset = builder.sub(
                    builder.bitcast((start * step + _ROUNDER).value, whole),
                    ir.Constant(whole, [int(np.float64(_ROUNDER).view(np.int64))] * kind.count),
                )
                working = kind if order < 4 else wide  # higher orders cancel too much for a float
                leading = _leading_weights(order, _Lanes(builder, builder.fptrunc(beyond, working), exact))
                rest = _Lanes(builder, ir.Constant(working, [1.0] * kind.count), exact)
                for weight in leading:
                    rest = rest - weight
                for tap, weight in enumerate([*leading, rest]):
                    builder.store(builder.fptrunc(weight.value, kind), place(weights, tap, kind), align=1)
                    builder.store(offset, place(offsets, tap, whole), align=1)
                    offset = builder.add(offset, in_every_lane(builder, stride, whole))
            bits = builder.bitcast(builder.load(strays), ir.IntType(64 * kind.count))
            return builder.icmp_unsigned("==", bits, bits.type(0))

        return types.boolean(*[types.int64] * 7), emit

    return weigh
