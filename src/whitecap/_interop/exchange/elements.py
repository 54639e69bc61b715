"""The element types that can cross between libraries, under the names that NumPy, torch and JAX share."""

from typing import NamedTuple

import numpy as np

from ..._core.arrays import DType


class Element(NamedTuple):
    name: str
    code: int  # DLPack's
    storage: DType  # an unsigned integer of the same size where NumPy has no such type

    @property
    def is_numpys(self) -> bool:
        return self.name == self.storage.name


_NUMPYS = {
    0: "int8 int16 int32 int64",
    1: "uint8 uint16 uint32 uint64",
    2: "float16 float32 float64",
    5: "complex64 complex128",
    6: "bool",
}
_OTHERS = [("bfloat16", 4, "u2"), ("float8_e4m3fn", 10, "u1"), ("float8_e5m2", 12, "u1")]
_ALL = [
    *(Element(name, code, np.dtype(name)) for code, names in _NUMPYS.items() for name in names.split()),
    *(Element(name, code, np.dtype(storage)) for name, code, storage in _OTHERS),
]
_BY_NAME = {element.name: element for element in _ALL}
_BY_CODE_AND_BITS = {(element.code, 8 * element.storage.itemsize): element for element in _ALL}


def named(name: str) -> Element:
    if name not in _BY_NAME:
        raise TypeError(
            f"an array of {name} cannot cross between libraries; the types are {', '.join(_BY_NAME)}"
        )
    return _BY_NAME[name]


def coded(code: int, bits: int, lanes: int) -> Element:
    if lanes != 1 or (code, bits) not in _BY_CODE_AND_BITS:
        return named(f"DLPack type {code} with {lanes} lanes of {bits} bits")
    return _BY_CODE_AND_BITS[code, bits]


def dtype_of(element: Element) -> DType:
    """The type as NumPy and CuPy spell it."""
    if element.is_numpys:
        return element.storage
    try:
        import ml_dtypes
    except ImportError:
        raise TypeError(f"NumPy and CuPy hold {element.name} only after `pip install ml_dtypes`") from None
    return np.dtype(getattr(ml_dtypes, element.name))
