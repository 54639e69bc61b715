"""Launches `distortionless` on the GPU. It solves and scales a batch of systems in one launch."""

from ..._core.arrays import Array, DType
from ..._core.integers import ceil_div
from ..._core.segments import batches
from . import fft_tuning, runtime
from .compiler import Instance
from .runtime import WARP, Launch
from .segment_steps import addresses
from .signal import cpp_type, words

_COLUMNS_A_WARP, _MOST_WARPS, _WARPS_IN_SCRATCH = 4, 16, 4


def distortionless(out: Array, matrices: Array, steering: Array, dtype: DType) -> None:
    size, is_shared = out.shape[-1], not any(matrices.strides[:-2])
    matrices = runtime.compact(matrices[(0,) * (matrices.ndim - 2)] if is_shared else matrices)
    steering, stride = runtime.compact(steering), 0 if is_shared else size * size
    systems, length = out.size // size, size * (size + 2)  # the last column holds the pivots
    instance = Instance("distortionless.cu", f"distortionless<{cpp_type(dtype)}, {WARP * _MOST_WARPS}>")

    def job(first: int, scratch: Array | None, blocks: int) -> bytes:
        arrays = (matrices, stride), (steering, size), (out, size)
        starts = (runtime.address(array) + first * step * dtype.itemsize for array, step in arrays)
        return words(*starts) + addresses(scratch) + words(size, stride, length, blocks)

    if length * dtype.itemsize <= runtime.limits().shared_bytes:
        threads = WARP * min(ceil_div(size, _COLUMNS_A_WARP), _MOST_WARPS)
        launch = Launch(instance, systems, threads, length * dtype.itemsize)
        runtime.launch(launch, job(0, None, 1) + words(-1, size))
        return
    for first, count, _, _ in batches(systems, 1, fft_tuning.BATCH_POINTS // length):
        scratch, blocks = runtime.empty((count, length), dtype), ceil_div(size, _WARPS_IN_SCRATCH)
        launch, head = (
            Launch(instance, count * blocks, WARP * _WARPS_IN_SCRATCH),
            job(first, scratch, blocks),
        )
        for stage in range(-1, size + 1):
            runtime.launch(launch, head + words(stage, stage))
