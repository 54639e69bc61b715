"""DLPack, in both directions. NumPy and CuPy write our capsules, so that no deleter is Python code."""

import ctypes
import weakref
from typing import Any

from .. import gpu, streams
from . import elements
from .buffer import Buffer, described
from .copies import copied

_CPU, _CUDA, _PINNED, _ROCM_PINNED, _MANAGED = 1, 2, 3, 11, 13
_READ_ONLY = 1
_NO_ORDER = -1
# A capsule keeps only the address of its name, so these must outlive it.
_USED_NAMES = {b"dltensor": b"used_dltensor", b"dltensor_versioned": b"used_dltensor_versioned"}
for _name in _USED_NAMES.values():
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(_name))


class _Tensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


_Deleter = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)


class _Legacy(ctypes.Structure):
    _fields_ = (("tensor", _Tensor), ("context", ctypes.c_void_p), ("deleter", ctypes.c_void_p))
    major, flags = 1, 0


class _Versioned(ctypes.Structure):
    _fields_ = (
        ("major", ctypes.c_uint32),
        ("minor", ctypes.c_uint32),
        ("context", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


def _c_function(name: str, result: Any, *more: Any) -> Any:
    """A prototype of our own, since those on `ctypes.pythonapi` are shared with other libraries."""
    return ctypes.PYFUNCTYPE(result, ctypes.py_object, *more)((name, ctypes.pythonapi))


_name_of = _c_function("PyCapsule_GetName", ctypes.c_char_p)
_pointer_in = _c_function("PyCapsule_GetPointer", ctypes.c_void_p, ctypes.c_char_p)
_rename = _c_function("PyCapsule_SetName", ctypes.c_int, ctypes.c_char_p)


def is_dlpacks(capsule: Any) -> bool:
    return _name_of(capsule) in (*_USED_NAMES, *_USED_NAMES.values())


def _contents(capsule: Any) -> _Legacy | _Versioned:
    name = _name_of(capsule)
    if name in _USED_NAMES.values():
        raise ValueError("this DLPack capsule was used before, and is good for only one consumer")
    if name not in _USED_NAMES:
        raise TypeError(f"this capsule is named {name!r}, so it holds no DLPack tensor")
    return (_Legacy if name == b"dltensor" else _Versioned).from_address(_pointer_in(capsule, name))


class _Consumed:
    """The owner of a capsule's tensor. It holds the producer too, since some capsules do not."""

    def __init__(self, capsule: Any, managed: _Legacy | _Versioned, producer: Any) -> None:
        _rename(capsule, _USED_NAMES[_name_of(capsule)])
        self._producer = producer
        if managed.deleter:
            weakref.finalize(self, _Deleter(managed.deleter), ctypes.addressof(managed)).atexit = False


def _gpu_of(device_type: int, device_id: int) -> int | None:
    if device_type in (_CPU, _PINNED, _ROCM_PINNED):
        return None
    if device_type not in (_CUDA, _MANAGED):
        raise ValueError(
            f"the array is on DLPack device type {device_type}, which is neither the host nor CUDA"
        )
    return device_id


def consume(capsule: Any, producer: Any = None, stream: int | None = None) -> Buffer:
    """Takes a capsule over. If its producer was not told a stream, this waits for the whole GPU."""
    managed = _contents(capsule)
    owner = _Consumed(capsule, managed, producer)
    if managed.major != 1:
        raise ValueError(f"the capsule is of DLPack version {managed.major}, and whitecap reads version 1")
    tensor = managed.tensor
    element = elements.coded(tensor.code, tensor.bits, tensor.lanes)
    strides = (
        [n * element.storage.itemsize for n in tensor.strides[: tensor.ndim]] if tensor.strides else None
    )
    shape, address = tensor.shape[: tensor.ndim], tensor.data + tensor.byte_offset
    buffer = described(address, shape, strides, element, owner, is_writable=not managed.flags & _READ_ONLY)
    number = _gpu_of(tensor.device_type, tensor.device_id)
    if number is None:
        return buffer
    if tensor.device_type == _MANAGED and not buffer.is_empty:
        number = gpu.holding(address)
    if stream is None:
        streams.wait_for_all(number)
    return buffer._replace(gpu=number, stream=stream)


def ask(producer: Any) -> Buffer:
    """The memory of any object with `__dlpack__`."""
    device_type, device_id = (int(getattr(each, "value", each)) for each in producer.__dlpack_device__())
    number = _gpu_of(device_type, device_id)
    stream = streams.current(number) if number is not None and device_type == _CUDA else None
    options = {} if stream is None else {"stream": stream}
    try:
        capsule = producer.__dlpack__(max_version=(1, 0), **options)
    except TypeError:  # older than version 1
        capsule = producer.__dlpack__(**options)
    return consume(capsule, producer, stream)


class Exported:
    """Memory for any consumer of DLPack or, on a GPU, of the CUDA Array Interface.

    `keeps_until_done` says that the consumer lets go of memory only after its own work on it has ended.
    """

    def __init__(self, buffer: Buffer, keeps_until_done: bool = False) -> None:
        self._buffer, self._keeps_until_done = buffer, keeps_until_done

    def __dlpack_device__(self) -> tuple[int, int]:
        return (_CPU, 0) if self._buffer.gpu is None else (_CUDA, self._buffer.gpu)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        if dl_device is not None and tuple(dl_device) != self.__dlpack_device__():
            raise BufferError("this array is on another device; give whitecap.convert a device")
        buffer = copied(self._buffer, self._buffer.gpu) if copy else self._buffer
        options: dict[str, Any] = {"max_version": max_version} if max_version else {}
        if buffer.gpu is None:
            view = buffer.in_numpy()
        else:
            theirs = None if stream == _NO_ORDER else stream or streams.LEGACY
            ready = buffer.ready_in(theirs) if self._keeps_until_done else buffer.lent_to(theirs)
            view, options["stream"] = ready.in_cupy(), _NO_ORDER
        capsule = view.__dlpack__(**options)
        tensor = _contents(capsule).tensor
        tensor.code = buffer.element.code
        tensor.device_type = self.__dlpack_device__()[0]  # torch and JAX refuse "managed"
        return capsule

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        buffer = self._buffer
        if buffer.gpu is None or not buffer.element.is_numpys:
            raise AttributeError("only GPU arrays of NumPy's types have a CUDA Array Interface")
        self._buffer = buffer.lent_to(None)  # some consumers ignore the interface's stream
        return {
            "data": (0 if buffer.is_empty else buffer.address, not buffer.is_writable),
            "shape": buffer.shape,
            "strides": None if buffer.is_c_ordered else buffer.strides,
            "typestr": buffer.element.storage.str,
            "stream": None,
            "version": 3,
        }

    def __repr__(self) -> str:
        place = "the host" if self._buffer.gpu is None else f"GPU {self._buffer.gpu}"
        return f"<DLPack array of shape {self._buffer.shape} and type {self._buffer.element.name} on {place}>"
