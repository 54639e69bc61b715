"""Builds one instance of a kernel template with NVRTC, which needs no GPU."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from ..._core import disk_cache

KERNELS = Path(__file__).parent / "kernels"
# Older NVRTC takes a generic lambda for host code unless told that all code is for the device.
_OPTIONS = ["--std=c++17", "-default-device", f"-I{KERNELS}"]


class Instance(NamedTuple):
    """A kernel with its template arguments. These are our own names and integers, never a user's text."""

    file: str
    expression: str
    generated: str = ""  # code that follows the file's, such as the steps of a fused kernel


class Binary(NamedTuple):
    symbol: str
    image: bytes


def binary(instance: Instance, architecture: int) -> Binary:
    from cupy.cuda import nvrtc

    key = instance, architecture, nvrtc.getVersion(), _source_digest(instance.file)
    cached = disk_cache.load(key)
    if cached is None:
        built = build(instance, architecture)
        cached = built.symbol.encode() + b"\0" + built.image
        disk_cache.save(key, cached)
    symbol, _, image = cached.partition(b"\0")
    return Binary(symbol.decode(), image)


def build(instance: Instance, architecture: int) -> Binary:
    """CuPy's RawKernel would flush subnormals to zero, and its cache would miss changes to our headers."""
    from cupy.cuda import nvrtc

    known = nvrtc.getSupportedArchs()
    # For a GPU newer than NVRTC, the driver finishes the job from PTX.
    native = architecture in known
    target = f"sm_{architecture}" if native else f"compute_{max(k for k in known if k < architecture)}"
    # Generated arithmetic stands for NumPy's, which rounds a product before it adds to it.
    options = [*_OPTIONS, f"-arch={target}", *(["--fmad=false"] if instance.generated else [])]
    source = (KERNELS / instance.file).read_text() + instance.generated
    program = nvrtc.createProgram(source, instance.file, [], [])
    try:
        nvrtc.addNameExpression(program, instance.expression)
        try:
            nvrtc.compileProgram(program, options)
        except nvrtc.NVRTCError as error:
            raise RuntimeError(
                f"cannot compile {instance.expression}:\n{nvrtc.getProgramLog(program)}"
            ) from error
        image = (nvrtc.getCUBIN if native else nvrtc.getPTX)(program) + b"\0"  # CuPy strips the last zero
        return Binary(nvrtc.getLoweredName(program, instance.expression), image)
    finally:
        nvrtc.destroyProgram(program)


def sources_of(file: str) -> set[Path]:
    """A kernel file and the headers that it includes, at any depth."""
    included = re.findall(r'^#include "(.+)"', (KERNELS / file).read_text(), re.MULTILINE)
    return {KERNELS / file}.union(*map(sources_of, included))


@functools.cache
def _source_digest(file: str) -> str:
    return disk_cache.digest([Path(__file__), *sources_of(file)])
