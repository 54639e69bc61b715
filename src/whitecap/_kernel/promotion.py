"""The types of numbers in a kernel.

As in NumPy, a Python float is weak: it takes the precision of what it meets, so that float32 stays float32.
Integers are weak beside floats too, and among themselves have 64 bits. Numba alone would double the precision
at each literal, and make the difference of two bytes unsigned.
"""

from typing import Any

from numba import types
from numba.core.imputils import lower_cast, lower_constant
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, models, register_model


class Weak(types.Type):
    """A Python float or complex number, held as its `strong` type."""

    def __init__(self, name: str, strong: Any) -> None:
        super().__init__(name)
        self.strong = strong

    def unify(self, typing: Any, other: Any) -> Any:
        return promoted(self, other) if is_number(other) else None

    def can_convert_to(self, typing: Any, other: Any) -> Any:
        if isinstance(other, Weak) or other == self.strong:
            return Conversion.safe if typing.can_convert(self.strong, strong(other)) else None
        return Conversion.unsafe if is_number(other) and typing.can_convert(self.strong, other) else None

    def can_convert_from(self, typing: Any, other: Any) -> Any:
        return Conversion.unsafe if is_number(other) and not is_inexact(other) else None


FLOAT, COMPLEX = Weak("float", types.float64), Weak("complex", types.complex128)


class WeakConstant:
    def __init__(self, value: complex) -> None:
        self.value, self._numba_type_ = value, COMPLEX if isinstance(value, complex) else FLOAT


@register_model(Weak)
class _WeakModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Weak) -> None:
        super().__init__(manager, kind, manager.lookup(kind.strong).get_value_type())


@lower_constant(Weak)
def _constant(context: Any, builder: Any, kind: Weak, constant: WeakConstant) -> Any:
    return context.get_constant_generic(builder, kind.strong, constant.value)


def _cast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return context.cast(builder, value, types.unliteral(strong(source)), strong(target))


lower_cast(Weak, Weak)(_cast)
for _other in (types.Number, types.Boolean):
    lower_cast(Weak, _other)(_cast)
    lower_cast(_other, Weak)(_cast)
for _other in (types.IntegerLiteral, types.BooleanLiteral):
    lower_cast(_other, Weak)(_cast)


def strong(kind: Any) -> Any:
    return kind.strong if isinstance(kind, Weak) else kind


def is_number(kind: Any) -> bool:
    return isinstance(kind, types.Number | types.Boolean | Weak)


def is_inexact(kind: Any) -> bool:
    return isinstance(strong(kind), types.Float | types.Complex)


def is_complex(kind: Any) -> bool:
    return isinstance(strong(kind), types.Complex)


def promoted(*kinds: Any) -> Any:
    """The type in which these numbers meet."""
    if not any(map(is_inexact, kinds)):
        return types.uint64 if types.uint64 in kinds else types.int64
    precisions = {getattr(kind, "underlying_float", kind) for kind in kinds}
    single, double, weak = (
        (types.complex64, types.complex128, COMPLEX)
        if any(map(is_complex, kinds))
        else (types.float32, types.float64, FLOAT)
    )
    return double if types.float64 in precisions else single if types.float32 in precisions else weak


def casting(source: Any, target: Any, *others: Any) -> Any:
    """The signature and code of an intrinsic that casts its first argument."""
    return target(source, *others), lambda context, builder, _, args: context.cast(
        builder, args[0], source, target
    )


@intrinsic(prefer_literal=True)
def strengthened(typing: Any, value: Any) -> Any:
    """For Numba's own functions, which know nothing of weak types."""
    return casting(value, strong(value))


@intrinsic
def like(typing: Any, value: Any, model: Any) -> Any:
    """The value in the type of `model`."""
    return casting(value, types.unliteral(model), model)


@intrinsic
def beside(typing: Any, value: Any, other: Any) -> Any:
    """The value in the type in which the two meet, for a choice between them."""
    return casting(value, value if value == other else promoted(value, other), other)
