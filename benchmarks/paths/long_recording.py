"""The peak memory of `whitecap spectrogram` and `whitecap fm` on a 4 GiB recording, compilation included."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

_BYTES, _RATE, _OFFSET, _TONE = 2**32, 2_400_000, 250_000, 1000
# A child's ru_maxrss starts at its parent's, so the child reads its own high-water mark.
_PROGRAM = """
import atexit, pathlib
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]))
from whitecap.cli import _main
_main()
"""


def lines(device: Any) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if sys.platform != "linux" or shutil.disk_usage(folder).free < 1.2 * _BYTES:
            yield "| A 4 GiB recording | not run: it needs Linux, and 5 GiB in the temporary folder | | |"
            return
        recording = folder / "long_100M_2400k.cu8"
        _write_broadcast(recording)
        picture, sound = folder / "long.png", folder / "long.wav"
        for command, *arguments in (["spectrogram", picture], ["fm", sound, "--offset", str(_OFFSET)]):
            arguments = [command, recording, *arguments, "--device", device.name]
            environment = os.environ | {"WHITECAP_CACHE_DIR": str(folder / f"{command}-kernels")}
            start = time.perf_counter()
            printed = subprocess.check_output([sys.executable, "-c", _PROGRAM, *arguments], env=environment)
            seconds, megabytes = time.perf_counter() - start, int(printed.split()[-1]) * 1024 / 1e6
            if command == "fm":
                _check_last_second(sound)
            measured = f"{megabytes:.0f} MB at the peak, {seconds:.0f} s"
            yield f"| `whitecap {command}` on 4 GiB of cu8, first run | {measured} | | under 500 MB |"


def _write_broadcast(path: Path) -> None:
    """A tone at half of full deviation, in noise. Each second holds whole cycles, so the seconds join."""
    t = np.arange(_RATE) / _RATE
    phase = 2 * np.pi * _OFFSET * t + 37_500 / _TONE * np.sin(2 * np.pi * _TONE * t)
    iq = 100 * np.exp(1j * phase).view(float) + np.random.default_rng(0).normal(128, 2, 2 * _RATE)
    second = iq.round().astype(np.uint8)
    with path.open("wb") as file:
        for start in range(0, _BYTES, len(second)):
            file.write(second[: _BYTES - start])


def _check_last_second(path: Path) -> None:
    with wave.open(str(path)) as sound:
        rate, frames = sound.getframerate(), sound.getnframes()
        sound.setpos(frames - rate)
        left = np.frombuffer(sound.readframes(rate), "<i2")[::2]
    assert frames == -(-_BYTES // 2 * rate // _RATE), frames
    assert np.abs(np.fft.rfft(left)).argmax() == _TONE
