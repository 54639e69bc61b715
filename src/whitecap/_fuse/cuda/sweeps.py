"""Which sweep of a row makes each step of a program, and stores each output."""

from ..program import REDUCTIONS, Program

POSITIONS = frozenset({"argmax", "argmin"})


def has_reductions(program: Program) -> bool:
    return any(step.op in REDUCTIONS for step in program.steps)


def sweeps_before(program: Program) -> list[int]:
    """For each step, how many sweeps must end before its value is known."""
    counts: list[int] = []
    for op, _, args in program.steps:
        counts.append(max((counts[arg] for arg in args), default=0) + (op in REDUCTIONS))
    return counts


def stores_per_row(program: Program) -> dict[int, int]:
    """The arrays that get one value for a row, after the last sweep, each with its step."""
    per_row, reduces = program.per_row(), has_reductions(program)
    return {array: step for array, step in _outputs(program).items() if reduces and per_row[step]}


def stores_per_item(program: Program) -> dict[int, int]:
    once = stores_per_row(program)
    return {array: step for array, step in _outputs(program).items() if array not in once}


def stores_in_sweep(program: Program, sweep: int) -> dict[int, int]:
    known = sweeps_before(program)
    return {array: step for array, step in stores_per_item(program).items() if known[step] == sweep}


def _outputs(program: Program) -> dict[int, int]:
    return dict(enumerate(program.stored, sum(step.op == "load" for step in program.steps)))
