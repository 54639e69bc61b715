"""A vector of floats for Numba. LLVM maps it to whatever registers the processor has."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from .memory import pointer
from .tuning import VECTOR_BYTES


class Vector(types.Type):
    def __init__(self, element: Any) -> None:
        self.element = element
        self.lanes = VECTOR_BYTES * 8 // element.bitwidth
        super().__init__(name=f"Vector({element})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.element).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def shuffled(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(
        first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), picks)
    )


@intrinsic
def splat(typing: Any, value: Any) -> Any:
    vector = Vector(value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        blank = ir.Constant(context.get_value_type(vector), ir.Undefined)
        seeded = builder.insert_element(blank, args[0], ir.IntType(32)(0))
        return shuffled(builder, seeded, blank, [0] * vector.lanes)

    return vector(value), emit


@intrinsic
def read_vector(typing: Any, address: Any, like: Any) -> Any:
    vector = Vector(like)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(pointer(builder, args[0], context.get_value_type(vector)), align=1)

    return vector(types.int64, like), emit


@intrinsic
def multiply_add(typing: Any, left: Any, right: Any, addend: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = args[0].type
        name = f"llvm.fmuladd.v{left.lanes}f{left.element.bitwidth}"
        return builder.call(
            cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * 3), name), args
        )

    return left(left, right, addend), emit


@intrinsic
def add(typing: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.fadd(*args)

    return left(left, right), emit
