"""Each real library as a producer and a consumer, reached without whitecap."""

import importlib
import importlib.util
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

DTYPES = "bool uint8 int8 uint16 int16 int32 int64 float16 float32 float64 complex64 complex128".split()  # noqa: SIM905
REAL = [name for name in DTYPES if not name.startswith("complex")]
BIG = 2**40 + 1  # shows narrowing


def load(name):
    if not importlib.util.find_spec(name.partition(".")[0]):
        pytest.skip(f"{name} is not installed")
    return importlib.import_module(name)


def placed(values, offset=0):
    """A copy that starts `offset` bytes past a multiple of 64."""
    block = np.zeros(values.nbytes + 128, np.uint8)
    array = np.ndarray(values.shape, values.dtype, block, -block.ctypes.data % 64 + offset)
    array[...] = values
    return array


def sample(dtype, shape=(4, 6)):
    values = np.arange(1, np.prod(shape, dtype=int) + 1).reshape(shape)
    extras = {"bool": values % 3 == 0, "int64": values + BIG, "float64": values + 2.0**-40}
    values = values * (1 - 2j) if dtype.startswith("complex") else extras.get(dtype, values)
    return placed(np.asarray(values).astype(dtype))


def _read_only(x):
    x.flags.writeable = False
    return x


def _field(x):
    records = np.zeros(x.shape, [("pad", "u1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


LAYOUTS = {
    "plain": lambda x: x,
    "transposed": lambda x: x.T,
    "gaps": lambda x: x[:, ::2],
    "flipped": lambda x: x[::-1, ::-1],
    "flipped single row": lambda x: x[:1][::-1],
    "broadcast": lambda x: np.broadcast_to(x[0], x.shape),
    "read-only": _read_only,
    "off by an element": lambda x: placed(x, x.itemsize),
    "off by a byte": lambda x: placed(x, 1),
    "field": _field,
    "swapped": lambda x: placed(x.astype(x.dtype.newbyteorder())),
    "line": lambda x: x[0],
    "0-d": lambda x: x[0, 0, ...],
    "empty": lambda x: x[:0],
}
_COMPACT = ("plain", "line", "0-d", "empty")
_FORWARD = (*_COMPACT, "transposed", "gaps", "off by an element")


class Library(NamedTuple):
    module: str
    target: Callable  # of the module: what `to` is
    make: Callable  # of the module and a NumPy array
    read: Callable  # of the module and an array: a NumPy copy, by the library's own means
    address: Callable | None  # of the module and an array
    layouts: tuple = _COMPACT  # that it can produce
    dtypes: list = DTYPES
    ranks: tuple = (0, 1, 2)
    is_immutable: bool = False

    def holds(self, values):
        return values.dtype.name in self.dtypes and values.ndim in self.ranks


def _jax_array(jax, x):
    with jax.enable_x64(True):
        return jax.device_put(np.array(x), jax.devices("cpu")[0])


def _ort_value(ort, x):
    return ort.OrtValue.ortvalue_from_numpy(x)


def _through_dlpack(module, x):
    return np.from_dlpack(x).copy()


def _dlpack_address(module, x):
    return np.from_dlpack(x).ctypes.data


def _torch_of_capsule(torch, capsule):
    return torch.from_dlpack(capsule).numpy().copy()


HOST = {
    "numpy": Library(
        "numpy",
        lambda m: "numpy",
        lambda m, x: x,
        lambda m, x: x.copy(),
        lambda m, x: x.ctypes.data,
        tuple(LAYOUTS),
    ),
    "torch": Library(
        "torch",
        lambda m: "torch",
        lambda m, x: m.from_numpy(x),
        lambda m, x: x.numpy().copy(),
        lambda m, x: x.data_ptr(),
        _FORWARD,
    ),
    "jax": Library(
        "jax",
        lambda m: "jax",
        _jax_array,
        lambda m, x: np.array(x),
        lambda m, x: x.unsafe_buffer_pointer(),
        is_immutable=True,
    ),
    "pil": Library(
        "PIL.Image",
        lambda m: "pil",
        lambda m, x: m.fromarray(x),
        lambda m, x: np.array(x) != 0 if x.mode == "1" else np.array(x),
        None,
        ("plain",),
        ["bool", "uint8", "uint16", "int32", "float32"],
        (2,),
    ),
    "onnxruntime": Library(
        "onnxruntime",
        lambda m: m.OrtValue,
        _ort_value,
        lambda m, x: x.numpy().copy(),
        lambda m, x: x.data_ptr(),
        dtypes=REAL,
    ),
    "tvm_ffi": Library(
        "tvm_ffi",
        lambda m: m.Tensor,
        lambda m, x: m.from_dlpack(x),
        _through_dlpack,
        _dlpack_address,
        (*_FORWARD, "flipped"),
    ),
    "arrow": Library(
        "pyarrow",
        lambda m: m.Array,
        lambda m, x: m.array(x),
        lambda m, x: np.array(x),
        lambda m, x: x.buffers()[1].address,
        ("line",),
        REAL,
        (1,),
        True,
    ),
    "memoryview": Library(
        "builtins",
        lambda m: memoryview,
        lambda m, x: x.data,
        lambda m, x: np.array(x),
        lambda m, x: np.asarray(x).ctypes.data,
        (*_FORWARD, "flipped", "read-only"),
    ),
    "dlpack": Library("numpy", lambda m: "dlpack", None, _through_dlpack, _dlpack_address, ()),
    "capsule": Library(
        "torch",
        lambda m: "capsule",
        lambda m, x: x.__dlpack__(),
        _torch_of_capsule,
        None,
        (*_FORWARD, "flipped"),
    ),
    # These two are installed by `make test-long`.
    "tensorflow": Library(
        "tensorflow",
        lambda m: "tensorflow",
        lambda m, x: m.constant(x),
        lambda m, x: np.array(m.stack([x, x])[1]),
        _dlpack_address,
        is_immutable=True,
    ),
    "open3d": Library(
        "open3d.core",
        lambda m: m.Tensor,
        lambda m, x: m.Tensor.from_numpy(x),
        lambda m, x: x.numpy().copy(),
        lambda m, x: x.numpy().ctypes.data,
        ("plain", "line"),
        [name for name in REAL if name != "float16"],
    ),
}
