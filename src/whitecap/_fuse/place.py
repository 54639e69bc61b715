"""Memory and kernels on the host or on one GPU."""

import contextlib
import functools
import importlib
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .._backends import load
from .._backends.cuda import runtime
from .._core import host_memory
from .._core.arrays import Array, DType, Shape
from .._core.cached import cached
from .._interop import NUMPY, library_of
from .._interop.library import Library
from .forms import Form, array_at, form, overlap
from .program import Emitter

_MOST_REMEMBERED_UPLOAD = 1 << 16  # in bytes; hashing more takes longer than uploading it again


class Place:
    """The host; a subclass serves GPUs."""

    is_host = True
    name = "the CPU"
    array_type: Any = np.ndarray

    def __init__(self, library: Library) -> None:
        self.library = library
        self.emitter: Emitter = importlib.import_module(f"{__package__}.{library.backend}")

    @cached
    def address(self) -> Callable[[Array], int]:
        return load("cpu.lines", "address_of")

    def current(self) -> contextlib.AbstractContextManager[Any]:
        return runtime.ALREADY_THERE

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return host_memory.allocator.get()(shape, dtype)

    def allocator(self, whole: Form) -> Callable[[], Array]:
        """Makes new arrays of a dense form."""
        order = whole.order
        make = functools.partial(self.empty, tuple(whole.shape[axis] for axis in order), whole.dtype)
        if list(order) == sorted(order):
            return make
        axes = tuple(map(order.index, range(len(order))))
        return lambda: make().transpose(axes)

    def view(self, array: Array, view: Form) -> Array:
        if isinstance(array, np.ndarray):
            seen = array_at(self.address(array), view, array)
            return seen if self.is_host else seen.view(self.array_type)
        if not view.size:
            return self.empty(view.shape, view.dtype)
        return self.array_type(view.shape, view.dtype, array.data + view.offset, view.strides)

    def shown(self, array: Array, view: Form) -> Array:
        """`view`, but the array itself if that is all of it. On the host, a scalar is NumPy's."""
        if view.is_scalar and self.is_host:
            return array[()]
        is_whole = (view.shape, view.strides, view.dtype) == (array.shape, array.strides, array.dtype)
        if is_whole and not view.offset and (not self.is_host or view.is_writable == array.flags.writeable):
            return array
        return self.view(array, view)

    def holds(self, x: Any) -> bool:
        return type(x) is self.array_type

    def suitable_form(self, array: Array) -> Form | None:
        """The form of one of its arrays, if kernels can work on it."""
        found = form_of(array)
        return found if found.suits_kernels and self.address(array) % found.dtype.itemsize == 0 else None

    def brought(self, host: Any) -> Array:
        """A new array here, with the values of a NumPy array or scalar."""
        return np.array(host, host.dtype.newbyteorder("="))

    def snapshot(self, array: Array) -> Array:
        """A copy for kernels to read, of one of its own arrays or of a host array."""
        return self.brought(array)


class _Gpu(Place):
    is_host = False

    def __init__(self, library: Library, number: int | None) -> None:
        super().__init__(library)
        self._number, self._resident = number, runtime.empty((0,), np.dtype(np.uint8))
        self.name, self.array_type = f"GPU {number or 0}", type(self._resident)

    @property
    def address(self) -> Callable[[Array], int]:
        return runtime.address

    def current(self) -> contextlib.AbstractContextManager[Any]:
        return runtime.device_of(self._resident)

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return runtime.empty(shape, dtype)

    def holds(self, x: Any) -> bool:
        return issubclass(type(x), self.array_type) and self.library.gpu(x) == self._number

    def brought(self, host: Any) -> Array:
        return self.library.adopt(super().brought(host), self._resident)

    def snapshot(self, array: Array) -> Array:
        if self.holds(array):
            return self.library.accept(array, "an operand").copy()
        if array.nbytes > _MOST_REMEMBERED_UPLOAD or not array.dtype.isnative:
            return self.brought(array)
        return runtime.compact(array).reshape(array.shape)


_places: dict[tuple[Library, int | None], Place] = {}


def place_of(array: Array) -> Place:
    """For a NumPy or CuPy array."""
    library = library_of(array)
    key = library, library.gpu(array)
    if key not in _places:
        with library.working_on(array):
            _places.setdefault(key, Place(library) if library is NUMPY else _Gpu(*key))
    return _places[key]


_host_address = operator.attrgetter("ctypes.data")


def form_of(array: Array) -> Form:
    is_writable = getattr(array.flags, "writeable", True)
    return form(array.dtype, array.shape, array.strides, 0, is_writable, False)


def distance(first: Array, second: Array) -> int:
    """In bytes, between two arrays' first elements."""
    start, end = (
        (_host_address if isinstance(x, np.ndarray) else runtime.address)(x) for x in (first, second)
    )
    return end - start


def share_memory(first: Array, second: Array) -> bool:
    """Whether two NumPy or CuPy arrays may overlap."""
    if isinstance(first, np.ndarray) and isinstance(second, np.ndarray):
        return bool(np.may_share_memory(first, second))
    return overlap(form_of(first), form_of(second), distance(first, second))
