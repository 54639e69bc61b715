"""The vector steps of binary morphology: 64 samples to a word and back, and a rule on a group of words."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .memory import pointer
from .registers import in_every_lane

GROUP_WORDS = 32
_WORD = ir.IntType(64)
_GROUP = ir.VectorType(_WORD, GROUP_WORDS)


@intrinsic
def nonzero_bits(typing: Any, address: Any, value_bits: Any, like: Any) -> Any:
    """A bit for each of 64 samples as wide as `like`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.VectorType(args[2].type, 64)
        samples = builder.load(pointer(builder, args[0], kind), align=1)
        values = builder.and_(samples, in_every_lane(builder, builder.trunc(args[1], kind.element), kind))
        return builder.bitcast(builder.icmp_unsigned("!=", values, kind(None)), _WORD)

    return types.int64(types.int64, types.int64, like), emit


@intrinsic
def write_bits(typing: Any, address: Any, word: Any) -> Any:
    """A boolean for each of a word's bits."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.VectorType(ir.IntType(8), 64)
        booleans = builder.zext(builder.bitcast(args[1], ir.VectorType(ir.IntType(1), 64)), kind)
        builder.store(booleans, pointer(builder, args[0], kind), align=1)

    return types.void(types.int64, types.int64), emit


@intrinsic
def step_group(
    typing: Any, source: Any, target: Any, live: Any, terms: Any, count: Any, inverted: Any
) -> Any:
    """Says whether any bit changed. Each term is three words: a distance in bytes, a shift and a flip."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        source, target, live, terms, count, inverted = args

        def group(address: Any) -> Any:
            return builder.load(pointer(builder, address, _GROUP), align=1)

        def spread(word: Any) -> Any:
            return in_every_lane(builder, word, _GROUP)

        funnel = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_GROUP, [_GROUP] * 3), f"llvm.fshr.v{GROUP_WORDS}i64"
        )
        verdict = cgutils.alloca_once_value(builder, _GROUP([-1] * GROUP_WORDS))
        with cgutils.for_range(builder, count) as loop:
            term = builder.gep(pointer(builder, terms, ir.ArrayType(_WORD, 3)), [loop.index])
            distance, shift, flip = cgutils.unpack_tuple(builder, builder.load(term), 3)
            address = builder.add(source, distance)

            def require(bits: Any) -> None:
                builder.store(builder.and_(builder.load(verdict), builder.xor(bits, spread(flip))), verdict)

            with builder.if_else(builder.icmp_unsigned("==", shift, _WORD(0))) as (aligned, straddling):
                with aligned:
                    require(group(address))
                with straddling:
                    high = group(builder.add(address, _WORD(8)))
                    require(builder.call(funnel, [high, group(address), spread(shift)]))
        before = group(source)
        differences = builder.xor(builder.xor(builder.load(verdict), spread(inverted)), before)
        changes = builder.and_(differences, group(live))
        builder.store(builder.xor(before, changes), pointer(builder, target, _GROUP), align=1)
        any_of = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_WORD, [_GROUP]), f"llvm.vector.reduce.or.v{GROUP_WORDS}i64"
        )
        return builder.icmp_unsigned("!=", builder.call(any_of, [changes]), _WORD(0))

    return types.boolean(*[types.int64] * 6), emit
