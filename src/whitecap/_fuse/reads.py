"""What a function's code can read besides its arguments."""

import builtins
import dis
import functools
import types
from collections.abc import Iterator
from typing import Any, NamedTuple

_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
# By how their names start. None writes a global or an attribute, imports, yields, or makes a function.
_PLAIN_OPERATIONS = (
    *_ATTRIBUTES, "BINARY_", "BUILD_SLICE", "BUILD_TUPLE", "CALL", "COMPARE_OP", "COPY", "END_FOR",
    "EXTENDED_ARG", "FOR_ITER", "GET_ITER", "JUMP_", "KW_NAMES", "LOAD_CONST", "LOAD_DEREF", "LOAD_FAST",
    "LOAD_GLOBAL", "LOAD_SMALL_INT", "NOP", "NOT_TAKEN", "POP_", "PRECALL", "PUSH_NULL", "RESUME",
    "RETURN_CONST", "RETURN_VALUE", "STORE_FAST", "STORE_SLICE", "STORE_SUBSCR", "SWAP", "TO_BOOL", "UNARY_",
    "UNPACK_SEQUENCE",
)  # fmt: skip
_UNDEFINED = object()


class _Reads(NamedTuple):
    names: list[tuple[str | int, tuple[str, ...]]]  # a global or a cell's number, and the attributes after it
    attributes: set[str]
    is_plain: bool


def within_reach(function: Any, objects: list[Any]) -> list[Any]:
    """What the function's own code can name without an array argument: globals, closures and attributes."""
    if type(function) is types.MethodType:
        function, objects = function.__func__, [function.__self__, *objects]
    if type(function) is not types.FunctionType:
        return objects
    found = [*objects, *named_values(function)]
    for each in objects:
        found += map(getattr(each, "__dict__", {}).get, _reads(function.__code__).attributes)
    return found


def is_plain(function: Any) -> bool:
    """Whether all that it does follows from its arguments, its defaults and its `named_values`."""
    return type(function) is types.FunctionType and _reads(function.__code__).is_plain


def named_values(function: Any) -> list[Any]:
    """Its globals and closure variables as they are now, with a module's members in place of the module."""
    found, scope = [], function.__globals__
    for name, attributes in _reads(function.__code__).names:
        if type(name) is str:
            value = scope[name] if name in scope else getattr(builtins, name, _UNDEFINED)
        else:
            try:
                value = function.__closure__[name].cell_contents
            except ValueError:  # it has no value yet
                value = _UNDEFINED
        for attribute in attributes:
            if type(value) is not types.ModuleType:
                break
            value = value.__dict__.get(attribute, _UNDEFINED)
        found.append(value)
    return found


@functools.lru_cache(maxsize=1024)
def _reads(code: types.CodeType) -> _Reads:
    names: list[tuple[str | int, list[str]]] = []
    uses, chain = [(each.opname, each.argval) for each in _instructions(code)], []
    for operation, name in uses:
        if operation in _ATTRIBUTES:
            chain.append(name)
            continue
        chain = []
        if operation == "LOAD_GLOBAL":
            names.append((name, chain))
        elif operation == "LOAD_DEREF" and name in code.co_freevars:
            names.append((code.co_freevars.index(name), chain))
    attributes = {name for operation, name in uses if operation in _ATTRIBUTES}
    return _Reads(
        list(dict.fromkeys((name, tuple(chain)) for name, chain in names)),
        attributes,
        all(operation.startswith(_PLAIN_OPERATIONS) for operation, _ in uses)
        and not any(name.startswith("_") for name in attributes),
    )


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)
