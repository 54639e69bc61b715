"""The watershed by image foresting transform."""

from typing import Any

import numpy as np

from ..._backends import load
from ..._core.arrays import Array
from ..._interop import library_of
from ..._interop.host import host_array, hosted
from ..._ops.lazy import is_lazy
from .._arguments import image
from .._binary import generate_binary_structure
from .._output import output_for


def watershed_ift(input: Array, markers: Array, structure: Any = None, output: Any = None) -> Array:
    """Gives each pixel the marker that reaches it by the path whose greatest step in value is least.

    Negative markers yield to positive ones in a tie. It runs on the host, since one queue decides the ties.
    """
    x, dtype = image(input)
    if dtype not in (np.uint8, np.uint16):
        raise TypeError(f"input must be uint8 or uint16, but its dtype is {dtype}")
    members = (
        generate_binary_structure(x.ndim, 1) if structure is None else host_array(structure).astype(bool)
    )
    if members.shape != (3,) * x.ndim:
        raise RuntimeError(f"structure must have the shape {(3,) * x.ndim}, not {members.shape}")
    markers, marker_dtype = image(markers, "markers")
    if is_lazy(x) or is_lazy(markers):
        raise NotImplementedError(
            "watershed_ift cannot run on the chunks of a Dask array, since one queue over the whole image "
            "decides its ties; call .compute() first"
        )
    if tuple(markers.shape) != tuple(x.shape):
        raise RuntimeError(
            f"markers has the shape {tuple(markers.shape)}, but the input's is {tuple(x.shape)}"
        )
    out = output_for(output, x, marker_dtype)
    if marker_dtype.kind != "i" or out.dtype.kind != "i":
        raise RuntimeError(f"markers and output must be signed integers, not {marker_dtype} and {out.dtype}")
    labels = hosted(markers).astype(out.dtype, order="C")
    load("cpu.watershed", "watershed")(labels, hosted(x), members)
    return out.deliver(library_of(x).adopt(labels, x))
