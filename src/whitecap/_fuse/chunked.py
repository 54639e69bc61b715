"""Dask arrays inside a fused function. Runs of elementwise operations become one fused task a chunk.

Dask does the rest, lazily. It has no views and no in-place operators, so the proxy supplies NumPy's.
"""

import dataclasses
import functools
import operator
from collections.abc import Callable
from typing import Any

import dask.array
import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from .._core.arrays import Array, DType, Shape
from .._core.cached import cached
from .._interop import library_of
from .._interop.any_array import Deferred
from .._interop.dask import DASK
from .._interop.exchange.conversion import mapped_over
from . import tuning, views
from .arguments import Arguments
from .fallback import CHANGE_THEIR_FIRST
from .fused import fuse
from .rules import SCALAR_TYPES

_VIEWS = (*views.FUNCTIONS, np.reshape, np.ravel, np.real, np.imag)
_VIEW_NAMES = {"T", "real", "imag", "transpose", "swapaxes", "squeeze", "reshape", "ravel"}
_ELEMENTWISE = {np.where: 3, np.clip: 3}  # and their numbers of arguments


@dataclasses.dataclass(frozen=True, eq=False)
class _Formula:
    function: Callable[..., Any]
    operands: tuple[Any, ...]  # formulas, Dask arrays and scalars
    shape: Shape
    dtype: DType

    @cached
    def parts(self) -> dict[int, Any]:
        """All that it is made of, by id, each after its own operands."""
        found: dict[int, Any] = {}
        for each in self.operands:
            found.update(each.parts if isinstance(each, _Formula) else {id(each): each})
        return {**found, id(self): self}

    @cached
    def array(self) -> Array:
        leaves = {key: part for key, part in self.parts.items() if not isinstance(part, _Formula)}
        formulas = {key: part for key, part in self.parts.items() if key not in leaves}
        position = {key: at for at, key in enumerate([*leaves, *formulas])}
        steps = [
            (part.function, [position[id(each)] for each in part.operands]) for part in formulas.values()
        ]
        return dask.array.core.elemwise(functools.partial(_replay, steps), *leaves.values(), dtype=self.dtype)


@fuse
def _replay(steps: list[tuple[Callable[..., Any], list[int]]], *leaves: Any) -> Array:
    values = list(leaves)
    for function, positions in steps:
        values.append(function(*(values[at] for at in positions)))
    return values[-1]


def _as_array(value: Any) -> Array:
    return value.array if isinstance(value, _Formula) else value


def _value_of(x: Any) -> Any:
    """An operand as it is now, whatever is written to it later."""
    if isinstance(x, Chunked):
        return x._value
    if type(x) in SCALAR_TYPES:
        return x
    backend = library_of(x).backend
    if backend == "dask":
        return x.copy()
    return dask.array.from_array(x.copy() if backend == "cuda" else np.array(x), asarray=False)


def _formula(function: Callable[..., Any], inputs: Any) -> Any:
    operands = tuple(map(_value_of, inputs))
    dtype = function(*(x if type(x) in SCALAR_TYPES else np.empty(0, x.dtype) for x in operands)).dtype
    shape = dask.array.core.broadcast_shapes(*(getattr(x, "shape", ()) for x in operands))
    formula = _Formula(function, operands, shape, dtype)
    return formula if len(formula.parts) < tuning.LONG_TAPE else formula.array


def _cast(x: Array, dtype: DType) -> Array:
    return x.astype(dtype)


@dataclasses.dataclass
class _Call:
    is_open: bool = True


