"""Launches `rank` on the GPU."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, Shape, resized
from ..._core.integers import ceil_div
from ..._core.memo import frozen
from ..._core.ranking import Ranking, element_strides, fewest_axes
from . import rank_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch, Limits
from .signal import cpp_type, words

_MOST_AXES = 32  # as in footprint.cuh
_MOST_ROWS = 64  # rank_stencil.cu keeps a bit for each
_WAVELET_COUNTER_BYTES = 4 * (32 + 64)
_MOST_WAVELET_SPAN = 2**30  # places in a tile are 32-bit


class _Plan(NamedTuple):
    """The job is the input, the output, `head`, the address of the table or the scratch, and `tail`."""

    launch: Launch
    head: bytes
    table: NDArray[Any] | None = None
    scratch_bytes: int | None = None
    tail: bytes = b""


def rank(out: Array, x: Array, params: Ranking) -> None:
    x, plan = runtime.compact(x), plan_for(x.shape, params, runtime.limits())
    job = words(runtime.address(x), runtime.address(out)) + plan.head
    if plan.table is not None:
        table = runtime.compact(plan.table)
        job += words(runtime.address(table))
    elif plan.scratch_bytes is not None:
        scratch = runtime.empty((plan.scratch_bytes,), np.dtype(np.uint8))
        job += words(runtime.address(scratch))
    runtime.launch(plan.launch, job + plan.tail)


@functools.lru_cache(maxsize=64)
def plan_for(shape: Shape, params: Ranking, limits: Limits) -> _Plan:
    shape, extents = fewest_axes(shape, params.extents)
    if len(shape) > _MOST_AXES:
        raise ValueError(f"the footprint spans too many axes: a GPU can follow {_MOST_AXES}")
    params = params._replace(extents=extents)
    members, is_box = params.population, params.members is None
    is_small = members <= tuning.MOST_NETWORK_SAMPLES[_key_bytes(params)]
    if is_box and members == max(extents):
        axis = extents.index(members)
        if not is_small:
            if members > _MOST_WAVELET_SPAN:
                raise ValueError(f"a window of {members} samples is too long: a GPU takes 2**30")
            return _wavelet(shape, axis, params, limits)
        group = tuning.group_for(members, tuning.MOST_GROUP[_key_bytes(params)])
        if axis == len(shape) - 1 and shape[axis] >= tuning.LEAST_TILE_FILL * group * tuning.THREADS:
            return _lines(shape, group, params)
        return _stencil(shape, axis, params)
    if is_box and is_small:
        axis = max(range(len(shape) - 1), key=extents.__getitem__)
        if members // extents[axis] <= _MOST_ROWS:
            return _stencil(shape, axis, params)
    return _stencil(shape, None, params) if members <= _MOST_ROWS else _bisection(shape, params)


def _key_bytes(params: Ranking) -> int:
    return max(4, params.dtype.itemsize)


def _instance(name: str, params: Ranking, *arguments: object) -> Instance:
    listed = ", ".join(map(str, (cpp_type(params.dtype), *arguments)))
    return Instance(f"{name}.cu", f"{name}<{listed}>")


def _lines(shape: Shape, group: int, params: Ranking) -> _Plan:
    span, threads = params.extents[-1], tuning.THREADS
    tiles, samples = ceil_div(shape[-1], group * threads), group * threads + span
    instance = _instance("rank_lines", params, span, params.rank, group, threads)
    shared_bytes = (samples + samples // group) * _key_bytes(params)
    launch = Launch(instance, math.prod(shape[:-1]) * tiles, threads, shared_bytes)
    return _Plan(launch, words(shape[-1], tiles))


def _stencil(shape: Shape, axis: int | None, params: Ranking) -> _Plan:
    """`axis` is one along which the footprint repeats a cross-section, if there is one."""
    span, length, step, section = 1, 1, 1, params
    if axis is not None:
        span, length, step = params.extents[axis], shape[axis], element_strides(shape)[axis]
        section = params._replace(extents=resized(params.extents, axis, 1))
    group = tuning.group_for(span, tuning.MOST_STENCIL_GROUP)
    groups = ceil_div(length, group)
    threads = math.prod(shape) // length * groups
    instance = _instance("rank_stencil", params, section.population, span, params.rank, group, tuning.THREADS)
    launch = Launch(instance, ceil_div(threads, tuning.THREADS), tuning.THREADS)
    return _with_footprint(launch, words(length, step, groups, threads), shape, section)


def _bisection(shape: Shape, params: Ranking) -> _Plan:
    outputs = math.prod(shape)
    launch = Launch(_instance("rank_bisection", params), ceil_div(outputs, tuning.THREADS), tuning.THREADS)
    return _with_footprint(launch, words(outputs, params.rank), shape, params)


def _with_footprint(launch: Launch, head: bytes, shape: Shape, params: Ranking) -> _Plan:
    reaches = [extent // 2 for extent in params.extents]
    shifts = np.argwhere(params.footprint()) - reaches
    table = np.vstack([shifts @ element_strides(shape), shifts.T]).astype(np.int64)
    along = [number for pair in zip(shape, reaches, strict=True) for number in pair]
    tail = words(len(shifts), len(shape), *along, *[0] * (2 * _MOST_AXES - len(along)))
    return _Plan(launch, head, table=frozen(table.reshape(-1)), tail=tail)


def _wavelet(shape: Shape, axis: int, params: Ranking, limits: Limits) -> _Plan:
    span, length = params.extents[axis], shape[axis]
    sample_bytes = 2 * _key_bytes(params) + 2 * params.dtype.itemsize  # two buffers of keys, and the levels
    fitting = (limits.shared_bytes - _WAVELET_COUNTER_BYTES) // sample_bytes // 1024 * 1024
    samples = min(max(tuning.WAVELET_WINDOWS * span, tuning.LEAST_WAVELET_SAMPLES), length + span, 2**31)
    in_shared = min(samples, 3 * span // 2) <= fitting
    if in_shared:
        samples = min(samples, fitting)
    threads = min(1024, max(32, 1 << (samples // tuning.WAVELET_SAMPLES_PER_THREAD).bit_length() >> 1))
    samples = ceil_div(samples, threads) * threads
    line_tiles, workspace = ceil_div(length, samples - span), samples * sample_bytes
    blocks = tiles = math.prod(shape) // length * line_tiles
    if not in_shared:
        allowed = max(math.prod(shape) * params.dtype.itemsize, tuning.WAVELET_SCRATCH_BYTES)
        blocks = max(1, min(tiles, 2 * limits.processors, allowed // workspace))
    instance = _instance("rank_wavelet", params, str(in_shared).lower())
    launch = Launch(instance, blocks, threads, _WAVELET_COUNTER_BYTES + in_shared * workspace)
    step = element_strides(shape)[axis]
    tail = words(workspace, length, step, span, params.rank, samples, line_tiles, tiles)
    return _Plan(launch, b"", scratch_bytes=0 if in_shared else blocks * workspace, tail=tail)
