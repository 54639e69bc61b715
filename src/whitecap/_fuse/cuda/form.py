"""What a program fixes about its kernel at compile time: `Form` in kernels/fused_tiles.cuh."""

from typing import NamedTuple

from ..._core.integers import power_of_two
from ..program import Loop, Program
from . import scalars, tuning
from .sweeps import has_reductions, stores_per_item
from .ufuncs import function_for, supports

_WIDEST_ACCESS = 16
_USUAL_AXES = 4  # for which every kernel has room, so that common ranks share one compilation


class Form(NamedTuple):
    arrays: int
    scalar_words: int
    axes: int
    group: int
    groups: int
    threads: int

    @property
    def items(self) -> int:
        return self.group * self.groups


def form_of(program: Program, loop: Loop) -> Form:
    per_row = program.per_row()
    loaded = [step.dtype.itemsize for step in program.steps if step.op == "load"]
    stored = [program.steps[position].dtype.itemsize for position in stores_per_item(program).values()]
    widest = max(loaded + stored, default=_WIDEST_ACCESS)
    work = max(1, sum(_work(program, position) for position, once in enumerate(per_row) if not once))
    fitting = tuning.MOST_LOADED_BYTES // max(1, sum(max(4, size) for size in loaded))
    items = power_of_two(
        min(tuning.ITEM_BYTES // widest, tuning.MOST_ITEMS, fitting, tuning.MOST_WORK // work)
    )
    group = min(items, _WIDEST_ACCESS // widest)
    is_light = items * sum(loaded) <= tuning.MOST_LOADED_BYTES // 2 and work <= tuning.LIGHT_WORK
    threads = tuning.MOST_THREADS if is_light and has_reductions(program) else tuning.THREADS
    axes = max(_USUAL_AXES, 2 * power_of_two(len(loop.shape) - 1))
    words = scalars.first_words(program)[-1]
    return Form(len(program.array_dtypes()), max(1, words), axes, group, items // group, threads)


def _work(program: Program, position: int) -> int:
    op, dtype, args = program.steps[position]
    dtypes = tuple(program.steps[arg].dtype for arg in args)
    if not supports(op, dtypes):  # a load or a cast
        return 1
    return function_for(op, dtype).work * (2 if dtype.itemsize > 4 else 1)
