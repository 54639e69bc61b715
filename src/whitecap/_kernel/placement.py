"""Where a call runs: its arrays of any kind as memory on one device, and new arrays of their kind."""

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._backends.cuda import runtime
from .._core.arrays import Array, DType, Shape
from .._core.host_memory import aligned_empty
from .._interop import NUMPY, accepted, library_of, page_locked, streams
from .._interop.any_array import foreign_kind, in_kind, viewed
from .._interop.exchange.kinds import Kind
from .compilation import Device
from .cpu import CPU
from .packing import NUMBERS, Memory, computed_dtype

_MOST_UPLOADED_BYTES = 1 << 20  # as for coefficients; nothing large moves unasked
_NOT_ARRAYS = (*NUMBERS, tuple)


class _Operand(NamedTuple):
    name: str
    given: Any
    kind: Kind | None  # if it is foreign
    target: Array  # the caller's memory, as NumPy's, CuPy's or torch's
    array: Array  # that, or a copy that its library can compute on
    is_on_gpu: bool
    read_only_because: str | None


class Placement:
    def __init__(self, arguments: dict[str, Any], may_write: bool) -> None:
        self._may_write = may_write
        self._operands: list[_Operand] = []
        self._arguments = tuple([self._taken(value, name) for name, value in arguments.items()])
        self._on_gpu = [each for each in self._operands if each.is_on_gpu]
        if len({library_of(each.array).gpu(each.array) for each in self._on_gpu}) > 1:
            places = (
                f"{each.name} is on GPU {library_of(each.array).gpu(each.array)}" for each in self._on_gpu
            )
            raise ValueError(f"a kernel's arrays must be on one GPU, but {', and '.join(places)}")
        deciding = self._on_gpu or self._operands
        self._tensor = next((each.array for each in deciding if _is_tensor(each.array)), None)
        self._kind = next((each.kind.imitating(each.given) for each in deciding if each.kind), None)
        self._held: list[Array] = []  # until the kernel has been launched
        self._copies: list[tuple[_Operand, Array, Array]] = []  # with their contents before the call

    def _taken(self, value: Any, name: str) -> Any:
        if isinstance(value, tuple):
            return _rebuilt(value, [self._taken(item, name) for item in value])
        if not is_array(value):
            return value
        if callable(value):
            raise TypeError(
                f"{name} is a function; a kernel can call one by its name, but cannot be given one"
            )
        self._operands.append(_operand(value, name, self._may_write))
        return self._operands[-1]

    @contextlib.contextmanager
    def entered(self) -> Iterator[tuple[Device, tuple[Any, ...]]]:
        """Gives the device, with the right stream current, and the arguments with `Memory` for each array."""
        if not self._on_gpu:
            yield CPU, self._placed(self._arguments)
            self._write_back()
            return
        from . import gpu

        first = _view(self._on_gpu[0].array)
        number = library_of(first).gpu(first)
        with runtime.device_of(first), self._in_torchs_stream(number):
            yield gpu.numbered(number), self._placed(self._arguments)
            self._write_back()
        if self._may_write and any(isinstance(each.given, page_locked.MappedArray) for each in self._on_gpu):
            streams.wait_for_all(first.data.device_id)  # the host is about to read it

    @contextlib.contextmanager
    def _in_torchs_stream(self, number: Any) -> Iterator[None]:
        if self._tensor is None:
            yield
            return
        from .._backends.torch.on_gpu import current_handle, stream_for

        handle, others = current_handle(number), streams.current(number)
        torchs = handle or streams.LEGACY
        is_mixed = torchs != others and not all(_is_tensor(each.array) for each in self._on_gpu)
        if is_mixed:
            streams.order(number, others, torchs)
        with stream_for(number, handle):
            yield
        if is_mixed:
            streams.order(number, torchs, others)

    def _placed(self, value: Any) -> Any:
        if type(value) is not _Operand:
            return _rebuilt(value, list(map(self._placed, value))) if isinstance(value, tuple) else value
        array = usable = _view(value.array)
        dtype, is_writable = (
            computed_dtype(array.dtype),
            self._may_write and not self._read_only_because(value),
        )
        if dtype is None:
            raise TypeError(f"{value.name} has the dtype {array.dtype}, which kernels do not compute in")
        if array.dtype != dtype or (isinstance(array, np.ndarray) and not array.flags.aligned):
            usable = array.astype(dtype)
        if self._on_gpu and not value.is_on_gpu:
            if array.nbytes > _MOST_UPLOADED_BYTES:
                raise ValueError(
                    f"{self._on_gpu[0].name} is on a GPU, but {value.name} is on the host and too large to "
                    "copy unasked; move it with whitecap.convert"
                )
            usable = runtime.compact(usable).reshape(array.shape)
        if is_writable and (usable is not array or _is_copy(value)):
            self._copies.append((value, usable, usable.copy()))
        return self._memory(usable, is_writable)

    def _memory(self, array: Array, is_writable: bool) -> Memory:
        self._held.append(array)
        address = runtime.address(array) if self._on_gpu else array.ctypes.data
        return Memory(
            address,
            array.dtype,
            array.shape,
            None if array.flags.c_contiguous else array.strides,
            is_writable,
        )

    def _write_back(self) -> None:
        """Only what has changed, since two copies may be of the same memory."""
        for operand, copy, before in self._copies:
            if (copy.ravel().view(np.uint8) != before.ravel().view(np.uint8)).any():
                library = library_of(operand.target)
                values = copy if _is_tensor(operand.target) else copy.astype(operand.target.dtype)
                library.store(operand.target, library.adopt(values, operand.target))

    def _read_only_because(self, operand: _Operand) -> str | None:
        return (
            "is on the host, and the GPU has a copy"
            if self._on_gpu and not operand.is_on_gpu
            else operand.read_only_because
        )

    def read_only_arrays(self) -> list[str]:
        return [
            f"{each.name} {reason}" for each in self._operands if (reason := self._read_only_because(each))
        ]

    def new(self, shape: Shape, dtype: DType) -> tuple[Array, Memory]:
        if self._tensor is not None:
            from .._interop.torch import TORCH_DTYPES

            array = self._tensor.new_empty(shape, dtype=TORCH_DTYPES[dtype])
        elif self._on_gpu:
            array = runtime.empty(shape, dtype)
        else:
            array = (aligned_empty if self._kind else np.empty)(shape, dtype)
        return array, self._memory(_view(array), True)

    def delivered(self, array: Array) -> Any:
        """A new array as the caller gets it."""
        if self._tensor is None and self._kind is not None:
            return in_kind(array, self._kind)
        return array[()] if type(array) is np.ndarray and not array.ndim else array


