"""Which sweep of a row stores each output of a program."""

from ..program import REDUCTIONS, Program

POSITIONS = frozenset({"argmax", "argmin"})


def has_reductions(program: Program) -> bool:
    return any(step.op in REDUCTIONS for step in program.steps)


def stores_per_row(program: Program) -> dict[int, int]:
    """The arrays that get one value for a row, after the last sweep, each with its step."""
    per_row, reduces = program.per_row(), has_reductions(program)
    return {array: step for array, step in program.outputs().items() if reduces and per_row[step]}


def stores_per_item(program: Program) -> dict[int, int]:
    once = stores_per_row(program)
    return {array: step for array, step in program.outputs().items() if array not in once}


def stores_in_sweep(program: Program, sweep: int) -> dict[int, int]:
    known = program.sweeps_before()
    return {array: step for array, step in stores_per_item(program).items() if known[step] == sweep}
