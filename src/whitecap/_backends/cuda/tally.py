"""Launches `tally` on the GPU: clear the tables, hash the index, pass over the image, and finish."""

import functools
import itertools
import math
import operator
import struct
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array, DType, Shape
from ..._core.integers import ceil_div, power_of_two, round_up
from ..._core.tallies import Rule, Statistic, Tally
from . import runtime, thread_order
from . import tally_tuning as tuning
from .compiler import Instance
from .runtime import WARP, Launch
from .signal import cpp_type, words

_TYPE_NAMES = "u1 u2 u4 u8 i1 i2 i4 i8 f4 f8"  # in the order of `Type` in kernels/tally.cuh
_TYPES = {np.dtype(name): code for code, name in enumerate(_TYPE_NAMES.split())}
_QUAD, _MOST_AXES, _SEARCH_WORDS = 4, 64, 4
_WORD, _BYTE = np.dtype(np.uint64), np.dtype(np.uint8)
_pack_addresses = struct.Struct("=8Q").pack


class _Plan(NamedTuple):
    scratch_words: int
    launches: list[tuple[Launch, bytes]]  # each with the fields of `Job` that follow the addresses


def tally(out: Array, x: Array, labels: Array, index: Array, edges: Array, p: Tally) -> None:
    dense = runtime.compact(x)
    labels = dense if labels is x else None if labels is None else runtime.compact(labels)
    index, edges = (None if each is None else runtime.compact(each) for each in (index, edges))
    dtypes = [None if each is None else each.dtype for each in (dense, labels, index)]
    plan = _plan(x.shape, *dtypes, p, runtime.limits().processors)
    scratch = runtime.empty((plan.scratch_words,), _WORD)
    thread_order.may_affect(scratch)
    results = (*out, None)[:3] if type(out) is tuple else (out, None, None)
    arrays = dense, labels, index, *results, edges, scratch
    addresses = _pack_addresses(*[0 if each is None else runtime.address(each) for each in arrays])
    for launch, rest in plan.launches:
        runtime.launch(launch, addresses + rest)


