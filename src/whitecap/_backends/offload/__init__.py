"""Host arrays by way of the GPU: removes the host from the data and dispatches again."""

import contextlib
import functools
import math
import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.detour import detour
from ..._core.primitive import Operands, Params, Primitive
from ..._core.tiling import Chunks, Tiling, whole_lines
from ..._core.transforms import transform_result, transformed_axes
from ..._core.warning import warn
from ..._interop import gpu, library_of
from .. import run
from . import tuning
from .pieces import in_pieces
from .transfers import uploaded

if hasattr(os, "register_at_fork"):  # a child cannot use its parent's GPU
    os.register_at_fork(after_in_child=lambda: detour.set(None))


@contextlib.contextmanager
def offload() -> Iterator[None]:
    """Within the block, whitecap's work on host arrays goes through the current GPU, and returns host arrays.

    Filters, resampling and spectra go in overlapped pieces, so the arrays need not fit on the GPU.
    It holds for this thread or asyncio task, and not in a forked child. Without a usable GPU it warns, and
    the CPU does the work.
    """
    if problem := gpu.problem():
        warn(f"offload() leaves the work on the CPU: {problem}", RuntimeWarning)
    token = detour.set(None if problem else _ThroughGpu(gpu.current()))
    try:
        yield
    finally:
        detour.reset(token)


def _is_too_long(x: Array, axes: tuple[int, ...]) -> bool:
    return math.prod(x.shape[axis] for axis in axes) * x.itemsize > tuning.MOST_BYTES_IN_FLIGHT


class _ThroughGpu:
    def __init__(self, number: int) -> None:
        self._number = number

    def fill(self, primitive: Primitive[Params], out: Array, operands: Operands, params: Params) -> None:
        outs = out if isinstance(out, tuple) else (out,)
        compute, reach = (
            functools.partial(run, primitive),
            lambda chunks: primitive.reach(operands, chunks, params),
        )
        x = operands[0]
        if max(x.nbytes, outs[0].nbytes) > tuning.PIECE_BYTES and primitive.has_reach:
            tiling = reach(tuple((length,) for length in x.shape))
            if tiling is not None and not (tiling.prefers_unfused and _is_too_long(x, tiling.whole)):
                in_pieces(self._number, compute, reach, operands, outs)
                return
            # A plain call can be cut, and array code on the host leads to one.
            unfused = primitive.unfused(operands, params) if x.nbytes > tuning.PIECE_BYTES else None
            if unfused is not None:
                out[...] = unfused
                return
        with gpu.cupy().cuda.Device(self._number):
            found = compute([uploaded(each, self._number) for each in operands], params)
            for host, result in zip(outs, found if isinstance(found, tuple) else (found,), strict=True):
                result.get(out=host)

    def fft(self, name: str, x: Array, options: dict[str, Any]) -> Array:
        def compute(operands: Operands, _: None) -> Array:
            return library_of(operands[0]).fft(name, operands[0], spare=True, **options)

        if x.nbytes <= tuning.PIECE_BYTES or name not in ("fft", "ifft", "rfft", "irfft"):
            with gpu.cupy().cuda.Device(self._number):
                found = compute([uploaded(x, self._number)], None)
                return found.get(out=np.empty(found.shape, found.dtype))
        out = np.empty(*transform_result(name, x.shape, x.dtype, options))

        def reach(chunks: Chunks) -> Tiling:
            return whole_lines(chunks, transformed_axes(x.ndim, options), out.shape, None)

        in_pieces(self._number, compute, reach, [x], (out,))
        return out
