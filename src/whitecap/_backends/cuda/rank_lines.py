"""Plans `rank` for a window along one axis."""

import math

from ..._core.arrays import Shape
from ..._core.integers import ceil_div, round_up
from ..._core.ranking import Ranking, element_strides
from . import rank_tuning as tuning
from .rank_plan import Plan, blocks_with_scratch, instance_of, key_bytes, threads_for
from .runtime import Launch, Limits
from .signal import words

_WAVELET_COUNTER_BYTES = 4 * (32 + 64)


def by_line_network(shape: Shape, params: Ranking) -> Plan | None:
    """None unless the lines are long, and are contiguous or interleaved as a few channels."""
    span, threads = params.window.population, tuning.THREADS
    axis = params.window.extents.index(span)
    length, channels = shape[axis], element_strides(shape)[axis]
    group = tuning.line_group(span, tuning.MOST_LINE_GROUP[key_bytes(params)])
    if channels >= tuning.least_row(1) or length < tuning.LEAST_LINE_FILL * group * threads:
        return None
    tiles, samples = ceil_div(length, group * threads), group * threads + span
    instance = instance_of("rank_lines", params, span, params.rank, group, channels, threads)
    shared_bytes = (samples + samples // group) * key_bytes(params)
    launch = Launch(instance, math.prod(shape) // length * tiles, threads, shared_bytes)
    return Plan(launch, words(length, tiles, params.window.centres[axis]))


def by_wavelet(shape: Shape, params: Ranking, limits: Limits) -> Plan:
    span = params.window.population
    axis = params.window.extents.index(span)
    length = shape[axis]
    sample_bytes = 2 * key_bytes(params) + 2 * params.dtype.itemsize  # two buffers of keys, and the levels
    fitting = (limits.shared_bytes - _WAVELET_COUNTER_BYTES) // sample_bytes // 1024 * 1024
    samples = min(max(tuning.WAVELET_WINDOWS * span, tuning.LEAST_WAVELET_SAMPLES), length + span, 2**31)
    in_shared = min(samples, 3 * span // 2) <= fitting
    if in_shared:
        samples = min(samples, fitting)
    threads = threads_for(samples, tuning.WAVELET_SAMPLES_PER_THREAD)
    samples = round_up(samples, threads)
    line_tiles, workspace = ceil_div(length, samples - span), samples * sample_bytes
    tiles = math.prod(shape) // length * line_tiles
    blocks = tiles if in_shared else blocks_with_scratch(tiles, workspace, shape, params, limits)
    instance = instance_of("rank_wavelet", params, in_shared)
    launch = Launch(instance, blocks, threads, _WAVELET_COUNTER_BYTES + in_shared * workspace)
    step, centre = element_strides(shape)[axis], params.window.centres[axis]
    tail = words(workspace, length, step, span, centre, params.rank, samples, line_tiles, tiles)
    return Plan(launch, tail, scratch_bytes=0 if in_shared else blocks * workspace)
