"""The decorator."""

import dis
import functools
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any, Generic, ParamSpec, TypeVar

from .._interop.out_of_memory import explain
from .arguments import Arguments
from .explanation import Explanation, Recorder, copied
from .lazy import Lazy
from .trace import Trace

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def fuse(function: Callable[Parameters, Result]) -> "Fused[Parameters, Result]":
    """Run a function written with NumPy in as few kernels as possible, on the device that holds its data.

    The function runs on every call, with stand-ins for its array arguments. Ufuncs, operators, `where`,
    slices, in-place updates and reductions are put off and compiled together. Any other call, or a branch
    on a value, first evaluates what is pending. The result is NumPy's, in the arguments' kind of array.

    Parameters
    ----------
    function : callable
        A function or method of arrays of any kind, and of anything else.

    Returns
    -------
    callable
        It takes the same arguments. Its method `explain` takes them too, and shows the kernels and what
        broke the fusion.
    """
    if not callable(function):
        raise TypeError(f"fuse takes a function, not {function!r:.60}")
    return function if isinstance(function, Fused) else Fused(function)


class Fused(Generic[Parameters, Result]):
    def __init__(self, function: Callable[Parameters, Result]) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function = function

    def __call__(self, /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
        try:
            return self._call(args, kwargs, None)
        except (MemoryError, RuntimeError) as error:
            explain(error)
            raise

    def explain(self, /, *args: Parameters.args, **kwargs: Parameters.kwargs) -> Explanation:
        """The kernels of a call, and what broke the fusion, as text. The call runs on copies."""
        function = self._function
        if isinstance(function, types.MethodType):
            return Fused(function.__func__).explain(function.__self__, *args, **kwargs)
        recorder = Recorder(function)
        trial_args, trial_kwargs = copied((args, kwargs))
        self._call(trial_args, trial_kwargs, recorder)
        return recorder.explanation()

    def _call(self, args: Any, kwargs: dict[str, Any], recorder: Recorder | None) -> Any:
        arguments = Arguments((*args, *kwargs.values()) if kwargs else args)
        if arguments.has_proxies or not arguments.arrays:
            return self._function(*args, **kwargs)
        if (setting := arguments.setting()) is None:
            return self._traced(arguments, args, kwargs, recorder)
        with setting:
            return self._traced(arguments, args, kwargs, recorder)

    def _traced(
        self, arguments: Arguments, args: Any, kwargs: dict[str, Any], recorder: Recorder | None
    ) -> Any:
        if arguments.has_chunks:
            from . import chunked

            return chunked.call(self._function, arguments, args, kwargs)
        place = arguments.place()
        with place.current():
            trace = Trace(place, Lazy, recorder)
            arguments.enter(trace, _within_reach(self._function, arguments.objects))
            args = [*map(arguments.passed, args)]
            kwargs = kwargs and {name: arguments.passed(x) for name, x in kwargs.items()}
            if recorder:
                recorder.name_arguments(args, kwargs)
            try:
                result = self._function(*args, **kwargs)
            finally:
                trace.close()
                arguments.leave(place)
            return arguments.returned(result, place)

    def __get__(self, instance: Any, owner: type | None = None) -> Any:
        if instance is None or not isinstance(self._function, types.FunctionType):
            return self
        return Fused(types.MethodType(self._function, instance))

    def __repr__(self) -> str:
        return f"fuse({self._function!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        found: Any = sys.modules.get(self.__module__)
        for name in getattr(self, "__qualname__", "").split("."):
            found = getattr(found, name, None)
        return (_from_renamed, (self._renamed,)) if found is self else (fuse, (self._function,))

    @functools.cached_property
    def _renamed(self) -> Any:
        """The function under a name by which pickle finds it, since its own name now means this object."""
        function = self._function
        renamed = functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))
        renamed.__qualname__ += "._renamed"
        return renamed


def _from_renamed(renamed: Any) -> Any:
    return fuse(renamed.__wrapped__)


def _within_reach(function: Any, objects: list[Any]) -> list[Any]:
    """What the function's own code can name without an array argument: globals, closures and attributes."""
    if type(function) is types.MethodType:
        function, objects = function.__func__, [function.__self__, *objects]
    if type(function) is not types.FunctionType:
        return objects
    global_names, attributes = _names(function.__code__)
    found = [*objects, *map(function.__globals__.get, global_names)]
    for cell in function.__closure__ or ():
        try:  # noqa: SIM105
            found.append(cell.cell_contents)
        except ValueError:  # it has no value yet
            pass
    for each in objects:
        found += map(getattr(each, "__dict__", {}).get, attributes)
    return found


@functools.lru_cache(maxsize=1024)
def _names(code: types.CodeType) -> tuple[set[str], set[str]]:
    uses = [(each.opname, each.argval) for each in _instructions(code)]
    return {name for op, name in uses if op == "LOAD_GLOBAL"}, {
        name for op, name in uses if op == "LOAD_ATTR"
    }


def _instructions(code: types.CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _instructions(constant)
