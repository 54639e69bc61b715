"""Sends the tiles of a `Tiling` down several lanes, so that copies and kernels of different tiles overlap."""

import concurrent.futures
import functools
import itertools
import math
import os
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..._core.arrays import Array, Shape
from ..._core.primitive import Operands
from ..._core.settings import cpu_threads
from ..._core.tiling import Chunks, Tiling, slices, split
from ..._interop import gpu, shared_pool
from . import tuning
from .transfers import Lane, uploaded

Compute = Callable[[Operands, Any], Array]
Reach = Callable[[Chunks], Tiling | None]
_Done = concurrent.futures.Future[None]
_this_thread = threading.local()


@functools.cache
def _threads() -> concurrent.futures.ThreadPoolExecutor:
    return concurrent.futures.ThreadPoolExecutor(tuning.MOST_LANES, "whitecap-offload")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_threads.cache_clear)


def in_pieces(
    number: int, compute: Compute, reach: Reach, operands: Operands, outs: tuple[Array, ...]
) -> None:
    """Fills `outs`. It returns, or raises, only once no lane touches the arrays any more."""
    x = operands[0]
    bytes_a_sample = max(x.nbytes, outs[0].nbytes) / max(x.size, 1)
    lanes, least = min(max(cpu_threads(), tuning.LEAST_LANES), tuning.MOST_LANES), tuning.PIECE_BYTES
    piece_bytes = max(least, x.size * bytes_a_sample / (lanes * tuning.PIECES_IN_A_LANE))
    sides = _sides(x.shape, reach, int(min(piece_bytes, tuning.MOST_GROWTH * least) / bytes_a_sample))
    tiling = reach(tuple(map(split, x.shape, sides)))
    assert tiling is not None
    job = _Job(number, compute, tiling, operands, outs)
    spare_bytes = gpu.spare_bytes(number) + shared_pool.cached_bytes(number)
    in_flight = min(tuning.MOST_BYTES_IN_FLIGHT, spare_bytes / tuning.ARRAYS_IN_A_LANE)
    room = int(in_flight / (max(math.prod(sides), 1) * bytes_a_sample))
    workers = [_threads().submit(job.work) for _ in range(max(1, min(lanes, room)))]
    try:
        for worker in workers:
            worker.result()
    finally:
        job.stop()
        concurrent.futures.wait(workers)


def _sides(shape: Shape, reach: Reach, samples: int) -> Shape:
    """Cuts the first axes first, which keeps copies long, but no finer than their halos repay."""
    halved = reach(tuple(split(length, -(-length // 2)) for length in shape))
    assert halved is not None
    sides = list(shape)
    for axis, spans in enumerate(halved.spans[: len(shape)]):
        if axis not in halved.whole and math.prod(sides) > samples:
            halo = sum(span.stop - span.first for span in spans) - shape[axis]
            fitting = samples * shape[axis] // math.prod(sides)
            sides[axis] = min(shape[axis], max(fitting, tuning.LEAST_HALOS_IN_A_PIECE * halo, 1))
    return tuple(sides)


class _Job:
    def __init__(
        self, number: int, compute: Compute, tiling: Tiling, operands: Operands, outs: tuple[Array, ...]
    ) -> None:
        self._number, self._compute, self._tiling = number, compute, tiling
        self._operands, self._outs = operands, outs
        self._cut = [index for index in (0, *tiling.follows) if isinstance(operands[index], np.ndarray)]
        self._shared = [
            None if index in self._cut else uploaded(each, number) for index, each in enumerate(operands)
        ]
        self._places = [slices(span.outputs for span in spans) for spans in tiling.spans]
        orders = [range(len(spans)) for spans in tiling.spans]
        if tiling.carry and tiling.carry.reverse:
            orders[tiling.carry.axis] = orders[tiling.carry.axis][::-1]
        self._blocks: Iterator[Shape] = itertools.product(*orders)
        self._lock = threading.Lock()
        self._latest: dict[Shape, _Done] = {}

    def stop(self) -> None:
        self._blocks = iter(())

    def work(self) -> None:
        with gpu.cupy().cuda.Device(self._number):
            lanes = vars(_this_thread).setdefault("lanes", {})
            lane = lanes.get(self._number) or lanes.setdefault(self._number, Lane())
            with lane.stream:
                while turn := self._next_turn():
                    self._take(lane, *turn)

    def _next_turn(self) -> tuple[Shape, _Done | None, _Done] | None:
        """Tiles that hand on a state or add up take turns, in the order in which they were taken."""
        tiling, done = self._tiling, _Done()
        axis = tiling.carry.axis if tiling.carry else len(tiling.spans) - 1 if tiling.is_summed else None
        with self._lock:
            block, before = next(self._blocks, None), None
            if block is None:
                return None
            if axis is not None:
                line = block[:axis] + block[axis + 1 :]
                before, self._latest[line] = self._latest.get(line), done
        return block, before, done

    def _take(self, lane: Lane, block: Shape, before: _Done | None, done: _Done) -> None:
        try:
            self._run_tile(lane, block, before, done)
        except BaseException as error:
            self.stop()
            if not done.done():
                done.set_exception(error)
            raise
        finally:
            lane.stream.synchronize()

    def _run_tile(self, lane: Lane, block: Shape, before: _Done | None, done: _Done) -> None:
        tiling, carry = self._tiling, self._tiling.carry
        tile = tuple(spans[number] for spans, number in zip(tiling.spans, block, strict=True))
        place = tuple(places[number] for places, number in zip(self._places, block, strict=True))
        operands = list(self._shared)
        for index in self._cut:
            if not (carry and index == 1 and before):
                host = self._operands[index]
                operands[index] = lane.upload(index, host, tiling.operand_spans(index, host.shape, tile))
        if carry and before:
            before.result()
            operands[1] = lane.upload(1, self._outs[1], tiling.operand_spans(1, self._outs[1].shape, tile))
        found = self._compute(operands, tiling.params_of(tile))
        results = found if isinstance(found, tuple) else (found,)

        if tiling.is_summed:
            share = lane.download(found)
            if before:
                before.result()
                share += self._outs[0][place[:-1]]
            self._outs[0][place[:-1]] = share
            done.set_result(None)
            return
        if carry:
            self._outs[1][place[: carry.axis] + place[carry.axis + 1 :]] = lane.download(results[1])
            done.set_result(None)
        kept = tuple(span.kept for span in tile)
        for out, result in zip(self._outs[: 1 if carry else None], results, strict=False):
            out[place[: out.ndim]] = lane.download(result[(*kept[: out.ndim], ...)])
