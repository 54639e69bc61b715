"""Weighted sums of rows of floats. Rows that are shifts of one line make it a filter along that line."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..._core.arrays import DType
from ..._core.separable import Form
from .compiler import keep_compact
from .memory import pointer
from .registers import in_every_lane
from .stages import Stage, stage
from .tuning import VECTOR_BYTES

TOTAL = len(Form)  # a further form: the plain sum. BOX scales that by the sum of two weights
STRIP_BYTES = 4 * VECTOR_BYTES  # eight registers of sums hide the adder's latency
_INDEX, _SINGLE, _DOUBLE = ir.IntType(64), ir.FloatType(), ir.DoubleType()


@stage()
def row_sums(form: int, real: DType) -> Stage:
    """Sums `span` bytes of `count` rows, whose offsets from `base` are listed at `table`.

    A span under one vector is rounded up. The target may be among the rows if the span is whole vectors.
    Doubles are rounded after each operation, as in SciPy.
    """
    element = _SINGLE if real.itemsize == 4 else _DOUBLE

    def piece(builder: Any, width: int, target: Any, base: Any, table: Any, count: Any, weights: Any) -> None:
        kind = ir.VectorType(element, width // real.itemsize)
        _store(builder, _sum(builder, form, kind, element, base, table, count, weights), target)

    return _in_pieces(piece)


@stage()
def guarded_row_sums(form: int) -> Stage:
    """Like `row_sums` on whole numbers in single precision, with the integer parts that doubles would give.

    Only a sum within its error of a whole number can differ, and those are summed again in doubles. They come
    in flat regions, so doubles stay in use until a piece has none. The weights are `guarded_weights`.
    """

    def piece(builder: Any, width: int, target: Any, base: Any, table: Any, count: Any, weights: Any) -> None:
        singles = builder.add(weights, builder.mul(count, _INDEX(8)))
        error = _entry(builder, singles, _SINGLE, count)
        with builder.goto_entry_block():
            is_flat = cgutils.alloca_once_value(builder, cgutils.false_bit)

        def has_doubt(sums: Any) -> Any:
            distance = _lanewise(builder, "fabs", builder.fsub(sums, _lanewise(builder, "rint", sums)))
            near = builder.fcmp_ordered("<=", distance, in_every_lane(builder, error, sums.type))
            return cgutils.is_true(builder, builder.bitcast(near, ir.IntType(sums.type.count)))

        with builder.if_then(builder.not_(builder.load(is_flat))):
            sums = _sum(
                builder, form, ir.VectorType(_SINGLE, width // 4), _SINGLE, base, table, count, singles
            )
            _store(builder, sums, target)
            builder.store(has_doubt(sums), is_flat)
        with builder.if_then(builder.load(is_flat)):
            builder.store(cgutils.false_bit, is_flat)
            kind = ir.VectorType(_SINGLE, VECTOR_BYTES // 4)
            with cgutils.for_range_slice(builder, _INDEX(0), _INDEX(width), _INDEX(VECTOR_BYTES)) as (at, _):
                sums = _sum(builder, form, kind, _DOUBLE, builder.add(base, at), table, count, weights)
                _store(
                    builder, builder.fptrunc(_lanewise(builder, "trunc", sums), kind), builder.add(target, at)
                )
                builder.store(
                    builder.or_(builder.load(is_flat), has_doubt(builder.fptrunc(sums, kind))), is_flat
                )

    return _in_pieces(piece)


def guarded_error(weights: NDArray[np.float64], form: int, magnitude: float) -> float:
    """A bound on the error of single precision: one rounding for each product, and two to spare."""
    products = len(weights) if form == Form.FREE else len(weights) // 2 + 1
    return (products + 2) * 2.0**-24 * magnitude * float(abs(weights).sum())


def guarded_weights(weights: NDArray[np.float64], error: float) -> NDArray[np.uint8]:
    return np.frombuffer(weights.tobytes() + np.append(weights, error).astype(np.float32).tobytes(), np.uint8)


def _in_pieces(piece: Callable[..., None]) -> Stage:
    @intrinsic
    def add(typing: Any, target: Any, base: Any, table: Any, count: Any, weights: Any, span: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            target, base, table, count, weights, span = args
            strips = builder.and_(span, _INDEX(-STRIP_BYTES))
            last = builder.sub(span, _INDEX(VECTOR_BYTES))
            last = builder.select(builder.icmp_signed("<", last, _INDEX(0)), _INDEX(0), last)
            for first, stop, width in ((_INDEX(0), strips, STRIP_BYTES), (strips, span, VECTOR_BYTES)):
                with cgutils.for_range_slice(builder, first, stop, _INDEX(width)) as (at, _):
                    if width == VECTOR_BYTES:  # the last vector overlaps the one before it
                        at = builder.select(builder.icmp_signed("<", at, last), at, last)
                    piece(
                        builder, width, builder.add(target, at), builder.add(base, at), table, count, weights
                    )

        return types.void(*[types.int64] * 6), emit

    def run(target: int, base: int, table: int, count: int, weights: int, span: int) -> None:
        keep_compact()
        add(target, base, table, count, weights, span)

    return run


def _sum(
    builder: Any, form: int, kind: Any, real: Any, base: Any, table: Any, count: Any, weights: Any
) -> Any:
    """Rows are vectors of `kind`. Weights and sums have the type `real`, which may be wider."""
    summed = ir.VectorType(real, kind.count)

    def row(k: Any) -> Any:
        address = builder.add(base, _entry(builder, table, _INDEX, k))
        return builder.load(pointer(builder, address, kind), align=1)

    def weighted(value: Any, k: Any, flags: list[str]) -> Any:
        weight = in_every_lane(builder, _entry(builder, weights, real, k), summed)
        return builder.fmul(builder.fpext(value, summed), weight, flags=flags)

    is_plain, is_folded = form >= Form.BOX, form in (Form.EVEN, Form.ODD)
    flags = ["contract"] if real == _SINGLE else []
    last = builder.sub(count, _INDEX(1))
    steps = builder.lshr(count, _INDEX(1)) if is_folded else last
    sums = cgutils.alloca_once(builder, summed)
    builder.store(row(steps) if is_plain else weighted(row(steps), steps, []), sums)
    with cgutils.for_range(builder, steps) as loop:
        term = row(loop.index)
        if is_folded:
            fold = builder.fadd if form == Form.EVEN else builder.fsub
            term = fold(term, row(builder.sub(last, loop.index)))
        term = term if is_plain else weighted(term, loop.index, flags)
        builder.store(builder.fadd(builder.load(sums), term, flags=flags), sums)
    total = builder.load(sums)
    if form != Form.BOX:
        return total
    high, low = weighted(total, _INDEX(0), ["contract"]), weighted(total, _INDEX(1), [])
    return builder.fadd(high, low, flags=["contract"])


def _entry(builder: Any, address: Any, element: Any, k: Any) -> Any:
    return builder.load(builder.gep(pointer(builder, address, element), [k]), align=1)


def _store(builder: Any, vector: Any, address: Any) -> None:
    builder.store(vector, pointer(builder, address, vector.type), align=1)


def _lanewise(builder: Any, name: str, vector: Any) -> Any:
    kind = vector.type
    full_name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    return builder.call(
        cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), full_name), [vector]
    )
