"""The vector step that turns runs back into pixels, with no branch on where they start."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .memory import pointer
from .registers import in_every_lane

PAINTED = 8
_WORD, _PLACE = ir.IntType(64), ir.IntType(32)


@intrinsic
def paint_pixels(typing: Any, target: Any, values: Any, bits: Any, starts: Any, background: Any) -> Any:
    """Writes eight pixels. `values` points at the first one's run, so `starts` omits that pixel."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target, values, bits, starts, background = args
        kind = ir.VectorType(background.type, PAINTED)

        def flags(word: Any) -> Any:
            return builder.bitcast(builder.trunc(word, ir.IntType(8)), ir.VectorType(ir.IntType(1), PAINTED))

        # Products spread the bits to one a byte, and add up the bytes.
        spread = builder.and_(builder.mul(starts, _WORD(0x0002040810204081)), _WORD(0x0101010101010101))
        sums = builder.mul(spread, _WORD(0x0101010101010101))
        places = builder.bitcast(sums, ir.VectorType(ir.IntType(8), PAINTED))
        places = builder.zext(places, ir.VectorType(background.type, PAINTED))
        choices, chosen = builder.load(pointer(builder, values, kind), align=1), kind(None)
        for lane in map(_PLACE, range(PAINTED)):  # LLVM makes one permutation of this
            choice = builder.extract_element(choices, builder.extract_element(places, lane))
            chosen = builder.insert_element(chosen, choice, lane)
        pixels = builder.select(flags(bits), chosen, in_every_lane(builder, background, kind))
        builder.store(pixels, pointer(builder, target, kind), align=1)

    return types.void(types.int64, types.int64, types.int64, types.int64, background), emit
