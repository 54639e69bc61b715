"""Launches `ambiguity` on the GPU: one fused kernel where a team can hold a row, or else cuFFT in batches."""

import functools

from ..._core.arrays import Array
from ..._core.radar import Ambiguity
from ..._core.segments import batches
from . import fft_tuning, runtime
from .block_fft import BlockFft, block_fft
from .runtime import Launch, Limits
from .segment_steps import addresses, launch_plainly, library_fft
from .signal import cpp_type, words

_FILE = "ambiguity.cu"


def ambiguity(out: Array, u: Array, v: Array, p: Ambiguity) -> None:
    u, v = runtime.compact(u), runtime.compact(v)
    head = addresses(u, v) + words(u.size, v.size, p.size, p.is_symmetric) + addresses(out)
    if plan := _plan(p, runtime.limits()):
        twiddles = plan[0].twiddles()
        runtime.launch(plan[1], head + words(0, p.computed_rows) + addresses(twiddles))
        return
    for first, count, _, _ in batches(p.computed_rows, 1, fft_tuning.BATCH_POINTS // p.size):
        rows, job = runtime.empty((count, p.size), u.dtype), head + words(first, count)
        launch_plainly(_FILE, f"ambiguity_step<{cpp_type(p.real)}, false>", rows.size, job + addresses(rows))
        rows = library_fft("fft", rows, p.size)
        launch_plainly(_FILE, f"ambiguity_step<{cpp_type(p.real)}, true>", rows.size, job + addresses(rows))


@functools.lru_cache(maxsize=256)
def _plan(p: Ambiguity, limits: Limits) -> tuple[BlockFft, Launch] | None:
    fft = block_fft(p.size, p.real, None, 0, limits, wide=True) if p.size >= fft_tuning.LEAST_SIZE else None
    return fft and (fft, fft.launch(_FILE, "ambiguity", teams=p.computed_rows))
