"""What the planners of the GPU's rank kernels have in common."""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.integers import power_of_two
from ..._core.ranking import Ranking
from . import rank_tuning as tuning
from .compiler import Instance
from .runtime import Launch, Limits
from .signal import cpp_type


class Plan(NamedTuple):
    """The job is a `RankedArray`, the addresses of the table and the scratch if it has them, and `tail`."""

    launch: Launch
    tail: bytes
    table: NDArray[Any] | None = None
    scratch_bytes: int | None = None


def key_bytes(params: Ranking) -> int:
    return max(4, params.dtype.itemsize)


def instance_of(name: str, params: Ranking, *arguments: int) -> Instance:
    stored = "unsigned char" if params.dtype.kind == "b" else cpp_type(params.dtype)
    listed = ", ".join((stored, *(str(argument).lower() for argument in arguments)))
    return Instance(f"{name}.cu", f"{name}<{listed}>")


def threads_for(samples: int, per_thread: int) -> int:
    return min(1024, max(32, power_of_two(samples // per_thread)))


def blocks_with_scratch(tiles: int, workspace: int, shape: Shape, params: Ranking, limits: Limits) -> int:
    """How many blocks take turns at tiles that each need `workspace` bytes of global memory."""
    allowed = max(math.prod(shape) * params.dtype.itemsize, tuning.SCRATCH_BYTES)
    return max(1, min(tiles, 2 * limits.processors, allowed // workspace))
