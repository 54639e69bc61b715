"""What a traced operation does to shapes and dtypes. NumPy decides, and its answers are remembered.

A tape is a list of entries, each a rule and its operands. An array operand is the position of the entry that
made its block, which is called its slot; a scalar is its position among the tape's scalars.
"""

import dataclasses
import functools
import math
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .._core.arrays import DType, Shape
from .._core.cached import cached
from .forms import MOST_REMEMBERED, Form, dense, memory_order
from .program import DTYPES, Emitter

Operand: TypeAlias = Form | type  # a scalar is known by its type alone
Entry: TypeAlias = tuple[Any, ...]

_WEAK = {int: 0, float: 0.0, complex: 0j}  # Python's numbers, which take the other operand's precision
SCALAR_TYPES = frozenset({bool, *_WEAK, np.longlong, np.ulonglong, *(dtype.type for dtype in DTYPES)})
_BOOL = np.dtype(bool)
_UFUNC_HOMES = ("numpy._core.umath", "scipy.special._ufuncs")


class Unfusable(Exception):
    """The operation must run in the array's own library. The message says why."""


class NumPyDecides(Unfusable):
    """It must run in NumPy itself, which is likely to raise an error or to warn."""


@dataclasses.dataclass(frozen=True, eq=False)
class Rule:
    """| op | The entry |
    |---|---|
    | "given", "empty" | A block that is in memory already; a new one without values |
    | "assign" | Writes the second operand into the first |
    | "cast", "where", a ufunc's name | A new block, of operands in the result's shape |
    | One of `REDUCTIONS` | A new block, reduced along `axes` |
    """

    op: str
    result: Form | None = None
    operands: tuple[Form | None, ...] = ()  # None for a scalar
    dtypes: tuple[DType, ...] = ()  # to which the operands are cast first
    axes: tuple[int, ...] = ()

    @cached
    def scalar_types(self) -> tuple[tuple[int, Any], ...]:
        """Each operand's position, with the type that it is converted to if it is a scalar."""
        return tuple((at, None if self.operands[at] else dtype.type) for at, dtype in enumerate(self.dtypes))


GIVEN = Rule("given")


def remembered(ask: Callable[..., Any]) -> Callable[..., Any]:
    """Caches a question to NumPy. What it refuses is left to the real call, so that the error is its own."""

    def answer(*question: Any) -> Any:
        try:
            return ask(*question)
        except (TypeError, ValueError, IndexError, OverflowError):
            raise NumPyDecides("NumPy may refuse these arguments") from None

    return functools.lru_cache(MOST_REMEMBERED, typed=True)(answer)


def is_standard(ufunc: Any) -> bool:
    """Whether it is NumPy's or SciPy's. Kernels know ufuncs by name, and anyone's may bear the same one."""
    return any(getattr(sys.modules.get(home), ufunc.__name__, None) is ufunc for home in _UFUNC_HOMES)


@remembered
def ufunc_rule(ufunc: np.ufunc, emitter: Emitter, dtype: DType | None, *operands: Operand) -> Rule:
    if not is_standard(ufunc):
        raise Unfusable("it is neither NumPy's nor SciPy's")
    given = [each if each in _WEAK else _dtype(each) for each in operands]
    options: dict[str, Any] = {} if dtype is None else {"signature": (*[None] * ufunc.nin, dtype)}
    *dtypes, result = ufunc.resolve_dtypes((*given, None), **options)
    if not (DTYPES.issuperset((*dtypes, result)) and emitter.supports(ufunc.__name__, tuple(dtypes))):
        raise Unfusable(f"no kernel has it for {', '.join(map(str, dtypes))}")
    return _elementwise(ufunc.__name__, result, tuple(dtypes), operands)


@remembered
def where_rule(*operands: Operand) -> Rule:
    dtype = common_dtype(*operands[1:])
    rule = _elementwise("where", dtype, (_BOOL, dtype, dtype), operands)
    return rule if rule.result and rule.result.shape else dataclasses.replace(rule, result=dense(dtype, ()))


@remembered
def common_dtype(*operands: Any) -> DType:
    return np.result_type(*(_WEAK[each] if each in _WEAK else _dtype(each) for each in operands))


@remembered
def cast_rule(source: Operand, result: Form) -> Rule:
    _check_cast(source, result)
    return Rule("cast", result, (_stretched(source, result.shape),), (result.dtype,))


@remembered
def empty_rule(result: Form) -> Rule:
    _check_cast(result, result)
    return Rule("empty", result)


@remembered
def assign_rule(target: Form, source: Operand) -> Rule:
    if not target.is_writable or target.may_repeat:
        raise NumPyDecides("the target is read-only, or its elements share memory")
    _check_cast(source, target)
    return Rule("assign", None, (target, _stretched(source, target.shape)), (target.dtype,) * 2)


@remembered
def reduction_rule(op: str, source: Form, axes: Shape, keeps_axes: bool, dtype: DType) -> Rule:
    """`dtype` is the one to reduce in."""
    kept = [axis for axis in range(len(source.shape)) if keeps_axes or axis not in axes]
    shape = tuple(1 if axis in axes else source.shape[axis] for axis in kept)
    if op.startswith("arg"):
        result = dense(np.dtype(np.int64), shape, None, not shape)
    else:
        result = dense(dtype, shape, [kept.index(axis) for axis in source.order if axis in kept], not shape)
    _check_cast(source, dense(dtype, source.shape))
    return Rule(op, result, (source,), (dtype,), axes)


@remembered
def like(source: Form, dtype: DType, order: str, is_scalar: bool) -> Form:
    """The form of a new array of the same shape, in one of NumPy's four orders."""
    axes = range(len(source.shape))
    if order == "A":
        order = "F" if source.steps == dense(source.dtype, source.shape, axes[::-1]).steps else "C"
    if order not in ("K", "C", "F"):
        raise ValueError(order)
    by_stride = sorted(axes, key=lambda axis: -abs(source.strides[axis]))
    return dense(dtype, source.shape, {"K": by_stride, "C": axes, "F": axes[::-1]}[order], is_scalar)


def _elementwise(op: str, dtype: DType, dtypes: tuple[DType, ...], operands: tuple[Operand, ...]) -> Rule:
    shape = np.broadcast_shapes(*(each.shape for each in operands if isinstance(each, Form)))
    forms = tuple(_stretched(each, shape) for each in operands)
    order = memory_order([each.steps for each in forms if each] or [()])
    return Rule(op, dense(dtype, shape, order, not shape), forms, dtypes)


def _dtype(operand: Operand) -> DType:
    return operand.dtype if isinstance(operand, Form) else np.dtype(operand)


def _stretched(operand: Operand, shape: Shape) -> Form | None:
    if not math.prod(shape):
        raise NumPyDecides("the array is empty")
    if not isinstance(operand, Form):
        return None
    if np.broadcast_shapes(operand.shape, shape) != shape:
        raise ValueError(shape)
    return operand.stretched(shape)


def _check_cast(source: Operand, result: Form) -> None:
    if result.dtype not in DTYPES:
        raise NumPyDecides(f"no kernel has {result.dtype}")
    if not result.size or (isinstance(source, Form) and not source.size):
        raise NumPyDecides("the array is empty")
    if _dtype(source).kind == "c" and result.dtype.kind not in "cb":
        raise NumPyDecides("it discards imaginary parts")
