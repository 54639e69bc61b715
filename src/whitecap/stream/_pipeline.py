"""Blocks in series."""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, Self

from .._core.arrays import Array
from .._interop.exchange.kinds import Kind
from ._block import Block, Progress, Step

_Stages = tuple[Progress | None, ...]


class Pipeline(Block[_Stages]):
    """Passes each chunk through the blocks in turn. `flush()` passes each block's tail through the rest.

    It drives the very blocks that it is given, so their attributes stay current, and a block can stand in
    only one place. If any of them refuses a chunk, none has moved. A pipeline is a block too.
    """

    def __init__(self, *blocks: Block[Any]) -> None:
        if not blocks:
            raise ValueError("a pipeline needs at least one block")
        for number, block in enumerate(blocks, 1):
            if not isinstance(block, Block):
                raise TypeError(
                    f"argument {number} is a {type(block).__name__}, not a block of whitecap.stream"
                )
        self._blocks, self._rate = blocks, math.prod((block._rate for block in blocks), start=Fraction(1))
        if len(set(map(id, self._leaves()))) < len(list(self._leaves())):
            raise ValueError("a block stands twice in this pipeline, but it has one state; use its .copy()")

    @property
    def blocks(self) -> tuple[Block[Any], ...]:
        """The blocks that it drives, first to last."""
        return self._blocks

    @property
    def delay(self) -> float:
        """The sum of the blocks' delays, each counted in the last one's outputs."""
        total = 0.0
        for block in self._blocks:
            total = total * block._rate + block.delay
        return total

    def reset(self) -> None:
        """Forget the stream so far, in every block."""
        for block in self._blocks:
            block.reset()
        super().reset()

    def copy(self) -> Self:
        """A pipeline that carries on from the same point, with copies of the blocks."""
        twin = super().copy()
        twin._blocks = tuple(block.copy() for block in self._blocks)
        return twin

    @property
    def _progress(self) -> Progress | None:
        """The blocks hold it, and the first one's tells what chunks there have been."""
        stages = tuple(block._progress for block in self._blocks)
        return None if stages[0] is None else Progress(*stages[0][:3], stages)

    @_progress.setter
    def _progress(self, progress: Progress | None) -> None:
        for number, block in enumerate(self._blocks):
            block._progress = None if progress is None else progress.state[number]

    @property
    def _kind(self) -> Kind | None:
        """The blocks hold it too, so that their attributes come in the caller's kind."""
        return self._blocks[0]._kind

    @_kind.setter
    def _kind(self, kind: Kind | None) -> None:
        for block in self._blocks:
            block._kind = kind

    def _time_axis(self, first: Array) -> int:
        return self._blocks[0]._time_axis(first)

    def _promoted(self, chunk: Array, progress: Progress) -> Array:
        return self._blocks[0]._promoted(chunk, progress.state[0])

    def _advance(self, state: _Stages | None, chunk: Array, step: Step) -> tuple[Array, _Stages]:
        stages = list(state or (block._progress for block in self._blocks))
        for number, block in enumerate(self._blocks):
            chunk, stages[number] = block._step(stages[number], chunk, step.final)
        return chunk, tuple(stages)

    def _leaves(self) -> Iterator[Block[Any]]:
        for block in self._blocks:
            yield from block._leaves() if isinstance(block, Pipeline) else (block,)
