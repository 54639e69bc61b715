"""What kernels need besides `registers` to run several dot products side by side."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .memory import pointer
from .registers import REGISTER_BYTES, Register, register_type
from .vectors import shuffled


@intrinsic
def read_register(typing: Any, address: Any, real: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(pointer(builder, args[0], register_type(real)), align=1)

    return Register(real)(types.int64, real), emit


@intrinsic
def write_totals(typing: Any, address: Any, registers: Any) -> Any:
    """Writes the sum over each register's lanes, one after the other. Their number is a power of two."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def folded(left: Any, right: Any, picks: range, distance: int) -> Any:
            halves = ([lane + offset for lane in picks] for offset in (0, distance))
            return builder.fadd(*(shuffled(builder, left, right, half) for half in halves))

        sums = cgutils.unpack_tuple(builder, args[1])
        lanes = sums[0].type.count
        cell = 16 * lanes // REGISTER_BYTES  # x86 adds neighbours cheaply only within 16 bytes
        while lanes > cell:
            lanes //= 2
            sums = [folded(each, each, range(lanes), lanes) for each in sums]
        for _ in range(cell.bit_length() - 1):
            if len(sums) > 1:
                pairs = zip(sums[::2], sums[1::2], strict=True)
                sums = [folded(left, right, range(0, 2 * lanes, 2), 1) for left, right in pairs]
            else:
                sums, lanes = [folded(sums[0], sums[0], range(0, lanes, 2), 1)], lanes // 2
        for at, each in enumerate(sums):
            target = builder.add(args[0], args[0].type(16 * at))
            builder.store(each, pointer(builder, target, each.type), align=1)

    return types.void(types.int64, registers), emit
