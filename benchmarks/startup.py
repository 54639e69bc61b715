"""The time to import, and to get a first result with an empty and with a filled kernel cache."""

import os
import subprocess
import sys
import tempfile

from .devices import Cpu
from .tables import heading_of, table_line

_PROGRAM = """
import time
start = time.perf_counter()
import whitecap
imported = time.perf_counter() - start
import {library}
x = {library}.arange(10**7, dtype="f4")
float(x[0])
start = time.perf_counter()
float(whitecap.signal.resample_poly(x, 2, 3)[0])
print(imported, time.perf_counter() - start)
"""
_ANY_FUNCTION = """
import sys, time, whitecap
from benchmarks.crew import device_named
from benchmarks.namesakes import Data, package_of
from benchmarks.rows import NAMESAKES
name, device = sys.argv[1], device_named(sys.argv[2])
data = Data(device.put, int(sys.argv[3]))
device.synchronise()
start = time.perf_counter()
NAMESAKES[name](getattr(whitecap, package_of(name)), data)
device.synchronise()
print(time.perf_counter() - start)
"""


def _cold_then_cached(*arguments: str) -> list[list[float]]:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"WHITECAP_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1"}
        printed = [
            subprocess.check_output([sys.executable, "-c", *arguments], env=environment) for _ in range(2)
        ]
    return [list(map(float, each.split())) for each in printed]


def startup_table(device: str) -> list[str]:
    library = "cupy" if device == "cuda" else "numpy"
    (_, cold), (imported, cached) = _cold_then_cached(_PROGRAM.format(library=library))
    steps = [("`import whitecap`", imported, 0.3), ("First call", cold, 5), ("First call, cached", cached, 1)]
    rows = [f"| {step} | {seconds:.2g} | {target} |" for step, seconds, target in steps]
    return ["| Step | Seconds | Target |", "|---|--:|--:|", *rows]


class FirstCallTiming:
    """A function's first call in a new process that has imported the benchmarks, with making its data."""

    @staticmethod
    def heading(device: Cpu) -> str:
        return heading_of("Function", "First call, s", "Once cached, s")

    def __init__(self, name: str, device: Cpu, size: int) -> None:
        self._arguments = name, device.name, str(size)

    def rehearse(self) -> None:
        pass

    def line(self) -> str:
        times = _cold_then_cached(_ANY_FUNCTION, *self._arguments)
        return table_line(self._arguments[0], *(f"{seconds:.2f}" for (seconds,) in times))
