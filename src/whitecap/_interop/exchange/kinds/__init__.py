"""One adapter for each kind of array. A module is imported when its library is first met."""

import functools
import importlib
from collections.abc import Hashable
from typing import Any, cast

from .kind import Kind as Kind

NAMES = (
    "numpy", "cupy", "torch", "jax", "tensorflow", "gpumat", "pil",
    "pycuda", "numba", "list", "dlpack", "capsule",
)  # fmt: skip
# By the package and name of any ancestor. The first match wins.
_CLASSES = {
    ("numba", "DeviceNDArrayBase"): "numba",
    ("numpy", "ndarray"): "numpy",
    ("numpy", "generic"): "numpy",
    ("cupy", "ndarray"): "cupy",
    ("torch", "Tensor"): "torch",
    ("jax", "Array"): "jax",
    ("jax", "Tracer"): "jax",
    ("jaxlib", "ArrayImpl"): "jax",
    ("tensorflow", "Tensor"): "tensorflow",
    ("tensorflow", "Variable"): "tensorflow",
    ("cv2", "GpuMat"): "gpumat",
    ("PIL", "Image"): "pil",
    ("pycuda", "GPUArray"): "pycuda",
    ("onnxruntime", "OrtValue"): "onnxruntime",
    ("pyarrow", "Array"): "arrow",
    ("pyarrow", "ChunkedArray"): "arrow",
    ("builtins", "list"): "list",
    ("builtins", "PyCapsule"): "capsule",
    ("builtins", "memoryview"): "memoryview",
    ("whitecap", "Exported"): "dlpack",
}
_MODULES = {"list": "python", "memoryview": "python", "dlpack": "protocols", "capsule": "protocols"}


@functools.cache
def kind_named(name: str) -> Kind:
    try:
        module = importlib.import_module(f"{__name__}.{_MODULES.get(name, name)}")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{name!r} arrays need the module {error.name}, which is not installed"
        ) from None
    return getattr(module, name.upper())


@functools.lru_cache(maxsize=1024)
def kind_of_class(cls: type) -> Kind | None:
    """None if the class shows no sign of being an array, though its instances may."""
    ancestors = {
        (str(base.__module__).partition(".")[0], base.__name__.rpartition(".")[2]) for base in cls.__mro__
    }
    if ("whitecap", "GpuArray") in ancestors:
        return importlib.import_module(f"{__name__}.cupy").DropIn(cls)
    for ancestor, name in _CLASSES.items():
        if ancestor in ancestors:
            return kind_named(name)
    if hasattr(cls, "__dlpack__") or hasattr(cls, "__cuda_array_interface__"):
        return importlib.import_module(f"{__name__}.protocols").Stranger(cls)
    return None


def kind_of(x: Any) -> Kind | None:
    """None for whatever only NumPy can read, such as a tuple, a number, `bytes` or a pandas Series."""
    kind = kind_of_class(cast(Hashable, type(x)))
    if kind is None and "__cuda_array_interface__" in getattr(x, "__dict__", ()):
        return importlib.import_module(f"{__name__}.protocols").Stranger(type(x))
    return kind
