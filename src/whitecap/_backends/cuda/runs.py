"""Launches the kernels of runs.cu, which `label` and `flood` share."""

import functools
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.integers import ceil_div
from ..._core.memo import frozen
from ..._core.neighbours import Steps, rows_of
from ..._core.packed_bits import value_bits
from . import runs_tuning as tuning
from . import runtime, thread_order
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words

_CHUNK_WORDS = 128  # as in runs.cu
_CHUNK = 32 * _CHUNK_WORDS
_MOST_NARROW_NODES = 2**31 - 1
_BYTE = np.dtype(np.uint8)


class Plan(NamedTuple):
    chunks: int
    nodes: int
    node_dtype: DType
    offsets: Shape  # of the arrays of `Runs` from `objects` to `earlier` in one allocation, and of its end
    sizes: bytes  # the last fields of `Runs`
    table: NDArray[np.int64]
    link_tail: bytes
    find: Launch
    link: Launch
    rank: Launch
    total: Launch
    paint: Launch


class Forest(NamedTuple):
    """The runs of an image, united into objects."""

    plan: Plan
    fields: bytes  # of `Runs`
    objects: int  # the address of that field's array
    arrays: tuple[Array, ...]  # kept until the last launch

    def paint(self, out: Array, background: int) -> None:
        runtime.launch(self.plan.paint, self.fields + words(runtime.address(out), background))


def forest_of(x: Array, plan: Plan, seeds: Array | None = None, complement: bool = False) -> Forest:
    x, table = runtime.compact(x), runtime.compact(plan.table)
    parents = thread_order.may_affect(runtime.empty((plan.nodes,), plan.node_dtype))
    scratch = runtime.empty(plan.offsets[-1:], _BYTE)
    packed = None if seeds is None else _packed(runtime.compact(seeds), plan.chunks)
    objects = runtime.address(scratch)
    addresses = (objects + offset for offset in plan.offsets[:-1])
    fields = words(runtime.address(parents), *addresses, 0 if packed is None else runtime.address(packed))
    fields += plan.sizes
    runtime.launch(plan.find, fields + words(runtime.address(x), value_bits(x.dtype), -complement))
    runtime.launch(plan.link, fields + words(runtime.address(table)) + plan.link_tail)
    return Forest(plan, fields, objects, (parents, scratch))


def _packed(seeds: Array, chunks: int) -> Array:
    packed = runtime.empty((chunks * _CHUNK_WORDS,), np.dtype(np.uint32))
    job = words(runtime.address(seeds), value_bits(seeds.dtype), runtime.address(packed), seeds.size)
    runtime.launch(Launch(seed_packer(seeds.dtype), chunks, _CHUNK_WORDS), job)
    return packed


@functools.cache
def seed_packer(dtype: DType) -> Instance:
    return _instance("pack_seeds", cpp_type(np.dtype(f"u{dtype.itemsize}")))


def _instance(name: str, *arguments: object) -> Instance:
    return Instance("runs.cu", f"{name}<{', '.join(map(str, arguments))}>")


@functools.lru_cache(maxsize=64)
def plan_for(shape: Shape, dtype: DType, painted: DType, steps: Steps, from_outside: bool = False) -> Plan:
    rows, size = rows_of(shape, steps, from_outside), math.prod(shape)
    chunks, row_pieces = ceil_div(size, _CHUNK), ceil_div(rows.width, 32)
    # Within each row that a chunk meets, runs have gaps between them.
    capacity = min(_CHUNK, (_CHUNK + _CHUNK // rows.width) // 2 + 1) if rows.joined else _CHUNK
    nodes, pieces = 1 + chunks * capacity, rows.total * row_pieces
    node_dtype = np.dtype(np.int32 if nodes <= _MOST_NARROW_NODES else np.int64)
    node, value = cpp_type(node_dtype), cpp_type(_BYTE if painted.kind == "b" else painted)
    chunk_bytes = 0, 8, 4 * _CHUNK_WORDS, 4 * _CHUNK_WORDS, 4, 2 * _CHUNK_WORDS
    return Plan(
        chunks,
        nodes,
        node_dtype,
        tuple((chunks * np.cumsum(chunk_bytes)).tolist()),
        words(size, chunks, capacity, rows.width, rows.joined),
        frozen(np.append(rows.extents, rows.earlier)),
        words(len(rows.extents), len(rows.earlier), rows.open_axes, row_pieces, pieces),
        Launch(
            _instance("find_runs", cpp_type(np.dtype(f"u{dtype.itemsize}")), node),
            chunks,
            _CHUNK_WORDS,
            4 * (_CHUNK_WORDS + _CHUNK_WORDS // 32),
        ),
        Launch(
            _instance("link_runs", node, tuning.LINK_THREADS, tuning.LINK_BLOCKS),
            ceil_div(pieces, tuning.LINK_THREADS),
            tuning.LINK_THREADS,
        ),
        Launch(
            _instance("rank_roots", node), ceil_div(32 * chunks, tuning.RANK_THREADS), tuning.RANK_THREADS
        ),
        Launch(_instance("total_objects", tuning.TOTAL_THREADS), 1, tuning.TOTAL_THREADS, 8 * 32),
        Launch(
            _instance("paint_runs", value, node),
            chunks,
            _CHUNK_WORDS,
            16 * _CHUNK_WORDS + capacity * painted.itemsize,
        ),
    )
