"""The job that `splat` and `sample_slopes` share."""

import math
import struct

from ..._core.arrays import Array, Shape
from ..._core.integers import ceil_div
from ..._core.splines import Sampling
from ..._core.stencil import dense_steps
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .sample import sampling_fields
from .signal import cpp_type, words
from .spline_tuning import GRADIENT_THREADS


def launch(
    kernel: str, out: Array, inputs: tuple[Array, ...], shape: Shape, p: Sampling, lanes: int, groups: int
) -> None:
    """`inputs` are coefficients of this `shape` or None, points or None, and the values' gradient."""
    x, points, y = (None if each is None else runtime.compact(each) for each in inputs)
    mapped = p.shape if points is None else ()
    rank, count = len(p.coordinates), max(len(p.coordinates), len(mapped))
    padding = count - len(mapped)
    slopes = [slope for each in p.coordinates for slope in (0.0,) * padding + each.slopes]
    job = words(*(0 if each is None else runtime.address(each) for each in (x, points, y)))
    job += b"".join(sampling_fields(shape, dense_steps(shape), 0 if points is None else points.itemsize, p))
    job += words(runtime.address(out), lanes, groups, *(1,) * padding, *mapped)
    job += struct.pack(f"={rank * count}d", *slopes)
    instance = Instance("spline_gradients.cu", f"{kernel}<{cpp_type(p.real)}, {p.order}, {rank}, {count}>")
    blocks = ceil_div(lanes * math.prod(p.shape) * groups, GRADIENT_THREADS)
    runtime.launch(Launch(instance, blocks, GRADIENT_THREADS), job)
