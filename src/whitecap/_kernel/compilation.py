"""From a snapshot to running code, for either device."""

import functools
import types as python_types
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numba
from numba import types
from numba.np.numpy_support import as_dtype

from .._core.arrays import DType
from .._interop.compiler_lock import COMPILER_LOCK
from . import vocabulary
from .arrays import Table, View
from .errors import ESCAPES, cannot_compile, explained, is_from_compiler
from .loops import Body
from .packing import TupleForm, type_of, unpacker
from .promotion import WeakConstant, is_number, strong
from .rewriting import USERS_MODULE
from .snapshot import Contents, Items, Number, Snapshot

Launch = Callable[[int, Sequence[int]], None]  # takes the number of indices, and the words
Result = TypeVar("Result")
MOST_KEPT = 256


class Device(Hashable, Protocol):
    def record_address(self) -> int: ...

    def take_record(self) -> list[int]:
        """Waits for the kernel, and clears its record of a fault."""

    def function(self, python_function: Callable[..., Any]) -> Any:
        """The function for compiled code to call."""

    def launcher(self, step: Any, unpack: Any, word_count: int) -> Launch:
        """`unpack(words)` gives the shape and the arguments, for the Python `step(index, arguments)`."""


class Results(NamedTuple):
    dtypes: tuple[DType, ...]
    is_tuple: bool


def _kept(compile_: Callable[..., Result]) -> Callable[..., Result]:
    """Compiles once, however many threads ask at once. A failure is kept too, and explained."""

    @functools.lru_cache(MOST_KEPT)
    def attempt(function: Snapshot, name: str, *args: Any) -> Any:
        try:
            return compile_(function, name, *args)
        except Exception as error:
            if not is_from_compiler(error):
                raise
            users = [each.code for each in function.with_callees() if each.code.co_name == name]
            return explained(error, name, users + [each.code for each in function.with_callees()])

    @functools.lru_cache(MOST_KEPT)
    def attempt_in_turn(*args: Any) -> Any:
        with COMPILER_LOCK:
            return attempt(*args)

    def compiled(*args: Any) -> Any:
        if isinstance(found := attempt_in_turn(*args), Exception):
            raise type(found)(*found.args)
        return found

    return compiled


@_kept
def results_of(function: Snapshot, name: str, device: Device, forms: TupleForm) -> Results:
    record = _record_for(function, device)
    callee, kinds = _callable(function, device, record), tuple(type_of(forms, record))
    callee.get_call_template(kinds, {})
    result = callee.overloads[kinds].signature.return_type
    parts = list(result) if isinstance(result, types.BaseTuple) else [result]
    if not parts or not all(map(is_number, parts)):
        reason = (
            f"to be mapped, it must return a number or a tuple of numbers on every path, not {result}; "
            f"a kernel that writes to its arrays is called as {name}[shape](...)"
        )
        raise TypeError(cannot_compile(name, reason, function.file, function.code.co_firstlineno))
    return Results(
        tuple(as_dtype(types.unliteral(strong(part))) for part in parts), isinstance(result, types.BaseTuple)
    )


@_kept
def launcher(
    function: Snapshot, name: str, device: Device, body: Body, forms: TupleForm, words: int
) -> Launch:
    """`forms` are those of the shape and of the body's arguments."""
    record = _record_for(function, device)
    step = body(_callable(function, device, record))
    launch = device.launcher(step, unpacker(type_of(forms, record)), words)
    for each in function.with_callees():
        _refuse_escaping_arrays(each, name, _callable(each, device, record))
    return launch


def _record_for(function: Snapshot, device: Device) -> int:
    return device.record_address() if function.is_checked else 0


def _refuse_escaping_arrays(function: Snapshot, name: str, callee: Any) -> None:
    """Numba refuses a bare array, but not one inside a tuple."""

    def holds_array(kind: Any) -> bool:
        kind = kind.type if isinstance(kind, types.Optional) else kind
        return isinstance(kind, View) or (isinstance(kind, types.BaseTuple) and any(map(holds_array, kind)))

    results = (compiled.signature.return_type for compiled in callee.overloads.values())
    if any(vocabulary.allocates(value) for _, value in function.values) and any(map(holds_array, results)):
        raise TypeError(cannot_compile(name, ESCAPES, function.file, function.code.co_firstlineno))


@functools.lru_cache(4 * MOST_KEPT)
def _callable(function: Snapshot, device: Device, record: int) -> Any:
    """The same bytecode, in a namespace of its own that holds the snapshot's values."""

    def thawed(value: Any) -> Any:
        if isinstance(value, Snapshot):
            return _callable(value, device, record)
        if isinstance(value, Number):
            return WeakConstant(value.value) if value.kind in (float, complex) else value.value
        if isinstance(value, Contents):
            view = View(numba.from_dtype(value.dtype), len(value.shape), "C", True, record)
            return Table(view, value.shape, value.data)
        if isinstance(value, Items):
            return getattr(value.kind, "_make", tuple)(map(thawed, value.items))
        return vocabulary.translated(value, record) if vocabulary.is_known(value) else value

    namespace: dict[str, Any] = {"__name__": USERS_MODULE}
    for (*holders, last), value in function.values:
        scope = namespace
        for holder in holders:
            scope = vars(scope.setdefault(holder, python_types.ModuleType(holder)))
        scope[last] = thawed(value)
    cells = tuple(python_types.CellType(namespace.get(name)) for name in function.code.co_freevars)
    defaults = tuple(map(thawed, function.defaults)) or None
    return device.function(python_types.FunctionType(function.code, namespace, None, defaults, cells))
