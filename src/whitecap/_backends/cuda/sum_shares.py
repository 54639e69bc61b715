"""Launches the sum of partial results, which is the same on every run."""

from ..._core.arrays import Array, DType
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .segment_steps import addresses
from .signal import cpp_type, words

_SUM_THREADS, _LEAST_SUM_COLUMNS = 512, 8


def sum_shares(out: Array, shares: Array, real: DType) -> None:
    lines, count, bins = shares.shape
    columns = bins * shares.itemsize // real.itemsize
    width = max(_LEAST_SUM_COLUMNS, _SUM_THREADS >> (count // 8).bit_length())
    line_blocks = -(-columns // width)
    instance = Instance("sum_shares.cu", f"sum_shares<{cpp_type(real)}>")
    launch = Launch(instance, lines * line_blocks, _SUM_THREADS, 8 * _SUM_THREADS)
    runtime.launch(launch, addresses(shares, out) + words(count, columns, width, line_blocks))
