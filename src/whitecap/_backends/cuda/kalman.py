"""Plans and launches either step of kernels/kalman.cu."""

import functools

from ..._core.arrays import Array
from ..._core.integers import ceil_div, power_of_two
from ..._core.radar import Kalman
from . import radar_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import WARP, Launch, Limits
from .segment_steps import addresses
from .signal import cpp_type, words

_OPERANDS, _LEAST_TEAM, _MOST_TEAM = 7, 8, 512


def launch_step(step: str, operands: list[Array], temporaries: int, p: Kalman) -> None:
    """The operands start with the state, which changes in place."""
    dense = [runtime.compact(each) for each in operands]
    sizes = [each.shape[-2] * each.shape[-1] for each in dense]
    launch, scratch_size = _plan(step, sum(sizes), temporaries, p, runtime.limits())
    scratch = runtime.empty((scratch_size,), p.real) if scratch_size else None
    fields = (
        words(runtime.address(each), each.size == size) for each, size in zip(dense, sizes, strict=True)
    )
    job = b"".join(fields).ljust(_OPERANDS * len(words(0, 0)), b"\0") + words(p.points) + addresses(scratch)
    runtime.launch(launch, job)
    for state, stepped in zip(operands[:2], dense, strict=False):
        if stepped is not state:
            state[...] = stepped


@functools.lru_cache(maxsize=256)
def _plan(step: str, given: int, temporaries: int, p: Kalman, limits: Limits) -> tuple[Launch, int]:
    """The launch, and the numbers of scratch that it needs."""
    size, team, pitch = p.real.itemsize, 1, given | 1
    if (given + temporaries) * size > tuning.KALMAN_THREAD_BYTES:
        members = power_of_two(max(p.states, p.inputs) ** 2 // tuning.KALMAN_ELEMENTS_PER_MEMBER)
        team, pitch = min(max(members, _LEAST_TEAM), _MOST_TEAM), (given + temporaries) | 1
    fitting = power_of_two(tuning.KALMAN_SHARED_BYTES // (pitch * size))
    filters = max(min(tuning.KALMAN_THREADS // team, fitting), WARP // team, 1)
    blocks, work_bytes = ceil_div(p.points, filters), filters * pitch * size
    in_scratch = work_bytes > limits.shared_bytes
    if in_scratch:
        blocks = min(blocks, 4 * limits.processors, max(tuning.KALMAN_SCRATCH_BYTES // work_bytes, 1))
    kind = f"{step}<{cpp_type(p.real)}, {p.states}, {p.inputs}>"
    instance = Instance("kalman.cu", f"kalman<{kind}, {team}, {filters}, {pitch}, {str(in_scratch).lower()}>")
    launch = Launch(instance, blocks, team * filters, 0 if in_scratch else work_bytes)
    return launch, blocks * filters * pitch if in_scratch else 0
