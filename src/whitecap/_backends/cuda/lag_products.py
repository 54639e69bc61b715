"""Launches `lag_products` on the GPU."""

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from ..._core.polyphase import Polyphase, phases_of
from . import runtime, tuning
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, readable, signal_head, signal_tail, words


def lag_products(out: Array, x: Array, y: Array, p: Polyphase) -> None:
    if y.size == 0 or x.size == 0:
        out.fill(0)
        return
    x, lines = readable(x, p.axis)
    y, phases = runtime.compact(y), phases_of(p)
    period_outputs, periods = min(phases.up, p.outputs), ceil_div(p.outputs, phases.up)
    share_threads, all_periods = period_outputs * phases.depth, lines.total * periods
    to_fill = runtime.limits().processors * tuning.LAG_THREADS_PER_PROCESSOR // share_threads
    wanted = max(to_fill, all_periods // tuning.LAG_MOST_TERMS)
    within_scratch = max(y.size, x.size) // p.tap_count
    share_periods = ceil_div(all_periods, max(1, min(wanted, within_scratch)))
    shares = runtime.empty((ceil_div(all_periods, share_periods), p.tap_count), p.dtype)
    shares.fill(0)  # some taps join no sample to any output

    job = signal_head(x, p.axis) + signal_tail(lines, x.itemsize) + words(*phases)
    job += words(runtime.address(y), runtime.address(shares), p.tap_count, len(shares), share_periods)
    job += words(period_outputs, periods)
    instance = Instance("lag_products.cu", f"lag_products<{cpp_type(x.dtype)}, {cpp_type(p.dtype)}>")
    threads = tuning.PLAIN_THREADS
    runtime.launch(Launch(instance, ceil_div(len(shares) * share_threads, threads), threads), job)
    shares.sum(axis=0, out=out)
