"""Launches `mix_decimate` on the GPU, in the tiles of `upfirdn`."""

import functools

from ..._core.arrays import Array, DType
from ..._core.lines import Lines
from ..._core.mixing import Mixing
from ..._core.polyphase import Polyphase, phases_of
from . import runtime, upfirdn
from .mixed_signal import mixed_signal
from .runtime import Limits
from .signal import cpp_type, words
from .upfirdn_tiles import Work


def mix_decimate(out: Array, x: Array, taps: Array, history: Array | None, p: Mixing) -> None:
    assert p.filter is not None
    signal, taps = mixed_signal(x, history, p), runtime.compact(taps)
    before = 0 if history is None else history.shape[p.filter.axis]
    phases, plan = _plan(signal.lines, p.filter, signal.stored, taps.dtype, before, runtime.limits())
    upfirdn.start(plan, signal.fields + phases, taps, out)


@functools.lru_cache(maxsize=512)
def _plan(
    lines: Lines, p: Polyphase, stored: str, tap: DType, before: int, limits: Limits
) -> tuple[bytes, upfirdn.Plan]:
    phases, size = phases_of(p), p.dtype.itemsize
    work = Work(lines, phases, range(-before, lines.length), size, tap.itemsize, size)
    plan = upfirdn.plan_for(f"MixedPolyphase<{stored}, {cpp_type(tap)}>", work, limits)
    launches = (
        each._replace(instance=each.instance._replace(file="mix_decimate.cu")) for each in plan.launches
    )
    return words(*phases), plan._replace(launches=tuple(launches))
