"""Runs the real CUDA launchers and kernel sources on the host, in place of `_backends.cuda.runtime`.

It shows wrong indices, missing barriers and stray writes. It shows nothing of streams or speed.
"""

import ctypes
import functools
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from pathlib import Path

import numpy as np
import scipy.fft

from whitecap import _interop
from whitecap._backends.cuda import compiler, runtime, thread_order
from whitecap._core import disk_cache, settings
from whitecap._interop.library import Library

COMPILER = shutil.which("g++") or shutil.which("clang++")
_HEADER = Path(__file__).with_name("cuda_on_host.h")
_OUTCOMES = ["done", "job of the wrong size", "write outside shared memory", "divergent barrier", "bad copy"]
_OPTIONS = ["-std=c++17", "-fPIC", "-fvisibility=hidden", "-U_FORTIFY_SOURCE", "-fno-strict-aliasing"]
# The tests spend far longer building kernels than running them. Python has loaded all that they link to.
_OPTIONS += ["-Og", "-pipe", "-fno-exceptions", "-fno-asynchronous-unwind-tables", "-fno-threadsafe-statics"]
_LINKING = ["-shared", *["-nodefaultlibs", "-lgcc"] * (sys.platform == "linux")]
_OPTIONS += ["-fsanitize=alignment", "-fsanitize-undefined-trap-on-error"]  # a GPU traps on misalignment too
_POISON, _GUARD_BYTES = 0x5A, 4096
# The least shared memory of any supported GPU, and so few processors that small inputs fill them.
LIMITS = runtime.Limits(processors=2, shared_bytes=64 << 10)
_one_at_a_time = threading.Lock()


class EmulatedArray(np.ndarray):
    """Host memory that whitecap takes for a GPU's."""


class _Emulated(Library):
    name = "emulated"
    backend = "cuda"
    namespace_module = "tests.emulator.namespace"

    def fft(self, name, x, *, spare=False, **options):
        return getattr(scipy.fft, name)(np.asarray(x), overwrite_x=spare, **options).view(EmulatedArray)

    def adopt(self, small, like):
        return small.view(EmulatedArray)


_interop._library_of_type[EmulatedArray] = _Emulated()


class Emulator:
    def __init__(self):
        self.launched = []
        self._allocations = weakref.WeakValueDictionary()
        self._unordered = weakref.WeakValueDictionary()

    def install(self, monkeypatch):
        monkeypatch.setattr(runtime, "device_of", lambda x: runtime.ALREADY_THERE)
        monkeypatch.setattr(runtime, "limits", lambda: LIMITS)
        monkeypatch.setattr(runtime, "address", lambda x: x.ctypes.data)
        for name in ("empty", "compact", "launch"):
            monkeypatch.setattr(runtime, name, getattr(self, name))
        monkeypatch.setattr(thread_order, "may_affect", self.exempt)

    def empty(self, shape, dtype):
        size = int(np.prod(shape)) * np.dtype(dtype).itemsize
        memory = np.full(size + 2 * _GUARD_BYTES, _POISON, np.uint8)
        self._allocations[id(memory)] = memory
        return memory[_GUARD_BYTES : _GUARD_BYTES + size].view(dtype).reshape(shape).view(EmulatedArray)

    def exempt(self, x):
        """Leaves x out of the comparison between orders. Its guard zones are still checked."""
        for key, memory in list(self._allocations.items()):
            if np.may_share_memory(x, memory):
                assert x.nbytes == memory.size - 2 * _GUARD_BYTES, "only a whole array can be exempt"
                self._unordered[key] = memory
        return x

    def compact(self, x):
        copy = self.empty(x.shape, x.dtype)
        copy[...] = x
        return copy

    def launch(self, plan, job):
        """Runs the kernel in both orders of threads and blocks, which must write the very same bytes.

        Only arrays from `empty` are put back between the two runs, so kernels must write to no others.
        Those passed to `thread_order.may_affect` may differ.
        """
        assert plan.blocks > 0
        assert 0 < plan.threads <= 1024
        assert plan.shared_bytes <= LIMITS.shared_bytes
        self.launched.append(plan.instance)
        with _one_at_a_time:
            allocations, written = list(self._allocations.values()), []
            before = [memory.copy() for memory in allocations]
            compared = [memory for memory in allocations if id(memory) not in self._unordered]
            for reverse in (False, True):
                for memory, original in zip(allocations, before, strict=True):
                    memory[...] = original
                outcome = _load(plan.instance)(
                    job, len(job), plan.blocks, plan.threads, plan.shared_bytes, reverse
                )
                assert outcome == 0, f"{_OUTCOMES[outcome]} in {plan}"
                written.append([memory.tobytes() for memory in compared])
        assert written[0] == written[1], f"the result of {plan} depends on the order of threads"
        for memory in allocations:
            assert (memory[:_GUARD_BYTES] == _POISON).all(), f"{plan} wrote before an array"
            assert (memory[-_GUARD_BYTES:] == _POISON).all(), f"{plan} wrote after an array"


@functools.cache
def _load(instance):
    source = f"""
        #include "{_HEADER}"
        #include "{instance.file}"
        {instance.generated}
        extern "C" __attribute__((visibility("default")))
        int launch(const void* job, int size, int blocks, int threads, int shared, int reversed) {{
            return emulator::launch(&{instance.expression}, job, size, blocks, threads, shared, reversed);
        }}"""
    digest = disk_cache.digest(
        [Path(__file__), *_HEADER.parent.glob("*.h"), *compiler.sources_of(instance.file)]
    )
    library = (
        settings.cache_directory()
        / "emulator"
        / f"{hashlib.sha256((digest + source).encode()).hexdigest()}.so"
    )
    if not library.exists():
        _build(library, source, "c++", f"-I{compiler.KERNELS}", *_precompiled(library.parent), *_LINKING)
    return ctypes.CDLL(str(library)).launch


@functools.cache
def _precompiled(folder):
    """The options that use a precompiled <math.h>, since parsing it takes half of a small build."""
    if Path(COMPILER).name != "g++":
        return ()
    header = Path(__file__).with_name("standard.h")
    folder /= disk_cache.digest([Path(__file__), header])[:16]
    if not (folder / "standard.h.gch").exists():
        _build(folder / "standard.h.gch", header.read_text(), "c++-header")
    # A stale one is passed over, and the search goes on to the header itself.
    return f"-I{folder}", f"-I{header.parent}", "-include", header.name


def _build(target, source, language, *options):
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as staging:
        built, text = Path(staging, target.name), Path(staging, "source")
        text.write_text(source)
        command = [COMPILER, *_OPTIONS, "-o", built, "-x", language, text, *options]
        result = subprocess.run(command, text=True, capture_output=True, check=False)
        assert result.returncode == 0, result.stderr
        os.replace(built, target)
