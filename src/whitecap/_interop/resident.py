"""Keeps designs, such as chirps and spectral weights, on the device of the data that they serve."""

import sys
import threading
from collections.abc import Callable, Hashable

from .._core.arrays import Array
from .._core.memo import ArrayMemo
from . import library_of


def _cupy_place(x: Array) -> Hashable:
    cuda = sys.modules["cupy"].cuda
    stream = cuda.get_current_stream(x.data.device_id).ptr
    return stream, threading.get_ident() if stream == cuda.runtime.streamPerThread else None


def _torch_place(x: Array) -> Hashable:
    torch = sys.modules["torch"]
    stream = torch.cuda.current_stream(x.device).cuda_stream if x.is_cuda else None
    return stream, torch.is_inference_mode_enabled()  # autograd refuses tensors made for inference


_PLACES: dict[str, Callable[[Array], object]] = {
    "CuPy": _cupy_place,
    "torch": _torch_place,
    "Dask": lambda x: type(x._meta),
}


def place_of(x: Array) -> Hashable:
    """Equal for arrays that may share a design now. Two streams may not: they have no order."""
    library = library_of(x)
    if not library.makes_lasting_arrays(x):
        return object()
    finer = _PLACES.get(library.name)
    return library.name, library.gpu(x), finer and finer(x)


def resident(memo: ArrayMemo, key: Hashable, like: Array, make: Callable[[], Array]) -> Array:
    """What `make` returns, in NumPy or like the data, as an array like the data that must not be changed."""
    library = library_of(like)
    if not library.makes_lasting_arrays(like):
        return library.adopt(make(), like)
    return memo.get((key, place_of(like)), lambda: library.adopt(make(), like))
