"""Launches `overlap_add` on the GPU."""

from ..._core.arrays import Array
from ..._core.frame_sum import FrameSum
from ..._core.integers import ceil_div
from . import fourier_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words


def overlap_add(out: Array, frames: Array, window: Array, gains: Array | None, p: FrameSum) -> None:
    frames, window = runtime.compact(frames), runtime.compact(window)
    gains = None if gains is None else runtime.compact(gains)
    addresses = (0 if each is None else runtime.address(each) for each in (frames, window, gains, out))
    job = words(*addresses, out.size // p.outputs, *frames.shape[-2:], p.depth, *p[:5])
    arguments = f"{cpp_type(p.dtype)}, {cpp_type(window.dtype)}, {tuning.POINTWISE_OUTPUTS}"
    blocks = ceil_div(out.size, tuning.THREADS * tuning.POINTWISE_OUTPUTS)
    runtime.launch(
        Launch(Instance("overlap_add.cu", f"overlap_add<{arguments}>"), blocks, tuning.THREADS), job
    )
