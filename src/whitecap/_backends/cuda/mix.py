"""Launches `mix` on the GPU."""

from ..._core.arrays import Array, real_dtype
from ..._core.integers import ceil_div
from ..._core.mixing import Mixing
from . import runtime
from .compiler import Instance
from .mix_tuning import MIX_ITEMS, mix_along
from .mixed_signal import mixed_signal
from .runtime import Launch
from .signal import cpp_type, words
from .tuning import PLAIN_THREADS


def mix(out: Array, x: Array, increments: Array | None, p: Mixing) -> None:
    signal = mixed_signal(x, None, p)
    increments = None if increments is None else runtime.compact(increments)
    along = mix_along(signal.lines.length)
    tiles = ceil_div(signal.lines.length, along * MIX_ITEMS)
    types = f"{signal.stored}, {cpp_type(real_dtype(p.dtype))}"
    instance = Instance("mix.cu", f"mix<{types}, {PLAIN_THREADS}, {along}, {MIX_ITEMS}>")
    blocks = ceil_div(signal.lines.total * tiles * along, PLAIN_THREADS)
    job = words(runtime.address(out), 0 if increments is None else runtime.address(increments), tiles)
    runtime.launch(Launch(instance, blocks, PLAIN_THREADS), signal.fields + job)