class Chunked(Deferred, NDArrayOperatorsMixin):
    __slots__ = ("_call", "_held", "_key", "_parent", "_see")

    def __init__(self, call: _Call, held: Any, parent: Any = None, see: Any = None, key: Any = None) -> None:
        """It holds a formula or a Dask array, or is a view: `see` of a parent, with a key if a slice."""
        self._call, self._held, self._parent, self._see, self._key = call, held, parent, see, key

    @property
    def _is_open(self) -> bool:
        return self._call.is_open

    @property
    def _value(self) -> Any:
        return self._held if self._parent is None else self._see(self._parent._evaluated())

    def _evaluated(self) -> Array:
        return _as_array(self._value).copy()  # Dask's assignment changes the object, not the chunks

    def _overwrite(self, value: Any) -> None:
        if self._parent is None:
            self._held = value
        elif self._key is not None:
            self._parent[self._key] = _as_array(value)
        else:
            raise NotImplementedError("a Dask array can be written through slices, but through no other view")

    def _passed_to(
        self, function: Callable[..., Any], args: Any, kwargs: dict[str, Any], written: Any = ()
    ) -> Any:
        if any(isinstance(x, Chunked) for x in written):
            raise NotImplementedError(
                f"{function.__name__} cannot write to a Dask array; use its result instead"
            )
        args, kwargs = mapped_over((args, kwargs), lambda x: x._evaluated() if isinstance(x, Chunked) else x)
        return mapped_over(function(*args, **kwargs), self._wrapped)

    def _wrapped(self, x: Any) -> Any:
        return Chunked(self._call, x) if isinstance(x, dask.array.Array | _Formula) else x

    def _viewed(self, see: Callable[[Array], Any], key: Any = None) -> Any:
        see(self._evaluated())  # an error belongs to this line of the caller's
        return Chunked(self._call, None, self, see, key)

    shape = property(lambda self: self._value.shape)
    dtype = property(lambda self: self._value.dtype)
    ndim = property(lambda self: len(self.shape))

    def astype(self, dtype: Any, **options: Any) -> Any:
        np.empty(0, self.dtype).astype(dtype, **options)
        return self._wrapped(_formula(functools.partial(_cast, dtype=np.dtype(dtype)), (self,)))

    def copy(self, order: str = "C") -> Any:
        return self._wrapped(self._value)

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        (out, *_), options = kwargs.get("out", (None,)), {key: x for key, x in kwargs.items() if key != "out"}
        is_ours = out is None or isinstance(out, Chunked)
        if method != "__call__" or ufunc.nout != 1 or ufunc.signature or "where" in kwargs or not is_ours:
            return self._passed_to(getattr(ufunc, method), inputs, kwargs, kwargs.get("out", ()))
        result = self._wrapped(_formula(functools.partial(ufunc, **options), inputs))
        if out is None:
            return result
        np.empty(0, result.dtype).astype(out.dtype, casting=options.get("casting", "same_kind"))
        out[...] = result
        return out

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if _ELEMENTWISE.get(function) == len(args) and not kwargs and all(x is not None for x in args):
            return self._wrapped(_formula(function, args))
        if (
            function in _VIEWS
            and args
            and args[0] is self
            and not any(isinstance(x, Chunked) for x in args[1:])
        ):
            return self._viewed(lambda array: function(array, *args[1:], **kwargs))
        is_writing = function in CHANGE_THEIR_FIRST
        return self._passed_to(function, args, kwargs, [kwargs.get("out"), *args[:is_writing]])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"an array has no attribute {name!r}")
        member = getattr(self._evaluated(), name)
        if name not in _VIEW_NAMES:
            return (
                (lambda *a, **k: self._passed_to(member, a, k, [k.get("out")]))
                if callable(member)
                else member
            )
        if callable(member):
            return lambda *args, **kwargs: self._viewed(operator.methodcaller(name, *args, **kwargs))
        return self._viewed(operator.attrgetter(name))

    def __getitem__(self, key: Any) -> Any:
        if views.basic_index(key) is not None:
            view = self._viewed(operator.itemgetter(key), key)
            return view if view.shape else view.copy()
        return self._passed_to(operator.getitem, (self, key), {})

    def __setitem__(self, key: Any, value: Any) -> None:
        if key is ... and isinstance(value, Chunked) and value.shape == self.shape:
            self._overwrite(value._value if value.dtype == self.dtype else value.astype(self.dtype)._value)
        elif not (
            isinstance(value, Chunked) and value._parent is self and value._key is key
        ):  # `x[key] += y`
            array = self._evaluated()
            parts = mapped_over(key, lambda x: x._evaluated() if isinstance(x, Chunked) else x)
            array[parts] = _as_array(_value_of(value))
            self._overwrite(array)

    def __len__(self) -> int:
        return len(self._evaluated())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self._evaluated(), dtype)


def _asking(convert: Callable[..., Any]) -> Callable[..., Any]:
    return lambda self, *args: convert(self._evaluated(), *args)


for _convert in (bool, int, float, complex, operator.index, repr):
    setattr(Chunked, f"__{_convert.__name__}__", _asking(_convert))


def _rebinding(in_place: Callable[..., Any]) -> Callable[..., Any]:
    """What has no axes is a scalar in NumPy, and so is never changed in place."""
    return lambda self, other: in_place(self, other) if self.shape else NotImplemented


for _name in "add sub mul truediv floordiv mod pow and or xor lshift rshift".split():  # noqa: SIM905
    setattr(Chunked, f"__i{_name}__", _rebinding(getattr(NDArrayOperatorsMixin, f"__i{_name}__")))


def call(function: Callable[..., Any], arguments: Arguments, args: Any, kwargs: dict[str, Any]) -> Any:
    this_call, proxies = _Call(), []
    for given, array, *_ in arguments.arrays.values():
        if isinstance(array, dask.array.Array):
            proxies.append((array, proxy := Chunked(this_call, DASK.accept(array, "an argument").copy())))
            array = proxy
        arguments.stand_in(given, array)
    before = [proxy._held for _, proxy in proxies]
    try:
        result = function(
            *map(arguments.passed, args), **{key: arguments.passed(x) for key, x in kwargs.items()}
        )
    finally:
        this_call.is_open = False
        for (array, proxy), held in zip(proxies, before, strict=True):
            if proxy._held is not held:
                array[...] = proxy._evaluated()
        arguments.leave(None)
    return arguments.returned(result, None)
