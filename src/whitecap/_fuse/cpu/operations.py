"""The steps that work element by element."""

from collections.abc import Callable, Mapping, Sequence

from ..._core.arrays import DType
from ..program import DTYPES
from . import complexes, half, integers, reals
from .casts import cast, truth
from .lanes import Lanes, Value, parts_of, value_of, where_parts

_LOGICAL: dict[str, Callable[..., Value]] = {
    "logical_and": lambda x, y: truth(x) & truth(y),
    "logical_or": lambda x, y: truth(x) | truth(y),
    "logical_xor": lambda x, y: truth(x) ^ truth(y),
    "logical_not": lambda x: ~truth(x),
}
_UFUNCS: dict[str, Mapping[str, Callable[..., Value]]] = {
    "b": integers.BOOL_UFUNCS,
    "i": integers.UFUNCS,
    "u": integers.UFUNCS,
    "f": reals.UFUNCS,
    "c": complexes.UFUNCS,
}


def supports(op: str, dtypes: tuple[DType, ...]) -> bool:
    if not DTYPES.issuperset(dtypes):
        return False
    if len(set(dtypes)) == 1:
        return op in _LOGICAL or op in _UFUNCS[dtypes[0].kind]
    return op in integers.COMPARISONS and {dtype.name for dtype in dtypes} == {"int64", "uint64"}


def is_costly(op: str) -> bool:
    return op in reals.COSTLY_UFUNCS


def ufunc(op: str, *arguments: Value) -> Value:
    first, last = arguments[0], arguments[-1]
    if op in _LOGICAL:
        return _LOGICAL[op](*arguments)
    if not isinstance(first, Lanes) or not isinstance(last, Lanes):
        return complexes.UFUNCS[op](*arguments)
    if first.dtype != last.dtype:
        return integers.compare_mixed(op, first, last)
    return _UFUNCS[first.dtype.kind][op](*arguments)


def apply(op: str, dtype: DType, arguments: Sequence[Value]) -> Value:
    """The result is a scalar if all arguments are."""
    count = max(parts_of(argument)[0].count for argument in arguments)
    parts = [tuple(part.spread(count) for part in parts_of(argument)) for argument in arguments]
    if op == "cast":
        return cast(arguments[0], dtype)
    if op == "where":
        return value_of(where_parts(parts[0][0], parts[1], parts[2]))
    if op in ("real", "imag"):
        return parts[0][op == "imag"]
    result = ufunc(op, *map(value_of, parts))
    return cast(result, dtype) if dtype == half.HALF else result
