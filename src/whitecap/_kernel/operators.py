"""Python's operators under the rules of `promotion`. None of them raises an error, since a GPU could not."""

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.compiler import Flags
from numba.extending import intrinsic

from .arrays import is_for_gpu
from .errors import NEEDS_MEMORY, refusal
from .promotion import FLOAT, Weak, casting, is_complex, is_inexact, is_number, promoted, strong

_COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
_LOGICAL = (operator.and_, operator.or_, operator.xor)
_FOLDED = (operator.add, operator.sub, operator.mul)  # so that a local array's size can be a formula
_OTHERS = (operator.truediv, operator.floordiv, operator.mod, operator.pow, operator.lshift, operator.rshift)
_UNARY = (operator.neg, operator.pos, operator.invert, operator.not_)
_MOST_MULTIPLIED = 8  # of the exponents that are written out as products


def call_c(builder: Any, name: str, args: Sequence[Any]) -> Any:
    """A function of the C library, or of NVIDIA's, in the precision of its arguments."""
    symbol = "__nv_" * is_for_gpu(builder) + name + "f" * (args[0].type == ir.FloatType())
    kind = ir.FunctionType(args[0].type, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, kind, symbol)
    if not is_for_gpu(builder):  # errno is of no interest, so LLVM may use an instruction
        function.attributes.add("readnone")
    return builder.call(function, args)


def _quotient(x: Any, y: Any) -> Any:
    """Of complex numbers, scaled so that no square overflows."""
    scale = abs(y.real) + abs(y.imag)
    unit = complex(y.real / scale, y.imag / scale)
    product, norm = x * unit.conjugate(), (unit.real**2 + unit.imag**2) * scale
    return complex(product.real / norm, product.imag / norm)


def _divided(context: Any, builder: Any, signature: Any, values: Sequence[Any]) -> Any:
    """Calls `_quotient`. On the CPU, Numba would by default let it raise ZeroDivisionError."""
    if is_for_gpu(builder):
        return context.compile_internal(builder, _quotient, signature, values)
    flags = Flags()
    flags.error_model = "numpy"
    compiled = context.compile_subroutine(builder, _quotient, signature, flags=flags)
    return context.call_internal(builder, compiled.fndesc, signature, values)


def _floored(builder: Any, x: Any, y: Any) -> tuple[Any, Any]:
    """`divmod` of floats. Numba's rests on an instruction that a GPU only approximates."""
    zero, one = x.type(0), x.type(1)
    rest, ratio = call_c(builder, "fmod", [x, y]), builder.fdiv(x, y)
    whole = call_c(builder, "rint", [builder.fdiv(builder.fsub(x, rest), y)])
    is_exact = builder.fcmp_ordered("==", rest, zero)
    signs_differ = builder.xor(*(builder.fcmp_ordered("<", each, zero) for each in (rest, y)))
    overshoots = builder.and_(signs_differ, builder.not_(is_exact))
    whole = call_c(builder, "copysign", [builder.select(overshoots, builder.fsub(whole, one), whole), ratio])
    rest = call_c(builder, "copysign", [builder.select(overshoots, builder.fadd(rest, y), rest), y])
    return builder.select(builder.fcmp_ordered("==", y, zero), ratio, whole), rest


def _operand_types(function: Any, kinds: Sequence[Any]) -> list[Any]:
    if any(isinstance(kind, types.Array) for kind in kinds):
        raise refusal(NEEDS_MEMORY)
    kinds = list(map(types.unliteral, kinds))
    is_logical = function in (*_LOGICAL, operator.invert) and all(kind == types.boolean for kind in kinds)
    has_integer = not all(map(is_inexact, kinds))
    if is_logical or not all(map(is_number, kinds)) or (function in _COMPARISONS and has_integer):
        return kinds
    return [promoted(*kinds, *[FLOAT] * (function is operator.truediv))] * len(kinds)


def _typed(function: Any, typing: Any, *kinds: Any) -> Any:
    literals: list[Any] = [
        kind.literal_value if isinstance(kind, types.IntegerLiteral) else None for kind in kinds
    ]
    if function in _FOLDED and None not in literals and abs(folded := function(*literals)) < 2**63:
        return types.literal(folded)(*kinds), lambda context, *_: context.get_constant(types.int64, folded)
    operands = _operand_types(function, kinds)
    is_product = function is operator.pow and literals[1] in range(1, _MOST_MULTIPLIED + 1)
    theirs = typing.resolve_value_type(operator.mul if is_product else function)
    try:
        inner = theirs.get_call_type(typing, tuple(map(strong, operands)), {})
    except Exception:
        raise refusal(f"there is no {function.__name__}({', '.join(map(str, operands))})") from None
    result = inner.return_type
    if isinstance(operands[0], Weak) and is_inexact(result):
        result = operands[0] if is_complex(result) else FLOAT

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = [
            context.cast(builder, context.cast(builder, arg, kind, operand), operand, wanted)
            for arg, kind, operand, wanted in zip(args, kinds, operands, inner.args, strict=True)
        ]
        apply = context.get_function(theirs, inner)
        if is_product:
            return functools.reduce(lambda x, y: apply(builder, (x, y)), values[:1] * literals[1])
        if function is operator.pow and isinstance(inner.return_type, types.Float):
            return call_c(builder, "pow", values)
        if function in (operator.floordiv, operator.mod) and isinstance(inner.return_type, types.Float):
            return _floored(builder, *values)[function is operator.mod]
        if function is operator.truediv and is_complex(result):
            return _divided(context, builder, inner, values)
        return apply(builder, values)

    return result(*kinds), emit


def _binary(function: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(lambda typing, x, y: _typed(function, typing, x, y))


def _unary(function: Callable[..., Any]) -> Any:
    return intrinsic(lambda typing, x: _typed(function, typing, x))


@intrinsic
def _python_float(typing: Any, x: Any) -> Any:
    if not is_number(x) or is_complex(x):
        raise refusal(f"float takes a real number, and got: {x}")
    return casting(x, FLOAT)


OPERATORS: dict[Any, Any] = {
    **{function: _binary(function) for function in (*_COMPARISONS, *_LOGICAL, *_FOLDED, *_OTHERS)},
    **{function: _unary(function) for function in (*_UNARY, abs)},
    float: _python_float,
}
