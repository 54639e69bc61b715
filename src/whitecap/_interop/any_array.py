"""Lets functions written for NumPy, CuPy, torch and Dask take every other kind of array, and return it."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from .._core import host_memory
from .._core.arrays import Array
from . import gpu, library_of, page_locked, streams
from .exchange.buffer import of_numpy
from .exchange.conversion import delivered, mapped_over, seen_from_gpu
from .exchange.copies import in_current_stream
from .exchange.kinds import Kind, kind_named, kind_of
from .out_of_memory import explain
from .uncompiled import has_dynamo

Function = TypeVar("Function", bound=Callable[..., Any])

_WRITTEN = ("output", "distances", "indices")
_native_types: set[type] = set()
_published: dict[str, Callable[..., Any]] = {}


class Deferred:
    """An array inside a fused function, whose values may not have been computed yet."""

    __slots__ = ()

    @property
    def _is_open(self) -> bool:
        """Whether that function is still running."""
        raise NotImplementedError

    def _evaluated(self) -> Array:
        """NumPy's, CuPy's or Dask's array."""
        raise NotImplementedError

    def _passed_to(self, function: Callable[..., Any], args: Any, kwargs: Any, written: Any) -> Any:
        """The result of a call that has it among the arguments, and writes to those in `written`."""
        raise NotImplementedError


def for_any_array(function: Function, module: str | None = None) -> Function:
    """The function for every kind of array, as a member of `module`. Its results take the data's kind."""
    are_native, modules = _native_types.issuperset, sys.modules
    name = module and f"{module}.{function.__name__}"

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if has_dynamo():
            import torch

            if torch.compiler.is_dynamo_compiling():
                from .torch_graphs.entry import call_while_compiling

                return call_while_compiling(call, name, args, kwargs)
        try:
            if "torch._C" in modules and modules["torch._C"]._is_any_autocast_enabled():
                return _call_without_autocast(function, args, kwargs)
            if are_native(map(type, args)) and (not kwargs or are_native(map(type, kwargs.values()))):
                return function(*args, **kwargs)
            return _call_with_views(function, args, kwargs)
        except (MemoryError, RuntimeError) as error:
            explain(error)
            raise

    call.__module__ = module or function.__module__
    # Dynamo limits how often it compiles each code object.
    call.__code__ = call.__code__.replace()  # type: ignore[attr-defined]
    if name:
        _published[name] = call
    return cast(Function, call)


def public_function(name: str) -> Callable[..., Any]:
    """The published function of this full name. A graph may name no other."""
    if name not in _published:
        raise ValueError(f"{name} is no function of whitecap's, or its module has not been imported")
    return _published[name]


def publish(namespace: dict[str, Any], names: list[str]) -> None:
    """Replaces a public module's functions with those of `for_any_array`."""
    for name in names:
        if inspect.isfunction(namespace.get(name)):
            namespace[name] = for_any_array(namespace[name], namespace["__name__"])


def foreign_kind(x: Any) -> Kind | None:
    """None for whatever whitecap's functions take as it is."""
    if type(x) in _native_types:
        return None
    if isinstance(x, Deferred):
        return kind_named("numpy")  # a native kind, so results stay as they are computed
    if isinstance(x, page_locked.MappedArray):
        return kind_named("cupy") if page_locked.is_mapped(x) else None
    kind = kind_of(x)
    if kind is not None and not kind.is_an_array(x):
        return None
    if kind is not None and not kind.is_native:
        return kind
    if kind is not None or callable(x) or not hasattr(x, "__dict__"):  # else a sibling may be an array
        _native_types.add(type(x))
    return None


