"""A function with the present value of all that it reads, as a key that changes whenever one of them does."""

import dis
import functools
import struct
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numba.core.extending import _Intrinsic

from .._core.arrays import DType, Shape
from .._interop import NUMPY, library_of
from . import vocabulary
from .decorator import Kernel
from .errors import NEEDS_MEMORY, cannot_compile
from .packing import NUMBERS, computed_dtype

Path = tuple[str, ...]  # a global or closure variable, and the attributes taken from it

_MOST_TABLE_BYTES = 64 << 10  # each call compares them
_LIBRARIES = ("numpy", "scipy", "random", "cupy", "torch", "jax")
_LIKE_NUMPY = ("whitecap.numpy", "cupy")  # on numbers, their functions mean the same
_WHOLE = (*NUMBERS, tuple, list, np.ndarray)  # their attributes are the compiler's business
_REFUSED = {
    "RAISE_VARARGS": "a GPU cannot raise or assert",
    "PUSH_EXC_INFO": "a kernel cannot have try or with",
    "STORE_GLOBAL": "a kernel cannot assign to a global",
    "IMPORT_NAME": "imports belong outside the kernel",
    "LIST_APPEND": NEEDS_MEMORY,
    "YIELD_VALUE": "a kernel cannot have generators; write a loop",
    **dict.fromkeys(
        ("BUILD_MAP", "BUILD_CONST_KEY_MAP", "BUILD_SET"), "a kernel cannot have a dict or a set"
    ),
}


class Number(NamedTuple):
    kind: type
    bits: bytes | int  # unlike floats, they tell 0.0 from -0.0, and NaN equals itself

    @property
    def value(self) -> Any:
        if isinstance(self.bits, int):
            return self.kind(self.bits)
        value = complex(*struct.unpack("dd", self.bits))
        return self.kind(value if issubclass(self.kind, complex | np.complexfloating) else value.real)


class Contents(NamedTuple):
    dtype: DType
    shape: Shape
    data: bytes


class Items(NamedTuple):
    kind: type
    items: tuple[Any, ...]


class Snapshot(NamedTuple):
    """A value is a `Snapshot`, `Number`, `Contents`, `Items`, None, or a function of the vocabulary."""

    code: types.CodeType
    file: str  # which code objects do not compare
    values: tuple[tuple[Path, Any], ...]
    defaults: tuple[Any, ...]
    is_checked: bool  # it, or any kernel that it calls

    def with_callees(self) -> Iterator["Snapshot"]:
        yield self
        for _, value in self.values:
            if isinstance(value, Snapshot):
                yield from value.with_callees()


class _Unusable(Exception):
    pass


def snapshot(function: Any, callers: tuple[Any, ...] = ()) -> Snapshot:
    """Of a kernel, or of a plain function that one calls."""
    is_checked = isinstance(function, Kernel) and function._checked
    function = function.__wrapped__ if isinstance(function, Kernel) else function
    code, values = function.__code__, {}
    if function in callers:
        raise _Unusable("calls itself, and a kernel cannot recurse")
    callers = (*callers, function)
    for path, line in _reads(code, code.co_filename):
        try:
            path, value = _followed(function, path)
            values[path] = value = _frozen(value, callers)
        except _Unusable as reason:
            message = cannot_compile(
                callers[0].__name__, f"{'.'.join(path)} {reason}", code.co_filename, line
            )
            raise TypeError(message) from None
        is_checked = is_checked or (type(value) is Snapshot and value.is_checked)
    # The outermost function's defaults arrive as arguments.
    defaults = [_frozen(value, callers) for value in function.__defaults__ or ()] if len(callers) > 1 else []
    return Snapshot(code, code.co_filename, tuple(values.items()), tuple(defaults), is_checked)


@functools.lru_cache(maxsize=1024)
def _reads(code: types.CodeType, file: str) -> tuple[tuple[Path, int], ...]:
    """Each path with its first line. Bytecode serves where there is no source, as in a REPL."""
    lines: dict[Path, int] = {}
    for path, line in _paths_in(code, code, frozenset(code.co_freevars)):
        lines.setdefault(path, line)
    return tuple(lines.items())


