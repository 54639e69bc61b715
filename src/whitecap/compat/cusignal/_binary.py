"""Arrays as bytes, in memory and in files."""

import contextlib
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..._core.arrays import Array, real_dtype
from ..._interop import NUMPY, accepted, library_of
from ..._interop.exchange.conversion import convert
from ...io._arguments import as_path, whole_number
from ...io._atomic import blaming, replacing
from ...io._dataset import Dataset
from ...io._stored_samples import whole_frames
from ._placement import placed


def read_bin(
    file: Any,
    buffer: Any = None,
    dtype: DTypeLike = np.uint8,
    num_samples: int | None = None,
    offset: int = 0,
) -> Array:
    """`num_samples` elements of a file from element `offset` on, or as many as there are, in a new array.

    A `buffer`, such as `get_pinned_mem` gives, stages the upload, and its dtype replaces `dtype`.
    """
    dataset = Dataset(as_path(file))
    dtype = _number_dtype(dtype if buffer is None else _staging(buffer).dtype)
    start = whole_number(offset, "offset", 0) * dtype.itemsize
    if start > dataset.size:
        raise ValueError(f"offset is {offset:,} elements of {dtype}, but the file has {dataset.size:,} bytes")
    size = dataset.size - start
    if num_samples is not None:
        size = min(size, whole_number(num_samples, "num_samples", 0) * dtype.itemsize)
    count = whole_frames(dataset.path, size, dtype.itemsize)
    values = np.frombuffer(dataset.window(start, count * dtype.itemsize), dtype)
    if buffer is not None:
        staged = _room_in(buffer, values.nbytes).view(dtype)
        staged[...] = values
        values = staged
    return placed(values, copy=True)


def unpack_bin(binary: Any, dtype: DTypeLike, endianness: str = "L") -> Array:
    """A new 1-D array of `dtype` from an array's bytes, in "L"ittle, "B"ig or "N"ative order.

    Bytes after the last whole element are left out.
    """
    if endianness not in ("L", "B", "N"):
        raise ValueError(f"endianness is {endianness!r}, but the choices are 'L', 'B' and 'N'")
    raw, dtype = pack_bin(binary), _number_dtype(dtype).newbyteorder("=")
    with library_of(raw).working_on(raw):
        raw = raw[: raw.size - raw.size % dtype.itemsize]
        return (_swapped(raw, real_dtype(dtype).itemsize) if endianness == "B" else raw).view(dtype)


def _swapped(raw: Array, width: int) -> Array:
    """Bytes of our own, with each run of `width` reversed."""
    if library_of(raw) is NUMPY:
        return raw.view(f"u{width}").byteswap(inplace=True)
    return raw.reshape(raw.size // width, width)[:, ::-1].copy().reshape(-1)


def pack_bin(in1: Any) -> Array:
    """A new 1-D array of an array's bytes, in C order and the machine's byte order."""
    return _bytes_of(placed(in1, copy=True))


def write_bin(file: Any, binary: Any, buffer: Any = None, append: bool = True) -> None:
    """Add an array's bytes, in C order, to the end of a file; or without `append`, replace the file.

    A `buffer`, such as `get_pinned_mem` gives, stages the download. A failure leaves the file as it was.
    """
    path, raw = as_path(file), host_bytes(binary, buffer)
    if append:
        add_to(path, raw)
        return
    with replacing(path) as (draft,), blaming(path):
        draft.write(raw.data)


def add_to(path: Path, raw: NDArray[Any]) -> None:
    with blaming(path), open(path, "ab", buffering=0) as file:
        size, rest = os.fstat(file.fileno()).st_size, raw.data
        try:
            while rest:
                rest = rest[file.write(rest) :]
        except BaseException:
            with contextlib.suppress(OSError):  # a pipe cannot take its bytes back
                file.truncate(size)
            raise


def host_bytes(array: Any, buffer: Any) -> NDArray[Any]:
    if buffer is None or library_of(array).backend != "cuda":
        return _bytes_of(convert(array, "numpy"))
    with library_of(array).working_on(array):
        return _bytes_of(array).get(out=_room_in(buffer, array.nbytes))


def _bytes_of(array: Array) -> Array:
    array, _ = accepted(array, "the array")
    library = library_of(array)
    with library.working_on(array):
        flat = array.reshape(-1)
        is_ready = flat.size == 0 or flat.strides == (flat.itemsize,)
        return (flat if is_ready else library.copy(flat)).view(np.uint8)


def _number_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    dtype = np.dtype(dtype)
    if dtype.kind not in "iufc" or dtype.char in "gG":
        raise TypeError(f"the dtype must be of integers, or of floats of up to 64 bits, not {dtype}")
    return dtype


def _staging(buffer: Any) -> NDArray[Any]:
    if library_of(buffer) is not NUMPY or not isinstance(buffer, np.ndarray) or not buffer.flags.c_contiguous:
        raise TypeError("buffer must be a C-ordered NumPy array, such as get_pinned_mem gives")
    return np.asarray(buffer)


def _room_in(buffer: Any, size: int) -> NDArray[Any]:
    raw = _staging(buffer).reshape(-1).view(np.uint8)
    if raw.size < size:
        raise ValueError(f"buffer has {raw.size:,} bytes, but {size:,} must pass through it")
    return raw[:size]
