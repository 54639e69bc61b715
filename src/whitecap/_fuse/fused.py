"""The decorator."""

import functools
import sys
import types
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

from .._core.cached import cached
from .._interop.out_of_memory import explain
from .._interop.uncompiled import uncompiled
from . import tuning
from .arguments import Arguments
from .explanation import Explanation, Recorder, copied
from .lazy import Lazy
from .reads import within_reach
from .repeats import Latest, Witness, circumstances
from .trace import Trace

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def fuse(function: Callable[Parameters, Result], /) -> "Fused[Parameters, Result]":
    """Run a function written with NumPy in as few kernels as possible, on the device that holds its data.

    The function is run with stand-ins for its array arguments. Ufuncs, operators, `where`,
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
        self._latest = Latest([])
        self._unchecked = 0  # calls to go before the next is compared with the latest

    @uncompiled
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
            return self._placed(arguments, args, kwargs, recorder)
        with setting:
            return self._placed(arguments, args, kwargs, recorder)

    def _placed(
        self, arguments: Arguments, args: Any, kwargs: dict[str, Any], recorder: Recorder | None
    ) -> Any:
        if arguments.has_chunks:
            from . import chunked

            return chunked.call(self._function, arguments, args, kwargs)
        function, place, latest, witness = self._function, arguments.place(), self._latest, None
        self._unchecked -= 1
        is_checked = self._unchecked < 0 and not recorder
        seen = circumstances(function, place, arguments.arrays, args, kwargs) if is_checked else None
        with place.current():
            if seen and not latest.is_like(seen):
                self._latest = Latest(seen)
                self._unchecked = (
                    tuning.UNCHECKED_CALLS if latest.circumstances and not latest.was_watched else 0
                )
            elif seen and latest.replay:
                return arguments.returned(latest.replay(arguments.arrays), place)
            elif seen and not latest.was_watched:
                witness = Witness()
            trace = Trace(place, Lazy, recorder or witness)
            arguments.enter(trace, [] if seen else within_reach(function, arguments.objects))
            result = self._traced(trace, arguments, args, kwargs)
            if seen and witness:
                self._latest = Latest(seen, True, witness.replay(result))
            return arguments.returned(result, place)

    def _traced(self, trace: Trace, arguments: Arguments, args: Any, kwargs: dict[str, Any]) -> Any:
        args = [*map(arguments.passed, args)]
        kwargs = kwargs and {name: arguments.passed(x) for name, x in kwargs.items()}
        if trace.observer:
            trace.observer.began(trace, args, kwargs)
        try:
            return self._function(*args, **kwargs)
        finally:
            trace.close()
            arguments.leave(trace.place)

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

    @cached
    def _renamed(self) -> Any:
        """The function under a name by which pickle finds it, since its own name now means this object."""
        function = self._function
        renamed = functools.wraps(function)(lambda *args, **kwargs: function(*args, **kwargs))
        renamed.__qualname__ += "._renamed"
        return renamed


def _from_renamed(renamed: Any) -> Any:
    return fuse(renamed.__wrapped__)
