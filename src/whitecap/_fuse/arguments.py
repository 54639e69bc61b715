"""Finds the arrays among a call's arguments, of whatever kind, and hands results back in that kind."""

import contextlib
import copy
import sys
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from .._backends import load
from .._core import host_memory
from .._core.arrays import Array
from .._interop import library_of, streams
from .._interop.any_array import Deferred, foreign_kind, in_kind, viewed
from .._interop.exchange.conversion import convert, mapped_over
from .._interop.exchange.kinds import Kind, kind_named
from .containers import CONTAINERS, Watched, are_same, keyed, values_of
from .forms import form
from .place import Place, place_of, share_memory
from .program import DTYPES
from .rules import SCALAR_TYPES
from .trace import Trace, Traced

PLAIN_TYPES = frozenset({*SCALAR_TYPES, str, type(None)})


class Argument(NamedTuple):
    given: Any
    array: Array  # NumPy's or CuPy's view of it
    kind: Kind | None = None  # unless it is one of those two itself
    is_writable: bool = True  # as far as `array` does not say


class Arguments:
    def __init__(self, values: Iterable[Any]) -> None:
        self.arrays: dict[int, Argument] = {}  # by the id of what was given
        self.objects: list[Any] = []  # all that is neither an array nor a number
        self.has_proxies = self.has_chunks = False
        self._holds_arrays: dict[int, bool] = {}  # for each container
        self._stand_ins: dict[int, Any] = {}  # what the function gets, by the id of what was given
        self._given: dict[int, Any] = {}  # the other way round
        self._watched: list[Watched] = []
        self._unaligned: list[tuple[Array, Traced]] = []
        self._is_foreign = False
        for value in values:
            self._find(value)

    def _find(self, x: Any) -> bool:
        """Notes the arrays in x, and says whether it has any."""
        cls = type(x)
        if cls in PLAIN_TYPES:
            return False
        if cls is np.ndarray or (backend := library_of(x).backend) == "cuda":
            self.arrays[id(x)] = Argument(x, x)
        elif issubclass(cls, Deferred):
            if x._is_open:
                self.has_proxies = True
            else:  # it escaped from an earlier call
                array = x._evaluated()
                self.arrays[id(x)] = Argument(x, np.asarray(array) if type(array) in SCALAR_TYPES else array)
                self.has_chunks |= library_of(array).backend == "dask"
        elif issubclass(cls, CONTAINERS):
            if id(x) not in self._holds_arrays:
                self._holds_arrays[id(x)] = False  # it may hold itself
                items = values_of(x)
                if not PLAIN_TYPES.issuperset(map(type, items)):
                    self._holds_arrays[id(x)] = any([self._find(item) for item in items])  # noqa: C419
                if not self._holds_arrays[id(x)] and not isinstance(x, tuple):
                    self._watched.append(Watched(x, x))
            return self._holds_arrays[id(x)]
        elif backend == "dask":
            self.has_chunks = True
            self.arrays[id(x)] = Argument(x, x)
        elif kind := _tensor_kind(x) if backend == "torch" else foreign_kind(x):
            self.arrays[id(x)], self._is_foreign = Argument(x, None, kind), True
        else:
            self.objects.append(x)
        return id(x) in self.arrays

    def setting(self) -> contextlib.AbstractContextManager[Any] | None:
        """Views the foreign arrays, if any, and gives the context for their stream and alignment."""
        if not self._is_foreign:
            return None
        with contextlib.ExitStack() as stack:
            kinds = [(each.given, each.kind) for each in self.arrays.values() if each.kind]
            tensors = (x for x, _ in kinds if library_of(x).backend == "torch" and x.is_cuda)
            if (tensor := next(tensors, None)) is not None:
                stack.enter_context(load("torch.on_gpu", "in_stream_of")(tensor))
            if any(kind.needs_wide_alignment for _, kind in kinds):
                stack.enter_context(host_memory.aligned_results())
            for given, kind in kinds:
                self.arrays[id(given)] = _viewed(given, kind)
            return stack.pop_all()

    def place(self) -> Place:
        """A GPU, if any array is on one."""
        found = None
        for argument in self.arrays.values():
            place = place_of(argument.array)
            if found is None or found.is_host:
                found = place
            elif place is not found and not place.is_host:
                raise ValueError(f"one argument is on {found.name}, but another is on {place.name}")
        assert found is not None
        return found

    def enter(self, trace: Trace, untraced: list[Any]) -> None:
        """Makes the proxies. `untraced` has what else the function can reach, where arguments may be too."""
        place = trace.place
        if untraced:
            untraced = [x._block.array if type(x) is trace.proxy else x for x in untraced]
            untraced = [x for x in untraced if issubclass(type(x), (np.ndarray, place.array_type))]
        for given, array, _, is_writable in self.arrays.values():
            usable = array
            if not place.holds(array):
                found = None
            elif not (found := place.suitable_form(array)) and not place.is_host and array.dtype in DTYPES:
                found = place.suitable_form(usable := place.snapshot(array))
            if found is None:
                untraced.append(array)
                self.stand_in(given, array)
                continue
            if not is_writable:
                found = form(found.dtype, found.shape, found.strides, 0, False, False)
            self.stand_in(given, proxy := trace.holding(usable, found))
            trace.arguments.append(proxy._block)
            if usable is not array:
                self._unaligned.append((array, proxy))
        for array in untraced:
            for block in trace.arguments:
                block.is_shared |= share_memory(array, block.array)

    def stand_in(self, given: Any, other: Any) -> None:
        self._stand_ins[id(given)], self._given[id(other)] = other, given

    def passed(self, x: Any) -> Any:
        """What the function gets for an argument."""
        if id(x) not in self._stand_ins and self._holds_arrays.get(id(x)):
            if isinstance(x, tuple):
                self.stand_in(x, mapped_over(x, self.passed, lambda item: item is not x))
            else:
                self.stand_in(x, other := copy.copy(x))
                for key, value in keyed(other).items():
                    other[key] = self.passed(value)
                self._watched.append(Watched(x, other))
        return self._stand_ins.get(id(x), x)

    def leave(self, place: Place | None) -> None:
        """Once all is evaluated, shows the caller what the function did to its arguments."""
        for array, proxy in self._unaligned:
            if proxy._block.is_written:
                library_of(array).store(array, proxy._block.array)
        for argument in self.arrays.values() if self._is_foreign else ():
            stand_in = self._stand_ins.get(id(argument.given))
            if argument.kind and isinstance(stand_in, Traced) and stand_in._block.is_written:
                _announce_write(argument)
        for container in self._watched:
            container.write_back(lambda x: self.returned(x, place))

    def returned(self, x: Any, place: Place | None) -> Any:
        """What the caller gets for a result."""
        if id(x) in self._given:
            return self._given[id(x)]
        if issubclass(type(x), CONTAINERS):
            values = values_of(x)
            if id(x) in self._holds_arrays or are_same(
                [self.returned(each, place) for each in values], values
            ):
                return x
            return mapped_over(x, lambda item: self.returned(item, place), lambda item: item is not x)
        result = self._result(x, place)
        if result is not x:
            self._stand_ins[id(result)], self._given[id(x)] = x, result  # so that x stays, and keeps its id
        return result

    def _result(self, x: Any, place: Place | None) -> Any:
        if isinstance(x, Deferred):
            if x._is_open:  # it belongs to a fused function further out
                return x
            x = x._trace.array(x) if isinstance(x, Traced) else x._evaluated()
        if place is None or (place.is_host and not self._is_foreign):
            return x
        if (type(x) is np.ndarray or type(x) in SCALAR_TYPES) and getattr(x, "dtype", None) in DTYPES:
            x = np.asarray(x) if place.is_host else place.brought(x)
        if not place.holds(x):
            return x
        ours = (
            each
            for each in self.arrays.values()
            if place.holds(each.array) and (each.kind or not place.is_host)
        )
        if (model := next(ours, None)) is None:
            return x
        if model.kind is None:  # `whitecap.numpy` has a subclass of CuPy's array
            return x if isinstance(x, type(model.array)) else x.view(type=type(model.array))
        if library_of(model.given).backend == "torch":
            return convert(x, "torch")
        return in_kind(x, model.kind.imitating(model.given))


def _tensor_kind(x: Any) -> Kind:
    if library_of(x).tracks_gradient(x):
        raise NotImplementedError(
            "no gradient flows through a fused function; detach the tensor or use torch.no_grad()"
        )
    return kind_named("torch")


def _viewed(given: Any, kind: Kind) -> Argument:
    try:
        return Argument(given, viewed(given, kind, "it"), kind)
    except ValueError:  # a write would be lost, or would break the library's promise that there is none
        array = viewed(given, kind)
    if isinstance(array, np.ndarray):
        array.flags.writeable = False
    return Argument(given, array, kind, is_writable=False)


def _announce_write(argument: Argument) -> None:
    if library_of(argument.given).backend == "torch":
        sys.modules["torch"].autograd.graph.increment_version(argument.given)  # so that backward refuses it
    elif library_of(argument.array).backend == "cuda" and argument.is_writable:
        # The host, or a stream of the array's own library, may read it next.
        streams.wait_for_all(argument.array.data.device_id)
