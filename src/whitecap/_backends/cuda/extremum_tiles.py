"""What the launchers of the sliding minimum and maximum share: the twin of kernels/extremum.cuh."""

from typing import Any, NamedTuple

from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.extremes import Axis, Extremum, Frame
from ..._core.integers import ceil_div
from . import extremum_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words

SECTOR = 8  # samples; tiles start on multiples of it


class Tiled(NamedTuple):
    launch: Launch
    fields: bytes  # of its job, after the pointers
    program: NDArray[Any] | None = None

    def run(self, x: Array, out: Array) -> None:
        program = [] if self.program is None else [runtime.compact(self.program)]
        runtime.launch(self.launch, words(*map(runtime.address, (x, out, *program))) + self.fields)


class Grid(NamedTuple):
    threads: int
    blocks: int
    fields: bytes
    outer: tuple[Axis, ...]


def cell_bytes(params: Extremum) -> int:
    return max(params.dtype.itemsize, 4)


def resident(threads: int, registers: int) -> int:
    """Blocks on a processor, if each thread has this many registers."""
    return 65536 // (registers * threads)


def instance_of(file: str, name: str, types: list[DType], *arguments: int) -> Instance:
    spelled = [*map(cpp_type, types), *(str(each).lower() for each in arguments)]
    return Instance(file, f"{name}<{', '.join(spelled)}>")


def tiles_struct(down: Axis, along: Axis, sizes: Shape, params: Extremum) -> bytes:
    """The struct of this name."""
    return words(*down, *along, *sizes) + params.fill.ljust(8, b"\0")


def grid_of(frame: Frame, params: Extremum, rows: int, choices: dict[int, int]) -> Grid:
    """The cheapest of the `choices`, which say how many columns a tile of each width can keep."""
    folds = frame.down.extent == 1 and frame.down.length < rows
    if folds:
        frame = frame._replace(outer=(*frame.outer, frame.down), down=Axis(1))
    kept = {
        threads: most if most >= frame.width else most // SECTOR * SECTOR for threads, most in choices.items()
    }

    def cost(threads: int) -> float:
        return ceil_div(frame.width, kept[threads] * (rows if folds else 1)) * (threads + tuning.TILE_COST)

    threads = min((each for each in kept if kept[each] > 0), key=cost)
    useful = kept[threads]
    strips = ceil_div(frame.width, useful)
    height, across = (strips, 1) if folds else (frame.down.length, strips)
    bands = ceil_div(height, rows)
    sizes = frame.channels, frame.width, height, useful * folds, useful, across, bands, rows
    fields = tiles_struct(frame.down, frame.along, sizes, params)
    return Grid(threads, frame.planes * bands * across, fields, frame.outer)
