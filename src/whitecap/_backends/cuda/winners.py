"""Launches `winners` on the GPU."""

import itertools
import struct

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from ..._core.winning import Contest, search_of
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words
from .tuning import PLAIN_THREADS


def winners(out: tuple[Array, ...], x: Array, targets: Array, heights: Array, p: Contest) -> None:
    axes, table = search_of(x.shape, p.window, p.boundaries)
    inputs = [None if each is None else runtime.compact(each) for each in (x, targets, heights, table)]
    arrays = *inputs, out[0], out[1] if p.with_members else None
    job = words(*(0 if each is None else runtime.address(each) for each in arrays))
    job += words(x.size, p.window.population, p.goal, *itertools.chain(*axes)) + struct.pack("=d", p.fill)
    instance = Instance("winners.cu", f"winners<{cpp_type(x.dtype)}, {len(axes)}>")
    runtime.launch(Launch(instance, ceil_div(x.size, PLAIN_THREADS), PLAIN_THREADS), job)
