"""Runs a call that has no kernel on real arrays, and goes on tracing its result."""

import contextlib
import functools
import inspect
import numbers
import operator
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._interop.exchange.conversion import leaves, mapped_over
from . import on_gpu
from .forms import dense, form
from .place import distance, form_of, share_memory
from .program import DTYPES
from .trace import Trace, Traced

_WITHOUT_MEMORY = (numbers.Number, np.generic, np.dtype, str, bytes, slice, type, type(None))
CHANGE_THEIR_FIRST = (
    np.copyto, np.put, np.putmask, np.place, np.put_along_axis, np.fill_diagonal, operator.setitem, setattr,
    operator.iadd, operator.isub, operator.imul, operator.itruediv, operator.ifloordiv, operator.imod,
    operator.ipow, operator.imatmul, operator.iand, operator.ior, operator.ixor, operator.ilshift,
    operator.irshift,
)  # fmt: skip
_METHODS_THAT_CHANGE = (".at", "ndarray.sort", "ndarray.partition", "ndarray.put", "ndarray.fill")


class Call:
    """One call, after all that was pending has been evaluated."""

    def __init__(
        self, trace: Trace, args: Any, kwargs: dict[str, Any], targets: Collection[Any], reason: str
    ) -> None:
        """`targets` are the arguments that it writes to."""
        self._trace, self._place, self._arguments, self._targets = trace, trace.place, (args, kwargs), targets
        given = {id(x): x for x in leaves(self._arguments)}.values()
        self.proxies = [x for x in given if self._is_ours(x)]
        self._untraced = [x for x in given if issubclass(type(x), np.ndarray) or self._place.holds(x)]
        self._has_strangers = any(isinstance(x, Traced) and not self._is_ours(x) for x in given)
        self._known: dict[int, tuple[Any, Any]] = {}  # by the id of a real array: it, and what it stands for
        trace.run(reason)
        for target in filter(self._is_ours, targets):
            trace.claim(target._block)

    def _is_ours(self, x: Any) -> bool:
        return isinstance(x, Traced) and x._trace is self._trace

    def as_numpy(self, function: Callable[..., Any], needs_host: bool) -> Any:
        """On a GPU, in CuPy if that gives NumPy's answer, and otherwise on copies on the host."""
        if self._place.is_host or self._has_strangers:  # another trace will be asked next
            return self.directly(function)
        with self._place.current():
            if not needs_host and self._suits_cupy():
                with contextlib.suppress(on_gpu.Unsuited):
                    return self._passed(functools.partial(on_gpu.as_numpy, self._place, function), self._real)
            self._trace.run("that call ran on the host")
            return self._passed(function, self._mirror)

    def directly(self, function: Callable[..., Any]) -> Any:
        with self._place.current():
            return self._passed(function, self._real)

    def _suits_cupy(self) -> bool:
        """CuPy has no scalars and no read-only arrays, and cannot write to the host's."""
        holds = self._place.holds
        has_arrays = any(not x._form.is_scalar for x in self.proxies) or any(map(holds, self._untraced))
        return has_arrays and all(
            x._form.is_writable if self._is_ours(x) else holds(x) for x in self._targets
        )

    def _real(self, x: Any) -> Any:
        if not self._is_ours(x):
            return x
        self._trace.take_back(x._block)
        return self._trace.array(x)

    def _mirror(self, x: Any) -> Any:
        if self._place.holds(x):
            x = self._trace.holding(x, form_of(x))
            self.proxies.append(x)
        return self._trace.lent(x, None) if self._is_ours(x) else x

    def _passed(self, function: Callable[..., Any], real_of: Callable[[Any], Any]) -> Any:
        reals: dict[int, Any] = {}

        def real(x: Any) -> Any:
            if id(x) not in reals:
                reals[id(x)] = found = real_of(x)
                self._known[id(found)] = found, x
            return reals[id(x)]

        args, kwargs = mapped_over(self._arguments, real)
        try:
            return mapped_over(function(*args, **kwargs), self._traced)
        finally:
            del args, kwargs
            reals.clear()
            self._known.clear()
            for proxy in self.proxies:
                self._trace.take_back(proxy._block)
                self._trace.lend_again(proxy._block)

    def _traced(self, result: Any) -> Any:
        if isinstance(result, (Traced, *_WITHOUT_MEMORY)):
            return result
        if id(result) not in self._known:
            self._known[id(result)] = result, self._proxy_for(result) if self._trace.is_open else result
        return self._known[id(result)][1]

    def _proxy_for(self, result: Any) -> Any:
        """The result itself where no proxy can stand for it. The blocks that it may view are then shared."""
        place = self._place
        is_array = isinstance(result, np.ndarray) or place.holds(result)
        owners = [x for x in self.proxies if not is_array or share_memory(result, x._block.array)]
        if is_array and not any(share_memory(result, each) for each in self._untraced):
            if place.holds(result) and place.suitable_form(result):
                return self._view_of(owners[0], result) if owners else self._new(result)
            if type(result) is np.ndarray and not place.is_host and self._is_fresh(result):
                return self._new(place.brought(result), is_scalar=False)
        if place.is_host or place.holds(result):  # otherwise it views mirrors, which stay while it does
            for proxy in owners:
                proxy._block.is_shared = True
        return result

    def _is_fresh(self, host: Array) -> bool:
        mirrors = (each for each, _ in self._known.values() if isinstance(each, np.ndarray))
        return host.dtype in DTYPES and not any(share_memory(host, each) for each in mirrors)

    def _new(self, array: Array, is_scalar: bool = True) -> Traced:
        """CuPy has arrays without axes where NumPy has scalars."""
        is_scalar = is_scalar and not array.shape and not self._place.is_host
        return self._trace.holding(array, dense(array.dtype, (), None, True) if is_scalar else form_of(array))

    def _view_of(self, owner: Traced, array: Array) -> Traced:
        is_writable = form_of(array).is_writable and owner._form.is_writable
        offset = distance(owner._block.array, array)
        view = form(array.dtype, array.shape, array.strides, offset, is_writable, False)
        return self._trace.proxy(self._trace, owner._block, view)


def _positional_out(function: Callable[..., Any], args: Any) -> Any:
    if not any(isinstance(x, Traced) for x in args[1:]):
        return None
    try:
        return inspect.signature(function).bind_partial(*args).arguments.get("out")
    except (TypeError, ValueError):  # it has no signature, or will itself say what is wrong
        return None


def evaluated(
    trace: Trace,
    name: str,
    function: Callable[..., Any],
    args: Any,
    kwargs: dict[str, Any],
    why: tuple[str, bool],
) -> Any:
    """NumPy's result of a call. `why` is the reason that it is not fused, and whether it needs the host."""
    out = kwargs.get("out") if "out" in kwargs else _positional_out(function, args)
    targets = [x for x in (out if type(out) is tuple else (out,)) if x is not None]
    if args and (function in CHANGE_THEIR_FIRST or name.endswith(_METHODS_THAT_CHANGE)):
        targets.append(args[0])
    call = Call(trace, args, kwargs, targets, f"{name}: {why[0]}")
    if not call.proxies:  # they are hidden in some other container, and would bring the call back here
        function = getattr(function, "_implementation", function)
    return call.as_numpy(function, why[1])
