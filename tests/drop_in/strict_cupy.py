"""A CuPy made of NumPy, for the logic of `whitecap.numpy` on a machine with no GPU.

It refuses and overlooks what CuPy does: it takes no lists or host arrays, gives arrays of no axes for
scalars, lacks some functions and arguments, and wraps indices around. It shows nothing of CuPy's kernels.
"""

import contextlib
import functools
import sys
import types

import numpy as np

_LACKING = {
    "block", "geomspace", "insert", "multi_dot", "nanpercentile", "polyder", "spacing", "unstack", "vecdot",
    "__imatmul__", "byteswap", "datetime_as_string", "frompyfunc", "is_busday", "seterr", "geterr",
}  # fmt: skip
_UNKNOWN_KEYWORDS = {"initial", "where", "casting"}
_FROM_ANYTHING = {
    "arange", "array", "asarray", "bartlett", "blackman", "einsum", "empty", "eye", "fftfreq", "full",
    "hamming", "hanning", "identity", "indices", "kaiser", "linspace", "logspace", "ones", "rfftfreq", "tri",
    "zeros", "__getitem__",
}  # fmt: skip


class ndarray:
    __array_priority__ = 100
    __hash__ = None

    def __init__(self, values):
        self._values = np.asarray(values)

    def view(self, dtype=None, type=None):
        return (type or self.__class__)(self._values.view(dtype or self.dtype))

    def get(self, order="C"):
        return self._values.copy(order)

    def __array__(self, dtype=None, copy=None):
        raise TypeError("Implicit conversion to a NumPy array is not allowed")

    @property
    def data(self):
        return types.SimpleNamespace(ptr=self._values.ctypes.data, device_id=0)

    @property
    def __cuda_array_interface__(self):
        return self._values.__array_interface__

    def _wrapped_around(self, index):
        is_array = isinstance(index, ndarray) and index.dtype.kind == "i"
        return index._values % len(self) if is_array else _unwrapped(index)

    def __getitem__(self, index):
        index = self._wrapped_around(index)
        return ndarray(self._values[index])

    def __setitem__(self, index, values):
        self._values[self._wrapped_around(index)] = _unwrapped(values)


def _unwrapped(value):
    if isinstance(value, np.ndarray):
        raise TypeError("Unsupported type <class 'numpy.ndarray'>")
    if isinstance(value, ndarray):
        assert type(value) is ndarray, "CuPy's own code would call the subclass's methods"
        return value._values
    return type(value)(map(_unwrapped, value)) if type(value) in (list, tuple) else value


def _wrapped(result, arguments):
    if isinstance(result, np.ndarray | np.generic):
        same = (each for each in arguments if isinstance(each, ndarray) and each._values is result)
        return next(same, ndarray(result))
    if isinstance(result, list | tuple):
        items = [_wrapped(item, arguments) for item in result]
        return result._make(items) if hasattr(result, "_make") else type(result)(items)
    return result


def _strict(function):
    name = function.__name__

    @functools.wraps(function)
    def call(*args, **kwargs):
        if name != "copyto" and (unknown := _UNKNOWN_KEYWORDS.intersection(kwargs)):
            raise TypeError(f"{name}() got an unexpected keyword argument {unknown.pop()!r}")
        if isinstance(function, np.ufunc) or name.startswith("__"):
            if any(isinstance(each, list | str) for each in args):
                raise TypeError("Unsupported type")
        elif name not in _FROM_ANYTHING:
            first = args[0] if args else next(iter(kwargs.values()))
            if not all(isinstance(each, ndarray) for each in (first if type(first) is tuple else [first])):
                raise AttributeError(f"'{type(first).__name__}' object has no attribute 'shape'")
        result = function(*_unwrapped(args), **{key: _unwrapped(value) for key, value in kwargs.items()})
        return _wrapped(result, (*args, *kwargs.values()))

    if isinstance(function, np.ufunc):
        call.outer = _strict(function.outer)
        for method in ("accumulate", "at", "reduce", "reduceat") if function in (np.add, np.multiply) else ():
            setattr(call, method, _strict(getattr(function, method)))
    return call


def _forwarding(name):
    return lambda self, *args: getattr(self._values, name)(*args)


def _array_property(name):
    return property(
        lambda self: ndarray(getattr(self._values, name)),
        lambda self, values: setattr(self._values, name, _unwrapped(values)),
    )


for _name in ("shape", "ndim", "size", "dtype", "strides", "itemsize", "nbytes", "flags"):
    setattr(ndarray, _name, property(lambda self, name=_name: getattr(self._values, name)))
for _name in ("__len__", "__bool__", "__int__", "__float__", "__repr__", "__str__", "__format__", "item"):
    setattr(ndarray, _name, _forwarding(_name))
for _name in ("T", "mT", "real", "imag"):
    setattr(ndarray, _name, _array_property(_name))
for _name, _method in vars(np.ndarray).items():
    _is_protocol = _name.startswith(
        ("__array", "__class", "__dlpack", "__reduce", "__sizeof", "__new", "__iter")
    )
    if callable(_method) and _name not in {*vars(ndarray), *_LACKING, "__index__"} and not _is_protocol:
        setattr(ndarray, _name, _strict(_method))
ndarray.__module__ = "cupy"


class _RandomState:
    def __init__(self, seed, method):
        self.seed(seed)

    def seed(self, seed):
        self._state = np.random.RandomState(seed % 2**32)

    def __getattr__(self, name):
        def draw(*args, dtype=None, **kwargs):
            kwargs = {key: _unwrapped(value) for key, value in kwargs.items()}
            return ndarray(np.asarray(getattr(self._state, name)(*args, **kwargs), dtype))

        return draw


class _Indexed:
    def __init__(self, theirs):
        self._call = _strict(theirs.__getitem__)

    def __getitem__(self, index):
        return self._call(index)


def _module(theirs):
    module = types.ModuleType(theirs.__name__.replace("numpy", "cupy"))
    for name in dir(theirs):
        value = getattr(theirs, name)
        if (
            callable(value)
            and not isinstance(value, type)
            and name[0] != "_"
            and name not in {*_LACKING, "test"}
        ):
            setattr(module, name, _strict(value))
    return module


def install():
    """For a process of its own: there is no way back."""
    from whitecap._interop import gpu

    space = types.SimpleNamespace
    cupy, strict_asarray = _module(np), _strict(np.asarray)
    cupy.ndarray, cupy.fft, cupy.linalg = ndarray, _module(np.fft), _module(np.linalg)
    cupy.asarray = lambda a, *rest, **named: strict_asarray(
        ndarray(a.copy("K")) if isinstance(a, np.ndarray) else a, *rest, **named
    )
    cupy.lib = space(stride_tricks=_module(np.lib.stride_tricks))
    cupy.random = space(RandomState=_RandomState)
    cupy.cuda = space(
        runtime=space(getDevice=lambda: 0, deviceSynchronize=lambda: None),
        curand=space(CURAND_RNG_PSEUDO_PHILOX4_32_10=0),
    )
    for name in ("c_", "mgrid", "ogrid", "r_"):
        setattr(cupy, name, _Indexed(getattr(np, name)))
    sys.modules.update(cupy=cupy, cupyx=space(errstate=lambda linalg: contextlib.nullcontext()))
    gpu.problem = lambda: None