def viewed(x: Any, kind: Kind, written_as: str | None = None) -> Array:
    """A foreign array as NumPy's or CuPy's, for reading, or else for writing under the name `written_as`."""
    if isinstance(x, Deferred):
        return x._evaluated()
    is_mapped = isinstance(x, page_locked.MappedArray)
    buffer = seen_from_gpu(of_numpy(x), gpu.current()) if is_mapped else kind.describe(x)
    if written_as and (buffer.copied_because or not buffer.is_writable or not buffer.element.is_numpys):
        raise ValueError(f"{written_as} cannot be filled: {kind.title} does not let this array be written to")
    if buffer.gpu is not None and buffer.is_swapped:
        raise TypeError("a GPU cannot read a byte-swapped mapped array")
    array = buffer.in_numpy() if buffer.gpu is None else in_current_stream(buffer)
    if buffer.element.is_numpys:
        return array
    if buffer.element.name != "bfloat16":
        raise TypeError(f"whitecap does not compute in {buffer.element.name}; cast the array to float32")
    with library_of(array).working_on(array):
        bits = library_of(array).accept(array, "x").astype(np.uint32)
        bits <<= 16  # bfloat16 is the upper half of a float32
    return bits.view(np.float32)


def native(x: Any) -> Any:
    """An argument as whitecap's functions take it: itself, or a view if it is a foreign array."""
    kind = foreign_kind(x)
    return viewed(x, kind) if kind else x


def in_kind(result: Any, kind: Kind | None) -> Any:
    """One result in `kind`. An array that the kind cannot hold stays NumPy's or CuPy's."""
    if (
        kind is None
        or kind.is_native
        or not (isinstance(result, np.ndarray) or library_of(result).backend == "cuda")
    ):
        return result
    try:
        buffer = kind_named("cupy" if library_of(result).backend == "cuda" else "numpy").describe(result)
        if not (kind.lives_on_host if buffer.gpu is None else kind.lives_on_gpu):
            return result
        return delivered(buffer, kind, buffer.gpu)
    except TypeError:
        return result


def _call_for(kind: Kind | None, function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """The call, with new host arrays aligned so that `kind` can view them."""
    if kind is None or not kind.needs_wide_alignment:
        return function(*args, **kwargs)
    with host_memory.aligned_results():
        return function(*args, **kwargs)


def _call_without_autocast(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> Any:
    from .torch import without_autocast

    with without_autocast():
        return _call_with_views(function, args, kwargs)


@functools.cache
def _roles(function: Callable[..., Any]) -> tuple[list[str], list[str]]:
    """The names of all parameters, and of those that hold the data."""
    names = list(inspect.signature(function).parameters)
    first = "x" if "x" in names else names[names[0] == "self"]  # a filter may come before x
    return names, [first, "in2"]  # convolution commutes


def outputs_among(function: Callable[..., Any], args: Any, kwargs: dict[str, Any]) -> list[Any]:
    """The arguments that the call fills, if they are arrays."""
    named = (*zip(_roles(function)[0], args, strict=False), *kwargs.items())
    return [each for name, each in named if name in _WRITTEN]


def _call_with_views(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    given: dict[Any, Any] = {**dict(enumerate(args)), **kwargs}
    for value in given.values():
        if isinstance(value, Deferred):
            written = outputs_among(function, args, kwargs)
            return value._passed_to(for_any_array(function), args, kwargs, written)
    kinds = {key: kind for key, value in given.items() if (kind := foreign_kind(value))}
    if not kinds:
        return function(*args, **kwargs)

    names, data = _roles(function)
    name_of: dict[Any, str] = {**dict(enumerate(names)), **{name: name for name in kwargs}}
    views, originals, wanted = dict(given), {}, None
    for key, kind in kinds.items():
        name, value = name_of.get(key), given[key]
        views[key] = viewed(value, kind, name if name in _WRITTEN else None)
        if name in _WRITTEN:
            originals[id(views[key])] = value
        elif name in data and (wanted is None or name == data[0]):
            wanted = kind.imitating(value)
    result = _call_for(
        wanted, function, *map(views.get, range(len(args))), **{key: views[key] for key in kwargs}
    )
    for key in kinds:
        if isinstance(given[key], page_locked.MappedArray) and id(views[key]) in originals:
            streams.wait_for_all(views[key].data.device_id)  # the host is about to read it
    return mapped_over(result, lambda x: originals[id(x)] if id(x) in originals else in_kind(x, wanted))