@functools.lru_cache(maxsize=256)
def _plan(
    shape: Shape, values: DType, labels: DType | None, index: DType | None, p: Tally, processors: int
) -> _Plan:
    size, slots, key_bits = math.prod(shape), p.choice.slots, 8 * values.itemsize
    is_median, is_listed = p.statistic is Statistic.MEDIAN, p.choice.rule is Rule.LISTED
    digit_bits = _digit_bits(size, slots)
    bins = 2**digit_bits if is_median else p.bins + 1
    place_bits = 64 - key_bits if p.with_places and size <= 2 ** (64 - key_bits) else 0
    reductions = _reductions(p, values, len(shape), place_bits)
    row_words = max(each for _, each in reductions)

    cell_bits = (4 * slots - 1).bit_length()
    rows = slots * (bins if is_median else bins * row_words)
    notes = slots * _SEARCH_WORDS * (len(reductions) > 1)
    offsets = list(itertools.accumulate([rows, notes, *[slots, slots, 2**cell_bits] * is_listed, 0, 0, 0]))[
        :5
    ]

    pitch, band_steps, threads = _strips(shape, processors)
    most_cached = tuning.CACHE_BINS if bins > 1 else tuning.CACHE_ROWS
    cache_rows = min(most_cached, power_of_two(tuning.CACHE_BYTES // (8 + 8 * row_words)))
    cache_spread = min(WARP, power_of_two(cache_rows // (slots * bins)))
    types = (_TYPES[_stored(each)] for each in (values, labels, index, p.dtype))
    rest = words(*types, p.statistic, p.choice.rule, slots, p.choice.first, bins)
    rest += words(min(p.ends, default=0), len(p.ends), place_bits, p.spreads_nan, digit_bits, key_bits)
    rest += words(*offsets, cell_bits, size, pitch, band_steps, cache_rows, cache_spread)
    rest += words(len(shape), *shape, *[0] * (_MOST_AXES - len(shape)))

    def step(name: str, items: int) -> Launch:
        instance = Instance("tally_steps.cu", f"{name}<{tuning.THREADS}>")
        return Launch(instance, ceil_div(items, tuning.THREADS), tuning.THREADS)

    def image_pass(reduction: str) -> Launch:
        read = None if p.statistic in (Statistic.COUNT, Statistic.BOX) else values
        arguments = f"{reduction}, {_source(read, size)}, {_source(labels, size)}, {tuning.THREADS}"
        instance = Instance("tally_pass.cu", f"tally_pass<{arguments}>")
        blocks = ceil_div(threads, tuning.THREADS)
        return Launch(instance, blocks, tuning.THREADS, 8 * cache_rows * (1 + row_words))

    launches = [(step("clear", min(offsets[-1], processors * tuning.THREADS_PER_PROCESSOR)), 0)]
    launches += [(step("enlist", slots), 0)] * is_listed
    for reduction, _ in reductions if size else []:
        if reduction == "Digits":
            for shift in reversed(range(0, key_bits, digit_bits)):
                launches += [(image_pass(reduction), shift), (step("narrow", slots * WARP), shift)]
        else:
            launches.append((image_pass(reduction), 0))
    launches.append((step("finish", slots * (p.bins + 1)), 0))
    return _Plan(offsets[-1], [(launch, words(shift) + rest) for launch, shift in launches])


def _reductions(p: Tally, values: DType, rank: int, place_bits: int) -> list[tuple[str, int]]:
    """The structs of kernels/tally_reductions.cuh that a statistic needs, and the words in a row of each."""
    sums = [("Sums", 2)] if values.kind == "f" else [("IntegerSums", 3)]
    return {
        Statistic.COUNT: [("Counts", 1)],
        Statistic.HISTOGRAM: [("Bins", 1)],
        Statistic.SUM: sums,
        Statistic.MEAN: sums,
        Statistic.VARIANCE: [("Sums", 2), ("Deviations", 1)],
        Statistic.MEDIAN: [("Digits", 1), ("Successors", 2)],
        Statistic.CENTRE: [(f"Moments<{rank}>", 1 + rank)],
        Statistic.BOX: [(f"Boxes<{rank}>", 2 * rank)],
        Statistic.EXTREMES: [("Extremes", 2)] + [("Places", 2)] * (p.with_places and not place_bits),
    }[p.statistic]


def _digit_bits(size: int, slots: int) -> int:
    affordable = tuning.FREE_DIGIT_COUNTS + size // tuning.PIXELS_PER_DIGIT_COUNT
    return next((bits for bits in (8, 4) if slots << bits <= affordable), 2)


def _strips(shape: Shape, processors: int) -> tuple[int, int, int]:
    """The pixels between a thread's steps, its number of steps, and the number of threads."""
    size = math.prod(shape)
    lines = itertools.accumulate(reversed(shape), operator.mul)
    fitting = (each for each in lines if tuning.LEAST_PITCH <= each <= size // tuning.LEAST_LINES)
    pitch = round_up(next(fitting, tuning.LEAST_PITCH), _QUAD)
    steps = ceil_div(size, _QUAD * processors * tuning.THREADS_PER_PROCESSOR)
    steps = min(max(steps, tuning.LEAST_BAND_STEPS), tuning.MOST_BAND_STEPS)
    return pitch, steps, ceil_div(size, pitch * steps) * (pitch // _QUAD)


def _stored(dtype: DType | None) -> DType:
    return _BYTE if dtype is None or dtype.kind == "b" else dtype


def _source(dtype: DType | None, size: int) -> str:
    if dtype is None:
        return "Absent"
    return cpp_type(_stored(dtype)) if size >= tuning.LEAST_TYPED_PIXELS else "Any"
