"""Launches `lag_products` on the GPU."""

from ..._core.arrays import Array, real_dtype
from ..._core.integers import ceil_div, round_up
from ..._core.polyphase import Polyphase, phases_of
from . import runtime, tuning
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, readable, signal_head, signal_tail, words
from .sum_shares import sum_shares


def lag_products(out: Array, x: Array, y: Array, p: Polyphase) -> None:
    if y.size == 0 or x.size == 0:
        out.fill(0)
        return
    x, lines = readable(x, p.axis)
    y, phases = runtime.compact(y), phases_of(p)
    period_outputs, periods = min(phases.up, p.outputs), ceil_div(p.outputs, phases.up)
    kernel, phase_threads, interleaved = (
        f"lag_products<{cpp_type(x.dtype)}, {cpp_type(p.dtype)}>",
        phases.depth,
        1,
    )
    filling, threads = tuning.LAG_THREADS_PER_PROCESSOR, tuning.PLAIN_THREADS
    if lines.inner == 1 and lines.step == x.itemsize and phases.down <= tuning.LAG_MOST_SPREAD * phases.up:
        phase_threads = ceil_div(phases.depth, tuning.LAG_SUM_BYTES // p.dtype.itemsize)
        ages = round_up(ceil_div(phases.depth, phase_threads), 2)
        phase_threads, filling = ceil_div(phases.depth, ages), tuning.LAG_THREADS_ABREAST
        interleaved = min(ceil_div(tuning.LAG_OUTPUTS_ABREAST, period_outputs), periods)
        kernel = f"lag_products_abreast<{cpp_type(x.dtype)}, {cpp_type(p.dtype)}, {ages}>"

    group_threads, all_periods = period_outputs * phase_threads * interleaved, lines.total * periods
    turns = ceil_div(all_periods, interleaved)
    wanted = max(runtime.limits().processors * filling // group_threads, turns // tuning.LAG_MOST_TERMS)
    within_scratch = max(y.size, x.size) // (p.tap_count * interleaved)
    share_periods = ceil_div(turns, max(1, min(wanted, within_scratch)))
    groups = ceil_div(turns, share_periods)
    shares = runtime.empty((groups * interleaved, p.tap_count), p.dtype)
    shares.fill(0)  # some taps join no sample to any output

    job = signal_head(x, p.axis) + signal_tail(lines, x.itemsize) + words(*phases)
    job += words(runtime.address(y), runtime.address(shares), p.tap_count, len(shares), share_periods)
    job += words(period_outputs, periods, interleaved)
    launch = Launch(Instance("lag_products.cu", kernel), ceil_div(groups * group_threads, threads), threads)
    runtime.launch(launch, job)
    # Few taps would leave the sum to a few blocks, so it first keeps a group's shares apart.
    by_turn = runtime.empty((1, interleaved, p.tap_count), p.dtype) if interleaved > 1 else out
    sum_shares(by_turn, shares.reshape(1, groups, -1), real_dtype(p.dtype))
    if interleaved > 1:
        sum_shares(out, by_turn, real_dtype(p.dtype))
