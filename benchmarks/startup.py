"""The time to import, and to get a first result with an empty and with a filled kernel cache."""

import os
import subprocess
import sys
import tempfile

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


def startup_table(device: str) -> list[str]:
    command = [sys.executable, "-c", _PROGRAM.format(library="cupy" if device == "cuda" else "numpy")]
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"WHITECAP_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1"}
        (_, cold), (imported, cached) = (
            map(float, subprocess.check_output(command, env=environment).split()) for _ in range(2)
        )
    steps = [("`import whitecap`", imported, 0.3), ("First call", cold, 5), ("First call, cached", cached, 1)]
    rows = [f"| {step} | {seconds:.2g} | {target} |" for step, seconds, target in steps]
    return ["| Step | Seconds | Target |", "|---|--:|--:|", *rows]
