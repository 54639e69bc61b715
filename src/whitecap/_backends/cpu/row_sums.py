"""Weighted sums of rows of floats. Rows that are shifts of one line make it a filter along that line."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..._core.arrays import DType
from ..._core.separable import Form
from .compiler import keep_compact
from .memory import pointer
from .registers import in_every_lane
from .stages import Stage, stage
from .tuning import VECTOR_BYTES

TOTAL = len(Form)  # a further form: the plain sum. BOX scales that by the sum of two weights
STRIP_BYTES = 4 * VECTOR_BYTES  # eight registers of sums hide the adder's latency
_INDEX = ir.IntType(64)


@stage()
def row_sums(form: int, real: DType) -> Stage:
    """Sums `span` bytes of `count` rows, whose offsets from `base` are listed at `table`.

    A span under one vector is rounded up. The target may be among the rows if the span is whole vectors.
    Doubles are rounded after each operation, as in SciPy.
    """
    element = ir.FloatType() if real.itemsize == 4 else ir.DoubleType()

    @intrinsic
    def add(typing: Any, target: Any, base: Any, table: Any, count: Any, weights: Any, span: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            target, base, table, count, weights, span = args
            strips = builder.and_(span, _INDEX(-STRIP_BYTES))
            last = builder.sub(span, _INDEX(VECTOR_BYTES))
            last = builder.select(builder.icmp_signed("<", last, _INDEX(0)), _INDEX(0), last)
            for first, stop, width in ((_INDEX(0), strips, STRIP_BYTES), (strips, span, VECTOR_BYTES)):
                kind = ir.VectorType(element, width // real.itemsize)
                with cgutils.for_range_slice(builder, first, stop, _INDEX(width)) as (at, _):
                    if width == VECTOR_BYTES:  # the last vector overlaps the one before it
                        at = builder.select(builder.icmp_signed("<", at, last), at, last)
                    total = _sum(builder, form, kind, builder.add(base, at), table, count, weights)
                    builder.store(total, pointer(builder, builder.add(target, at), kind), align=1)

        return types.void(*[types.int64] * 6), emit

    def run(target: int, base: int, table: int, count: int, weights: int, span: int) -> None:
        keep_compact()
        add(target, base, table, count, weights, span)

    return run


def _sum(builder: Any, form: int, kind: Any, base: Any, table: Any, count: Any, weights: Any) -> Any:
    def entry(address: Any, element: Any, k: Any) -> Any:
        return builder.load(builder.gep(pointer(builder, address, element), [k]))

    def row(k: Any) -> Any:
        return builder.load(pointer(builder, builder.add(base, entry(table, _INDEX, k)), kind), align=1)

    def weighted(value: Any, k: Any, flags: list[str]) -> Any:
        return builder.fmul(value, in_every_lane(builder, entry(weights, kind.element, k), kind), flags=flags)

    is_plain, is_folded = form >= Form.BOX, form in (Form.EVEN, Form.ODD)
    flags = ["contract"] if kind.element == ir.FloatType() else []
    last = builder.sub(count, _INDEX(1))
    steps = builder.lshr(count, _INDEX(1)) if is_folded else last
    sums = cgutils.alloca_once_value(builder, row(steps) if is_plain else weighted(row(steps), steps, []))
    with cgutils.for_range(builder, steps) as loop:
        term = row(loop.index)
        if is_folded:
            term = (builder.fadd if form == Form.EVEN else builder.fsub)(
                term, row(builder.sub(last, loop.index))
            )
        term = term if is_plain else weighted(term, loop.index, flags)
        builder.store(builder.fadd(builder.load(sums), term, flags=flags), sums)
    total = builder.load(sums)
    if form != Form.BOX:
        return total
    high, low = weighted(total, _INDEX(0), ["contract"]), weighted(total, _INDEX(1), [])
    return builder.fadd(high, low, flags=["contract"])
