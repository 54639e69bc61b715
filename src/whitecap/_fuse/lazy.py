"""The proxy that a fused function gets in place of an array: NumPy's protocols, operators and methods."""

import functools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._core.arrays import Array, DType, Shape
from . import elementwise, indexing, reductions, views
from .elementwise import apply, refuse
from .fallback import Call, evaluated
from .rules import NumPyDecides, Unfusable
from .trace import Trace, Traced

FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **reductions.FUNCTIONS,
    **{
        each: lambda trace, /, *a, _each=each, **k: indexing.viewed(trace, _each, *a, **k)
        for each in views.FUNCTIONS
    },
    np.where: elementwise.where,
    np.clip: elementwise.clip,
    np.astype: elementwise.astype,
    np.copy: elementwise.copy,
    np.round: elementwise.rounded,
    np.around: elementwise.rounded,
    np.empty_like: elementwise.empty_like,
    np.full_like: elementwise.full_like,
    np.zeros_like: lambda trace, a, *args, **kwargs: elementwise.full_like(trace, a, 0, *args, **kwargs),
    np.ones_like: lambda trace, a, *args, **kwargs: elementwise.full_like(trace, a, 1, *args, **kwargs),
    np.reshape: indexing.reshape,
    np.ravel: indexing.ravel,
    np.real: indexing.real,
    np.imag: indexing.imag,
    np.angle: indexing.angle,
    np.diff: indexing.diff,
}
_NEED_NO_VALUES = frozenset(
    {np.shape, np.ndim, np.size, np.result_type, np.can_cast, np.iscomplexobj, np.isrealobj}
)
_NO_KERNEL = "it has no kernel", False


def _why(error: Unfusable) -> tuple[str, bool]:
    """Not the error itself, whose traceback would keep values alive that nobody needs."""
    return str(error), isinstance(error, NumPyDecides)


def _attempted(
    trace: Trace,
    name: str,
    fused: Callable[..., Any] | None,
    plain: Callable[..., Any],
    args: Any,
    kwargs: Any,
) -> Any:
    why = _NO_KERNEL
    if fused:
        try:
            return fused(trace, *args, **kwargs)
        except Unfusable as error:
            why = _why(error)
    return evaluated(trace, name, plain, args, kwargs, why)


def _method(name: str, fused: Callable[..., Any] | None) -> Callable[..., Any]:
    def plain(array: Array, /, *args: Any, **kwargs: Any) -> Any:
        return getattr(array, name)(*args, **kwargs)

    def method(self: "Lazy", /, *args: Any, **kwargs: Any) -> Any:
        return _attempted(self._trace, f"ndarray.{name}", fused, plain, (self, *args), kwargs)

    return method


