"""Unedited scripts under plain Python and under `whitecap run`: the whole process, with kernels cached."""

import importlib.util
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..tables import table_line

_EXAMPLES = Path(__file__).parents[2] / "examples"
_RUN = ["-m", "whitecap", "run"]
_TIMED_RUNS = 2


def lines(device: Any) -> Iterator[str]:
    options = [[], ["--gpu"]] if device.name == "cuda" else [[]]
    yield from _compared("plain_chirp.py", "10⁸ samples", options)
    if importlib.util.find_spec("skimage"):
        yield from _compared("plain_segmentation.py", "4096²", [[]])


def _compared(name: str, size: str, options: list[list[str]]) -> Iterator[str]:
    script = str(_EXAMPLES / name)
    plain, wanted = min(_timed([script]) for _ in range(_TIMED_RUNS))
    for each in options:
        _timed([*_RUN, *each, script])  # fills the caches
        seconds, printed = min(_timed([*_RUN, *each, script]) for _ in range(_TIMED_RUNS))
        if printed != wanted:
            raise AssertionError(f"{name} printed {printed!r}, but {wanted!r} under plain Python")
        label = f"`{' '.join(['whitecap run', *each, name])}`, {size}, whole process"
        yield table_line(label, f"{seconds:.2f} s", f"{plain:.2f} s Python", "")


def _timed(arguments: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    printed = subprocess.check_output([sys.executable, *arguments], text=True)
    return time.perf_counter() - start, printed
