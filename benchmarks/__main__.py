"""Checks each chosen row against SciPy, times it beside its peers, and prints a Markdown table."""

import argparse
import contextlib
import sys

from whitecap._interop import probe

from .crew import Crew, device_named
from .paths import path_table
from .rows import FAMILIES, HEADLINE, NAMESAKES, OF_ONE_SIZE
from .startup import FirstCallTiming, startup_table
from .tables import GrowthTiming, NamesakeTiming, RowTiming

_ROWS_IN_MEMORY = 4  # of each process, which keeps their inputs until they are timed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", help="parts of the names of rows to run (default: all)")
    parser.add_argument("--device", choices=["cpu", "cuda"], help="default: the GPU, if one is usable")
    parser.add_argument("--families", action="store_true", help="also other sizes, ratios, dtypes and axes")
    parser.add_argument("--startup", action="store_true", help="also the import and the first call")
    parser.add_argument("--namesakes", action="store_true", help="instead, each function beside its namesake")
    parser.add_argument("--growth", action="store_true", help="instead, each function at ten times the size")
    parser.add_argument("--first-calls", action="store_true", help="instead, each function's first call")
    parser.add_argument("--elements", type=float, default=1e6, help="the size for those three (default: 1e6)")
    parser.add_argument(
        "--paths", action="store_true", help="instead, whole paths from host memory and files"
    )
    parser.add_argument("--jobs", type=int, default=1, help="processes that check answers before any timing")
    options = parser.parse_args()

    timing, names, details = RowTiming, [row.name for row in HEADLINE + FAMILIES * options.families], []
    if options.namesakes or options.growth or options.first_calls:
        timing = (
            GrowthTiming if options.growth else FirstCallTiming if options.first_calls else NamesakeTiming
        )
        details = [int(options.elements)]
        names = sorted(NAMESAKES.keys() - (OF_ONE_SIZE if options.growth else set()), key=str.lower)
    names = [name for name in names if not options.rows or any(part in name for part in options.rows)]
    if not names and not options.paths:
        parser.error(f"no such row; the headline rows are {', '.join(row.name for row in HEADLINE)}")
    problem = None if options.device == "cpu" else probe.gpu_problem()
    if problem and options.device == "cuda":
        parser.error(problem)
    device = device_named("cpu" if problem or options.device == "cpu" else "cuda")

    if options.paths:
        print(f"{device.describe()}\n")
        for line in path_table(device, options.rows):
            print(line, flush=True)
        return

    print(f"{device.describe()}\n\n{timing.heading(device)}", flush=True)
    at_once = options.jobs * _ROWS_IN_MEMORY if options.jobs > 1 else 1
    with contextlib.closing(Crew(options.jobs, device.name)) as crew:
        for first in range(0, len(names), at_once):
            crew.rehearse(timing, names[first : first + at_once], *details)
            for line in crew.lines(timing, names[first : first + at_once]):
                print(line, flush=True)
    if options.startup:
        print("", *startup_table(device.name), sep="\n")
    sys.exit(crew.failures > 0)


if __name__ == "__main__":
    main()