def is_array(argument: Any) -> bool:
    """Whether an argument is taken for one."""
    return argument is not None and not isinstance(argument, _NOT_ARRAYS)


def _operand(value: Any, name: str, may_write: bool) -> _Operand:
    kind, target, reason = foreign_kind(value), value, None
    if kind is not None:
        try:
            target = viewed(value, kind, name if may_write else None)
        except ValueError:
            target, reason = viewed(value, kind), f"belongs to {kind.title}, which does not let it change"
    library = library_of(target)
    if library.backend == "dask":
        raise NotImplementedError(
            f"{name} is a Dask array, and this call needs it whole; call .compute() on it"
        )
    if library.tracks_gradient(target):
        raise NotImplementedError(
            f"no gradient flows through a kernel to {name}; detach it or use torch.no_grad()"
        )
    array, _ = accepted(target, name)
    if library is NUMPY and not isinstance(target, np.ndarray):
        reason = f"is a {type(target).__name__}, not an array"
    elif not library.is_writable(array):
        reason = reason or "is marked read-only"
    return _Operand(
        name, value, kind, target, array, library.backend == "cuda" or library.gpu(array) is not None, reason
    )


def _rebuilt(model: tuple[Any, ...], items: list[Any]) -> tuple[Any, ...]:
    return getattr(model, "_make", tuple)(items)


def _is_tensor(array: Array) -> bool:
    return library_of(array).backend == "torch"


def _is_copy(operand: _Operand) -> bool:
    array = operand.array
    if _is_tensor(array) and (array.is_conj() or array.is_neg()):
        return True
    return array is not operand.target and library_of(array) is not NUMPY


def _view(array: Array) -> Array:
    """As NumPy's or CuPy's."""
    if not _is_tensor(array):
        return array
    if not array.is_cuda:
        return array.numpy(force=True)
    from .._backends.torch import on_gpu

    return on_gpu.view_of(array)
