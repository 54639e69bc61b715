"""How fast a raw recording is read, beside array code: `python -m benchmarks.recordings [cuda]`."""

import sys
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from whitecap.io import open_recording

_FILE_BYTES = 2**28
_TYPES = {"cu8": ("u1", 128, 2**-7), "ci16_le": ("<i2", 0, 2**-15), "cf32_le": ("<f4", 0, 1)}


def _plain(path: Path, datatype: str, n: int, xp: Any) -> None:
    dtype, zero, gain = _TYPES[datatype]
    stored = np.memmap(path, dtype, "r")
    for start in range(0, stored.size, 2 * n):
        block = xp.asarray(stored[start : start + 2 * n]).astype(np.float32)
        if zero:
            block -= zero
        if gain != 1:
            block *= gain


def _ours(path: Path, datatype: str, n: int, xp: Any) -> None:
    for _ in open_recording(path, datatype).blocks(n, device="cpu" if xp is np else "cuda"):
        pass


def _speed(read: Callable[..., None], path: Path, datatype: str, n: int, xp: Any) -> str:
    def once() -> None:
        read(path, datatype, n, xp)
        float(xp.zeros(1)[0])  # waits for a GPU

    samples = _FILE_BYTES // (2 * np.dtype(_TYPES[datatype][0]).itemsize)
    return f"{samples / min(timeit.repeat(once, number=1, repeat=4)) / 1e6:,.0f}"


def main() -> None:
    xp = __import__("cupy") if sys.argv[1:] == ["cuda"] else np
    print("| Datatype | Block | whitecap, MS/s | `memmap` and `astype`, MS/s |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "noise.bin")
        np.random.default_rng().random(_FILE_BYTES // 4, np.float32).tofile(path)
        for datatype in _TYPES:
            for n in (2**10, 2**17, 2**20):
                ours, plain = (_speed(read, path, datatype, n, xp) for read in (_ours, _plain))
                print(f"| `{datatype}` | {n:,} | {ours} | {plain} |")


if __name__ == "__main__":
    main()
