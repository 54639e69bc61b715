"""Launches `cfar` on the GPU."""

import functools
import math

from ..._core.arrays import Array, DType, Shape
from ..._core.integers import ceil_div, even_share
from ..._core.radar import Cfar
from . import radar_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch, Limits
from .segment_steps import addresses, doubles
from .signal import cpp_type, words


def cfar(out: tuple[Array, Array], x: Array, p: Cfar) -> None:
    planes = (x if runtime.is_aligned(x) else runtime.compact(x)).reshape(-1, *p.plane_of(x.shape))
    launch, fields = _plan(planes.shape, planes.strides, planes.dtype, p, runtime.limits())
    runtime.launch(launch, addresses(planes, *out) + fields)


@functools.lru_cache(maxsize=256)
def _plan(shape: Shape, strides: Shape, stored: DType, p: Cfar, limits: Limits) -> tuple[Launch, bytes]:
    planes, rows, columns = shape
    in_lines = p.reach_rows == 0 and (columns >= tuning.CFAR_LEAST_LINE or rows == 1)
    height = 1 if in_lines else tuning.CFAR_ROWS
    run = (tuning.CFAR_RUN_IN_LINES if in_lines else tuning.CFAR_RUN_IN_PLANES)[p.real.itemsize]
    width, column_bytes = (
        tuning.CFAR_THREADS // height * run,
        (1 if in_lines else 2 * height) * p.real.itemsize,
    )
    room = min(tuning.CFAR_SHARED_BYTES, limits.shared_bytes) // column_bytes - width
    span = even_share(2 * p.reach_columns + 1, room)
    pitch, tiles = (width + span - 1) | 1, (ceil_div(rows, height), ceil_div(columns, width))

    window = p.guard_rows, p.reach_rows, p.guard_columns, p.reach_columns
    cells = (2 * p.reach_rows + 1) * (2 * p.reach_columns + 1) - (2 * p.guard_rows + 1) * (
        2 * p.guard_columns + 1
    )
    fields = words(
        *(stride // stored.itemsize for stride in strides), rows, columns, *tiles, *window, span, pitch
    )
    is_held = (
        math.prod(shape) >= tuning.CFAR_LEAST_HELD_CELLS
        and max(p.reach_rows, p.reach_columns) * p.real.itemsize <= tuning.CFAR_MOST_HELD_REACH_BYTES
        and span > 2 * p.reach_columns
    )
    kind = f"HeldWindow<{', '.join(map(str, window))}, {pitch}>" if is_held else "AnyWindow"
    arguments = f"{cpp_type(stored)}, {cpp_type(p.real)}, {kind}, {tuning.CFAR_THREADS}, {height}, {run}"
    instance, blocks = Instance("cfar.cu", f"cfar<{arguments}>"), planes * math.prod(tiles)
    launch = Launch(instance, blocks, tuning.CFAR_THREADS, pitch * column_bytes)
    return launch, fields + doubles(p.rarity, math.expm1(p.rarity / cells))
