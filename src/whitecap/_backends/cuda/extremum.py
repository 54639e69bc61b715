"""Launches the sliding minimum or maximum on the GPU."""

import functools
import math

from ..._core.arrays import Array, Shape
from ..._core.extremes import Axis, Extremum, Frame, axes_of, box_passes, frame_of
from . import extremum_tuning as tuning
from . import runtime
from .extremum_box import box
from .extremum_long import Long, long_window
from .extremum_patches import in_patches
from .extremum_tiles import Tiled
from .runtime import Limits


def extremum(out: Array, x: Array, params: Extremum) -> None:
    passes = _plan(x.shape, params, runtime.limits())
    targets = out, runtime.empty(out.shape, out.dtype) if len(passes) > 1 else None
    x = runtime.compact(x)
    for number, each in enumerate(passes, 1):
        target = targets[(len(passes) - number) % 2]
        each.run(x, target)
        x = target


@functools.lru_cache(maxsize=256)
def _plan(shape: Shape, params: Extremum, limits: Limits) -> list[Tiled | Long]:
    axes = axes_of(shape, params)
    is_small = (
        math.prod(shape) <= tuning.MOST_SMALL_SIZE
        and params.window.population <= tuning.MOST_SMALL_POPULATION
    )
    if is_small or not params.is_box:
        return [in_patches(frame_of(axes), params, limits)]
    frames = box_passes(axes, lambda frame: box(frame, params, limits) is not None)
    return [_pass(frame, params, limits) for frame in frames]


def _pass(frame: Frame, params: Extremum, limits: Limits) -> Tiled | Long:
    found = box(frame, params, limits)
    if found is not None:
        return found
    if frame.along.extent == 1:
        return long_window(frame.planes, frame.down, frame.width, params, limits)
    if frame.along.extent > 2 * tuning.LONG_GROUP:
        return long_window(frame.planes * frame.down.length, frame.along, frame.channels, params, limits)
    # Too many channels for a tile's width: they become the rows.
    return _pass(Frame((*frame.outer, frame.down), frame.along, Axis(frame.channels), 1), params, limits)
