"""Spells a program out in C++, from our own names and integers alone."""

import functools
from collections.abc import Iterable

import numpy as np

from ..._backends.cuda.compiler import Instance
from ..._backends.cuda.signal import cpp_type
from ..program import REDUCTIONS, Program
from . import scalars
from .form import Form
from .sweeps import POSITIONS, has_reductions, stores_in_sweep, stores_per_row
from .ufuncs import TAKE_HALVES, function_for

_REDUCERS = {
    "sum": "Sum",
    "prod": "Product",
    "max": "Max",
    "min": "Min",
    "argmax": "ArgMax",
    "argmin": "ArgMin",
}


@functools.lru_cache(maxsize=512)
def instance_of(program: Program, form: Form) -> Instance:
    loop = "Rows" if has_reductions(program) else "Elements"
    run = [
        "static void run(Loop& loop, const Operands<F>& operands) {",
        *_indented(_Writer(program).body()),
        "}",
    ]
    members = [f"using F = Form<{', '.join(map(str, form))}>;", f"using Loop = {loop}<F>;", *run]
    text = "\n".join(["struct Steps {", *_indented(members), "};", ""])
    return Instance(f"fused_{loop.lower()}.cuh", "fused<Steps>", text)


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]


class _Writer:
    """Step n is `vn`. Values of a whole row are made once, between sweeps; a sweep remakes the others."""

    def __init__(self, program: Program) -> None:
        self._program, self._steps = program, program.steps
        self._per_row, self._known = program.per_row(), program.sweeps_before()
        self._arrays = {step: array for array, step in enumerate(self._positions_of("load"))}
        self._words = dict(zip(self._positions_of("scalar"), scalars.first_words(program), strict=False))

    def body(self) -> list[str]:
        lines = []
        for sweep in range(max(self._known) + 1):
            ready = [step for step, known in enumerate(self._known) if known == sweep and self._per_row[step]]
            lines += [*map(self._definition, ready), *self._sweep(sweep)]
        stores = stores_per_row(self._program)
        return lines + [f"loop.store({array}, v{step});" for array, step in stores.items()]

    def _positions_of(self, *ops: str) -> list[int]:
        return [position for position, step in enumerate(self._steps) if step.op in ops]

    def _type(self, step: int) -> str:
        return cpp_type(self._steps[step].dtype)

    def _sweep(self, sweep: int) -> list[str]:
        stores = stores_in_sweep(self._program, sweep)
        reductions = {
            step: self._steps[step].args[0]
            for step in self._positions_of(*REDUCTIONS)
            if self._known[step] == sweep + 1
        }
        if not stores and not reductions:
            return []
        needed = self._varying_sources([*stores.values(), *reductions.values()])
        item = [
            *map(self._definition, needed),
            *(self._taking(step, value) for step, value in reductions.items()),
            *(f"out{array}.values[i] = v{step};" for array, step in stores.items()),
        ]
        loads = {array: step for step, array in self._arrays.items() if step in needed}
        tile = _indented(
            [
                *(f"const auto in{a} = share.load<{self._type(step)}>({a});" for a, step in loads.items()),
                *(f"Items<{self._type(step)}, F::ITEMS> out{array};" for array, step in stores.items()),
                "share.each([&](int i) {",
                *_indented(item),
                "});",
                *(f"share.store({array}, out{array});" for array in stores),
            ]
        )
        if not reductions:
            return ["loop.sweep([&](const Share<F>& share) {", *tile, "});"]
        return [
            *(
                f"{_REDUCERS[self._steps[r].op]}<{self._type(value)}> r{r};"
                for r, value in reductions.items()
            ),
            "if (!loop.reduce([&](const Share<F>& share) {",
            *tile,
            f"}}, {', '.join(f'r{step}' for step in reductions)})) return;",
        ]

    def _varying_sources(self, wanted: list[int]) -> list[int]:
        needed = set(wanted)
        for step in reversed(range(len(self._steps))):
            if self._per_row[step]:
                needed.discard(step)
            elif step in needed:
                needed.update(self._steps[step].args)
        return sorted(needed)

    def _taking(self, reduction: int, value: int) -> str:
        position = ", share.position(i)" if self._steps[reduction].op in POSITIONS else ""
        return f"r{reduction}.take(v{value}{position});"

    def _definition(self, step: int) -> str:
        return f"const {self._type(step)} v{step} = {self._expression(step)};"

    def _expression(self, step: int) -> str:
        op, dtype, args = self._steps[step]
        if op == "load":
            return f"in{self._arrays[step]}.values[i]"
        if op == "scalar":
            return f"operands.scalar<{self._type(step)}>({self._words[step]})"
        if op == "cast":
            return f"np_cast<{self._type(step)}>(v{args[0]})"
        if op in REDUCTIONS:
            return f"r{step}.result()"
        name = function_for(op, dtype).name
        # NumPy has no shortcuts for float16, and they differ from `pow` at -inf and -0.
        if op == "power" and self._per_row[args[1]] and dtype != np.float16:
            name = "power_by_scalar"
        widens = op not in TAKE_HALVES
        values = (
            f"np_cast<float>(v{arg})" if widens and self._steps[arg].dtype == np.float16 else f"v{arg}"
            for arg in args
        )
        call = f"{name}({', '.join(values)})"
        return f"np_cast<Half>({call})" if widens and dtype == np.float16 else call
