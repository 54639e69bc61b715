"""Questions about RUN consecutive samples of a float array, answered without branches.

A run starts at the index `first`. A set of its samples is an integer, with bit 0 for the first.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .vectors import shuffled

RUN = 8


def _run_at(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    vector = ir.VectorType(context.get_value_type(signature.args[0].dtype), RUN)
    return builder.load(builder.bitcast(builder.gep(data, [args[1]]), ir.PointerType(vector)), align=1)


def _comparison(x: Any, holds_for_nan: bool, relation: str) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        run = _run_at(context, builder, signature, args)
        seeded = builder.insert_element(run, args[2], ir.IntType(32)(0))
        compare = builder.fcmp_unordered if holds_for_nan else builder.fcmp_ordered
        mask = compare(relation, run, shuffled(builder, seeded, seeded, [0] * RUN))
        return builder.zext(builder.bitcast(mask, ir.IntType(RUN)), ir.IntType(64))

    return types.int64(x, types.int64, x.dtype), emit


@intrinsic
def not_at_most(typing: Any, x: Any, first: Any, value: Any) -> Any:
    return _comparison(x, True, ">")


@intrinsic
def equal_to(typing: Any, x: Any, first: Any, value: Any) -> Any:
    return _comparison(x, False, "==")


@intrinsic
def least_of(typing: Any, x: Any, first: Any, chosen: Any) -> Any:
    """Infinity if none is chosen. None of the chosen may be NaN."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        run = _run_at(context, builder, signature, args)
        mask = builder.bitcast(builder.trunc(args[2], ir.IntType(RUN)), ir.VectorType(ir.IntType(1), RUN))
        run = builder.select(mask, run, ir.Constant(run.type, [math.inf] * RUN))
        while (half := run.type.count // 2) > 0:
            a, b = (shuffled(builder, run, run, list(range(at, at + half))) for at in (0, half))
            run = builder.select(builder.fcmp_ordered("<", a, b), a, b)
        return builder.extract_element(run, ir.IntType(32)(0))

    return x.dtype(x, types.int64, types.int64), emit
