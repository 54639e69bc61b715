"""Launches the kernels of marks.cu, which open their jobs alike."""

import struct
from collections.abc import Sequence

from ..._core.arrays import Array
from ..._core.peaks import Interval
from . import peaks_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words

_MOST_COLUMNS = 32  # as in marks.cu
_pack_interval = struct.Struct("=2q2d").pack


def over_shares(kernel: str, marks: Array, tallies: Array, fields: bytes) -> None:
    shares, share_words = marks.shape
    launch = Launch(Instance("marks.cu", kernel), -(-shares * 32 // tuning.THREADS), tuning.THREADS)
    runtime.launch(
        launch, words(runtime.address(marks), runtime.address(tallies), share_words, shares) + fields
    )


def mark_by_interval(kernel: str, out: tuple[Array, Array], x: Array, interval: Interval) -> None:
    x = runtime.compact(x)
    over_shares(f"{kernel}<{cpp_type(x.dtype)}>", *out, _pack_interval(runtime.address(x), x.size, *interval))


def gather(kernel: str, out: Sequence[Array], marks: Array, tallies: Array, sources: Sequence[int]) -> None:
    if len(out) > _MOST_COLUMNS:
        raise ValueError(f"the data has {len(out)} axes, but a GPU can follow {_MOST_COLUMNS}")
    pairs = [
        number for to, source in zip(out, sources, strict=True) for number in (runtime.address(to), source)
    ]
    over_shares(kernel, marks, tallies, words(len(out), *pairs) + bytes(16 * (_MOST_COLUMNS - len(out))))
