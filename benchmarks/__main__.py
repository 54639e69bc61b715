"""Checks each chosen row against SciPy, times it beside its peers, and prints a Markdown table."""

import argparse
import functools
import itertools
import sys

import numpy as np

import whitecap
from whitecap._backends.cuda import probe

from .checking import agrees, arrays_in
from .devices import Cpu, Cuda
from .namesakes import namesake_table
from .row import Row
from .rows import FAMILIES, HEADLINE
from .startup import startup_table


def measure(row: Row, device: Cpu) -> str:
    on_host = [make(device.name) for make in row.inputs]
    inputs = [device.put(each) for each in on_host]
    package = getattr(whitecap, row.package)
    expected = row.call(Cpu().peer_module(row.package), *on_host)
    if not agrees(device, row.call(package, *inputs), expected, row.roundings):
        sys.exit(f"{row.name}: the answer is not SciPy's")

    ours = device.median_ms(lambda: row.call(package, *inputs))
    peers = {}
    namesake = {
        device.peer_name: lambda *inputs: functools.partial(
            row.call, device.peer_module(row.package), *inputs
        )
    }
    for name, prepare in {**namesake, **row.peers.get(device.name, {})}.items():
        try:
            peers[name] = device.median_ms(prepare(*inputs))
        except Exception as error:  # peers refuse what they lack in many ways
            print(f"{row.name}: no time for {name}: {error}", file=sys.stderr)

    moved = sum(np.asarray(each).nbytes for each in [*on_host, *arrays_in(expected)])
    floor = device.floor_ms(moved, row.operations(expected))
    cells = [row.name, f"{ours:.3g}", *([] if floor is None else [f"{floor:.2g}"])]
    if not peers:
        return _table_row([*cells, "none", "", ""])
    fastest, target = min(peers, key=peers.__getitem__), row.targets[device.name]
    speed_up = peers[fastest] / ours
    verdict = f"{target:.3g}" + ("" if speed_up >= target else " (short)")
    return _table_row([*cells, f"{peers[fastest]:.3g} {fastest}", f"{speed_up:.1f}", verdict])


def _table_row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", help="parts of the names of rows to run (default: all)")
    parser.add_argument("--device", choices=["cpu", "cuda"], help="default: the GPU, if one is usable")
    parser.add_argument("--families", action="store_true", help="also other sizes, ratios, dtypes and axes")
    parser.add_argument("--startup", action="store_true", help="also the import and the first call")
    parser.add_argument("--namesakes", action="store_true", help="instead, every function on 10**6 samples")
    options = parser.parse_args()

    def wanted(name: str) -> bool:
        return not options.rows or any(part in name for part in options.rows)

    rows = [row for row in HEADLINE + FAMILIES * options.families if wanted(row.name)]
    if not rows and not options.namesakes:
        parser.error(f"no such row; the headline rows are {', '.join(row.name for row in HEADLINE)}")
    problem = None if options.device == "cpu" else probe.gpu_problem()
    if problem and options.device == "cuda":
        parser.error(problem)
    device = Cpu() if problem or options.device == "cpu" else Cuda()

    if options.namesakes:
        for line in itertools.chain([f"{device.describe()}\n"], namesake_table(device, wanted)):
            print(line, flush=True)
        return

    columns = ["Row", "whitecap, ms", *["Floor, ms"] * (device.name == "cuda")]
    columns += ["Fastest peer, ms", "Speed-up", "Target"]
    print(f"{device.describe()}\n\n{_table_row(columns)}\n|---|{'--:|' * (len(columns) - 1)}")
    for row in rows:
        print(measure(row, device), flush=True)
    if options.startup:
        print("", *startup_table(device.name), sep="\n")


if __name__ == "__main__":
    main()