def _operator(ufunc: np.ufunc, plain: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    def method(self: "Lazy", *other: Any) -> Any:
        inputs = (*other, self) if is_reflected else (self, *other)
        try:
            if self._form.is_scalar:
                refuse(any(type(x) in (list, tuple) for x in other))  # a product repeats the list
            return apply(self._trace, ufunc, inputs)
        except Unfusable as error:
            why = _why(error)
        return evaluated(self._trace, ufunc.__name__, plain, inputs, {}, why)

    return method


def _in_place(ufunc: np.ufunc, plain: Callable[..., Any]) -> Callable[..., Any]:
    def fused(trace: Trace, x: "Lazy", other: Any) -> Any:
        return elementwise.call(trace, ufunc, (x, other), x)

    def method(self: "Lazy", other: Any) -> Any:
        if self._form.is_scalar:
            return NotImplemented
        return _attempted(self._trace, ufunc.__name__, fused, plain, (self, other), {})

    return method


def _whole_call(ufunc: np.ufunc, plain: Callable[..., Any], is_reflected: bool = False) -> Callable[..., Any]:
    """An operator whose ufunc is not simply elementwise with one result."""

    def fused(trace: Trace, *inputs: Any) -> Any:
        return elementwise.call(trace, ufunc, inputs)

    def method(self: "Lazy", other: Any) -> Any:
        return _attempted(
            self._trace, ufunc.__name__, fused, plain, (other, self) if is_reflected else (self, other), {}
        )

    return method


def _conversion(name: str, convert: Callable[..., Any]) -> Callable[..., Any]:
    def method(self: "Lazy", /, *args: Any, **kwargs: Any) -> Any:
        return convert(self._trace.values(self, f"{name} needs values"), *args, **kwargs)

    return method


def _part(name: str, fused: Callable[..., Any]) -> property:
    def get(self: "Lazy") -> Any:
        return _attempted(self._trace, name, fused, operator.attrgetter(name), (self,), {})

    def set_to(self: "Lazy", value: Any) -> None:
        if self._form.dtype.kind == "c" and not self._form.is_scalar:
            get(self)[...] = value
        else:
            evaluated(self._trace, name, setattr, (self, name, value), {}, ("it is assigned to", True))

    return property(get, set_to)


def _packed(fused: Callable[..., Any]) -> Callable[..., Any]:
    """For a method that takes a tuple, or else its items."""
    return lambda trace, x, *items, **rest: fused(
        trace, x, items[0] if len(items) == 1 else items or None, **rest
    )


def _conjugate(trace: Trace, x: "Lazy", *out: Any) -> Any:
    refuse(out)
    return apply(trace, np.conjugate, (x,)) if x._form.dtype.kind == "c" else x


def _copy(trace: Trace, x: "Lazy", order: Any = "C") -> Any:
    return x if x._form.is_scalar else elementwise.copy(trace, x, order)


def _fill(trace: Trace, x: "Lazy", value: Any) -> None:
    refuse(np.ndim(value))
    indexing.set_item(trace, x, ..., value)


def _flatten(trace: Trace, x: "Lazy", order: Any = "C") -> Any:
    refuse(order != "C")
    return indexing.ravel(trace, elementwise.copy(trace, x, "C"))


_LIKE_THEIR_FUNCTIONS = (
    np.sum, np.prod, np.max, np.min, np.any, np.all, np.argmax, np.argmin, np.mean, np.var, np.std, np.clip,
    np.round, np.ravel, np.swapaxes, np.squeeze, np.diagonal, np.astype,
)  # fmt: skip
_METHODS: dict[str, Callable[..., Any]] = {
    **{function.__name__: FUNCTIONS[function] for function in _LIKE_THEIR_FUNCTIONS},
    "conj": _conjugate,
    "conjugate": _conjugate,
    "copy": _copy,
    "fill": _fill,
    "flatten": _flatten,
    "reshape": _packed(indexing.reshape),
    "transpose": _packed(FUNCTIONS[np.transpose]),
}


class Lazy(Traced):
    __slots__ = ()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that `isinstance` takes the branch that it takes without fusion.

        Not on a GPU, where CuPy's operators would take it for a host array and refuse it.
        """
        return self._numpys_class if self._trace.place.is_host else Lazy

    @property
    def _numpys_class(self) -> type:
        return self._form.dtype.type if self._form.is_scalar else np.ndarray

    @property
    def dtype(self) -> DType:
        return self._form.dtype

    @property
    def shape(self) -> Shape:
        return self._form.shape

    @shape.setter
    def shape(self, shape: Any) -> None:
        reshaped = self.reshape(shape)
        if not isinstance(reshaped, Lazy) or reshaped._block is not self._block:
            raise AttributeError("this shape cannot be set in place; use reshape")
        self._form = reshaped._form

    ndim = property(lambda self: len(self._form.shape))
    size = property(lambda self: self._form.size)
    strides = property(lambda self: self._form.strides)
    itemsize = property(lambda self: self._form.dtype.itemsize)
    nbytes = property(lambda self: self._form.size * self._form.dtype.itemsize)
    device = "cpu"  # the only one that NumPy's functions accept
    T = property(lambda self: self.transpose())
    mT = property(np.matrix_transpose)
    real = _part("real", indexing.real)
    imag = _part("imag", indexing.imag)

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        why = _NO_KERNEL
        try:
            if method == "__call__":
                if kwargs or ufunc.nout != 1 or ufunc.signature:
                    return elementwise.call(self._trace, ufunc, inputs, **kwargs)
                return apply(self._trace, ufunc, inputs)
            if method == "reduce":
                return reductions.by_ufunc(self._trace, ufunc, *inputs, **kwargs)
        except Unfusable as error:
            why = _why(error)
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        return evaluated(self._trace, name, getattr(ufunc, method), inputs, kwargs, why)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function in _NEED_NO_VALUES:
            return function(
                *map(_without_values, args), **{key: _without_values(x) for key, x in kwargs.items()}
            )
        return _attempted(self._trace, function.__name__, FUNCTIONS.get(function), function, args, kwargs)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        is_private = copy or (dtype is not None and dtype != self.dtype)
        get = self._trace.values if is_private else self._trace.lent
        values = get(self, "a plain NumPy array was asked for")
        return np.array(values, dtype, copy=None if self._form.is_scalar else copy)

    def __array_namespace__(self, *, api_version: str | None = None) -> Any:
        return np.empty(0).__array_namespace__(api_version=api_version)  # type: ignore[arg-type]

    def __dlpack__(self, **options: Any) -> Any:
        return self._exported().__dlpack__(**options)

    def __dlpack_device__(self) -> Any:
        return self._exported().__dlpack_device__()

    def _exported(self) -> Array:
        return np.asarray(self) if self._trace.place.is_host else self._evaluated()

    def __buffer__(self, flags: int) -> memoryview:
        return self.__array__().data  # `np.asarray` would ask for this buffer again

    def __cupy_override_elementwise_kernel__(self, kernel: Any, /, *args: Any, **kwargs: Any) -> Any:
        """CuPy's in-place operators call its own ufuncs, and ask nothing else of an operand."""
        ufunc = getattr(np, kernel.name.removeprefix("cupy_"), None)
        if not isinstance(ufunc, np.ufunc):
            raise TypeError(f"CuPy's {kernel.name} cannot take a value inside a fused function; use NumPy's")
        return ufunc(*args, **kwargs)

    def _evaluated(self) -> Array:
        self._trace.run("its memory was asked for")
        self._trace.take_back(self._block)
        self._block.is_shared = True
        return self._trace.array(self)

    def _passed_to(
        self, function: Callable[..., Any], args: Any, kwargs: dict[str, Any], targets: Any
    ) -> Any:
        reason = f"{function.__name__}: it has kernels of its own"
        return Call(self._trace, args, kwargs, targets, reason).directly(function)

    def __getitem__(self, key: Any) -> Any:
        try:
            return indexing.item(self._trace, self, key)
        except Unfusable as error:
            why = _why(error)
        return evaluated(self._trace, "indexing", operator.getitem, (self, key), {}, why)

    def __setitem__(self, key: Any, value: Any) -> None:
        _attempted(self._trace, "assignment", indexing.set_item, operator.setitem, (self, key, value), {})

    def __len__(self) -> int:
        return len(_without_values(self)) if not self._form.shape else self._form.shape[0]

    def __iter__(self) -> Iterator[Any]:
        length = len(self)
        self._trace.run("iteration needs values")
        return map(self.__getitem__, range(length))

    def __index__(self) -> int:
        operator.index(_without_values(self))  # NumPy asks this of every index, and a refusal needs no values
        return operator.index(self._trace.values(self, "an integer's value is needed"))

    def __hash__(self) -> int:
        hash(_without_values(self))
        return hash(self._trace.values(self, "hash needs values"))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(self._numpys_class, name):
            raise AttributeError(f"'numpy.{self._numpys_class.__name__}' object has no attribute {name!r}")
        if callable(getattr(self._numpys_class, name)):
            return functools.partial(_method(name, None), self)
        why = "it is an attribute of the real array", True
        return evaluated(self._trace, f"ndarray.{name}", operator.attrgetter(name), (self,), {}, why)

    def __pow__(self, exponent: Any) -> Any:
        """NumPy's operator calls `square`, whose dtype for bools is not that of `power`."""
        is_square = type(exponent) is int and exponent == 2 and not self._form.is_scalar
        return _square(self) if is_square else _power(self, exponent)

    def __copy__(self) -> Any:
        return self.copy("K")

    def __deepcopy__(self, memo: Any) -> Any:
        return self.copy("K")


_square, _power = _operator(np.square, np.square), _operator(np.power, operator.pow)


def _without_values(x: Any) -> Any:
    if not isinstance(x, Lazy):
        return x
    zero = x._form.dtype.type(0)
    return zero if x._form.is_scalar else np.broadcast_to(zero, x._form.shape)


def _members() -> Iterator[tuple[str, Callable[..., Any]]]:
    for name, ufunc in {
        "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.divide, "mod": np.remainder,
        "floordiv": np.floor_divide, "pow": np.power, "and": np.bitwise_and, "or": np.bitwise_or,
        "xor": np.bitwise_xor, "lshift": np.left_shift, "rshift": np.right_shift, "matmul": np.matmul,
    }.items():  # fmt: skip
        make = _whole_call if ufunc.signature else _operator
        yield f"__{name}__", make(ufunc, getattr(operator, f"__{name}__"))
        yield f"__r{name}__", make(ufunc, getattr(operator, f"__{name}__"), is_reflected=True)
        yield f"__i{name}__", _in_place(ufunc, getattr(operator, f"__i{name}__"))
    yield "__divmod__", _whole_call(np.divmod, divmod)
    yield "__rdivmod__", _whole_call(np.divmod, divmod, is_reflected=True)
    for name, ufunc in {
        "lt": np.less, "le": np.less_equal, "gt": np.greater, "ge": np.greater_equal, "eq": np.equal,
        "ne": np.not_equal, "neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert,
    }.items():  # fmt: skip
        yield f"__{name}__", _operator(ufunc, getattr(operator, name))
    for convert in (bool, int, float, complex, str, repr, format, round, math.trunc):
        yield f"__{convert.__name__}__", _conversion(convert.__name__, convert)
    yield "__contains__", _conversion("in", operator.contains)
    yield "__reduce_ex__", _conversion("pickling", lambda values, protocol: (operator.getitem, ([values], 0)))
    yield "item", _conversion("item", lambda values, *index: values.item(*index))
    yield "tolist", _conversion("tolist", lambda values: values.tolist())
    yield from ((name, _method(name, fused)) for name, fused in _METHODS.items())


for _name, _member in _members():
    if _name not in vars(Lazy):
        setattr(Lazy, _name, _member)