def _paths_in(
    code: types.CodeType, owner: types.CodeType, free: frozenset[str]
) -> Iterator[tuple[Path, int]]:
    path: Path = ()
    line = code.co_firstlineno
    for instruction in dis.get_instructions(code):
        operation, argument = instruction.opname, instruction.argval
        if operation == "EXTENDED_ARG":
            continue
        if path and operation in ("LOAD_ATTR", "LOAD_METHOD") and not instruction.is_jump_target:
            path += (argument,)
            continue
        if path:
            yield path, line
        line = (instruction.positions and instruction.positions.lineno) or line
        is_outer = operation.endswith("_DEREF") and argument in free
        if reason := _REFUSED.get("STORE_GLOBAL" if is_outer and operation == "STORE_DEREF" else operation):
            raise TypeError(cannot_compile(owner.co_name, reason, code.co_filename, line))
        path = (argument,) if is_outer or operation == "LOAD_GLOBAL" else ()
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _paths_in(inner, owner, free.intersection(inner.co_freevars))


def _followed(function: Any, path: Path) -> tuple[Path, Any]:
    """As much of the path as leads through modules and other holders of settings, and the value there."""
    name, free, length = path[0], function.__code__.co_freevars, 1
    try:
        if name in free:
            value = function.__closure__[free.index(name)].cell_contents
        else:
            value = (
                function.__globals__[name] if name in function.__globals__ else function.__builtins__[name]
            )
        while length < len(path) and not isinstance(value, _WHOLE):
            if isinstance(value, types.ModuleType) and value.__name__ in _LIKE_NUMPY:
                value = np
            value, length = getattr(value, path[length]), length + 1
    except (KeyError, ValueError, AttributeError):
        raise _Unusable("is not defined") from None
    return path[:length], value


def _frozen(value: Any, callers: tuple[Any, ...]) -> Any:
    if value is None or vocabulary.is_known(value) or isinstance(value, _Intrinsic):
        return value
    if isinstance(value, NUMBERS):
        return _number(value)
    if isinstance(value, tuple):
        items = Items(type(value), tuple(_frozen(item, callers) for item in value))
        if not all(item is None or isinstance(item, Number | Items) for item in items.items):
            raise _Unusable("is a tuple, so it may hold only numbers")
        return items
    if isinstance(value, np.dtype):
        return _frozen(value.type, callers)
    value = getattr(value, "py_func", value) if callable(value) else value  # the function behind numba.njit
    if (
        isinstance(value, Kernel | types.FunctionType)
        and str(value.__module__).partition(".")[0] not in _LIBRARIES
    ):
        return snapshot(value, callers)
    if callable(value):
        raise _Unusable("is not among the functions that kernels can call")
    if isinstance(value, list | np.ndarray) and library_of(value) is NUMPY:
        return _contents(np.asarray(NUMPY.accept(value, "a kernel's global")))
    if hasattr(value, "shape"):
        raise _Unusable("is an array, but not NumPy's; pass it as an argument")
    raise _Unusable(
        f"is a {type(value).__name__}, and kernels read only numbers, tuples, arrays and functions"
    )


def _number(value: Any) -> Number:
    if isinstance(value, np.generic):
        kind: type = _computed(value.dtype).type
    else:
        kind = next(each for each in (bool, int, float, complex) if isinstance(value, each))
    if isinstance(value, int | np.integer | np.bool_):
        return Number(kind, int(value))
    return Number(kind, struct.pack("dd", value.real, value.imag))


def _contents(array: Any) -> Contents:
    if array.nbytes > _MOST_TABLE_BYTES:
        raise _Unusable(f"has over {_MOST_TABLE_BYTES} bytes; pass it as an argument")
    dtype = _computed(array.dtype)
    return Contents(dtype, array.shape, array.astype(dtype, copy=False).tobytes())


def _computed(dtype: DType) -> DType:
    if (computed := computed_dtype(dtype)) is None:
        raise _Unusable(f"has the dtype {dtype}, which kernels do not compute in")
    return computed
