"""The few parts of CuPy that move memory, over host memory and the emulator.

A stream runs its queued work as late as CUDA allows, so a missing wait gives stale values every time. It
shows nothing of how the real library behaves.
"""

import collections
import contextlib
import contextvars
import ctypes
import itertools
import threading
import types

import numpy as np

from tests import emulator, kinds
from whitecap import _interop
from whitecap._backends import cuda as cuda_backend
from whitecap._backends import load
from whitecap._backends.cuda import runtime
from whitecap._backends.offload import pieces
from whitecap._interop import gpu
from whitecap._interop.exchange import kinds as exchange_kinds

_LEGACY = 1
_CARD_BYTES = 8 << 30


class OutOfMemoryError(MemoryError):
    pass


class CUDARuntimeError(RuntimeError):
    pass


class UnownedMemory(collections.namedtuple("UnownedMemory", "ptr size owner device_id")):
    pass


class StandInGpu:
    def __init__(self):
        self.largest_array = float("inf")  # in bytes
        self.free_bytes = _CARD_BYTES  # as reported; only `largest_array` is enforced
        self.locked = {}
        self.uploaded = self.waits_for_all = 0
        self._queues = collections.defaultdict(collections.deque)
        self._events = {}
        self._local, self._handles, self._lock = threading.local(), itertools.count(100), threading.RLock()

    def later(self, stream, work):
        self._queues[stream].append(work)

    def drain(self, stream, until=None):
        with self._lock:
            queue = self._queues[stream or _LEGACY]
            while queue and (until is None or until in queue):
                queue.popleft()()

    def drain_all(self):
        self.waits_for_all += 1
        for stream in list(self._queues):
            self.drain(stream)

    @property
    def stream(self):
        return getattr(self._local, "stream", _LEGACY)

    @contextlib.contextmanager
    def using(self, stream):
        before, self._local.stream = self.stream, stream
        try:
            yield
        finally:
            self._local.stream = before

    def array(self, values):
        """Keeps the strides."""
        return np.asarray(values).view(emulator.EmulatedArray)

    def install(self, monkeypatch):
        kinds.kind_named("emulated", monkeypatch)
        module, library = self._module(), _interop.library_of(self.array([]))
        monkeypatch.setattr(gpu, "cupy", lambda purpose=None: module)
        monkeypatch.setattr(pieces, "_this_thread", threading.local())
        monkeypatch.setattr(gpu, "problem", lambda: None)
        classes = {("tests", "EmulatedArray"): "cupy", **exchange_kinds._CLASSES}
        monkeypatch.setattr(exchange_kinds, "_CLASSES", classes)
        monkeypatch.setattr(exchange_kinds, "kind_of_class", exchange_kinds.kind_of_class.__wrapped__)
        for home, name in ((runtime, "launch"), (runtime, "compact"), (library, "store"), (library, "fft")):
            monkeypatch.setattr(home, name, self._in_stream(getattr(home, name)))
        monkeypatch.setattr(runtime, "empty", self._in_stream(self._limited(runtime.empty)))
        for name, member in self._array_members().items():
            monkeypatch.setattr(emulator.EmulatedArray, name, member, raising=False)
        return self

    def borrow_cpu_kernels(self, monkeypatch):
        """For tests of what moves where, which need not compile each CUDA kernel."""

        def launcher(name):
            def launch(out, *arguments):
                plain = [np.asarray(each) if isinstance(each, np.ndarray) else each for each in arguments]
                outs = tuple(map(np.asarray, out)) if isinstance(out, tuple) else np.asarray(out)
                contextvars.Context().run(load(f"cpu.{name}", name), outs, *plain)

            return self._in_stream(launch)

        monkeypatch.setattr(cuda_backend, "_launcher", launcher)
        return self

    def _in_stream(self, function):
        def call(*args, **kwargs):
            with self._lock:  # the emulator saves and restores all memory around a launch
                self.drain(self.stream)
                return function(*args, **kwargs)

        return call

    def _limited(self, empty):
        def allocate(shape, dtype):
            if np.prod(shape) * np.dtype(dtype).itemsize > self.largest_array:
                raise OutOfMemoryError("the stand-in is full")
            return empty(shape, dtype)

        return allocate

    def _is_locked(self, host):
        return any(0 <= host.ctypes.data - first < len(block) for first, block in self.locked.copy().items())

    def _array_members(self):
        def data(x):
            base = x
            while isinstance(base, np.ndarray):
                base = base.base
            return types.SimpleNamespace(ptr=x.ctypes.data, device_id=0, mem=getattr(base, "memory", None))

        def set_(x, host):
            assert (x.shape, x.dtype, x.flags.c_contiguous) == (host.shape, host.dtype, True)
            self.uploaded += host.nbytes
            source = host if self._is_locked(host) else host.copy()
            self.later(self.stream, lambda: np.copyto(np.asarray(x), source))

        def get(x, out=None, blocking=True):
            out = np.empty(x.shape, x.dtype) if out is None else out
            assert (x.shape, x.dtype, out.flags.c_contiguous) == (out.shape, out.dtype, True)
            self.later(self.stream, lambda: np.copyto(out, np.asarray(x)))
            if blocking:
                self.drain(self.stream)
            return out

        def dlpack(x, stream=None, **options):
            assert stream == -1
            return np.asarray(x).__dlpack__(**options)

        device = self._device(0)
        return {"data": property(data), "device": device, "set": set_, "get": get, "__dlpack__": dlpack}

    def _device(self, number):
        assert number == 0
        members = {
            "__enter__": lambda _: None,
            "__exit__": lambda *_: None,
            "synchronize": lambda _: self.drain_all(),
        }
        return type("Device", (), members)()

    def _ndarray(self, shape, dtype, pointer=None, strides=None):
        if pointer is None:
            return runtime.empty(shape, dtype)
        memory, offset = pointer
        block = (ctypes.c_char * memory.size).from_address(memory.ptr)
        block.memory = memory
        return np.ndarray(shape, dtype, block, offset, strides).view(emulator.EmulatedArray)

    def _module(self):
        outer = self

        class Stream:
            def __init__(self, non_blocking=False):
                self.ptr = next(outer._handles)

            def __enter__(self):
                self._context = outer.using(self.ptr)
                self._context.__enter__()

            def __exit__(self, *error):
                self._context.__exit__(None, None, None)

            def synchronize(self):
                outer.drain(self.ptr)

        def record(event, stream):
            self._events[event] = stream, lambda: None
            self.later(*self._events[event])

        def lock(size, flags):
            block = np.empty(size + 256, np.uint8)
            block = block[-block.ctypes.data % 256 :][:size]
            self.locked[block.ctypes.data] = block
            return block.ctypes.data

        space = types.SimpleNamespace
        api = space(
            CUDARuntimeError=CUDARuntimeError,
            getDevice=lambda: 0,
            getDeviceCount=lambda: 1,
            memGetInfo=lambda: (self.free_bytes, _CARD_BYTES),
            pointerGetAttributes=lambda address: space(device=0),
            streamSynchronize=self.drain,
            eventRecord=record,
            streamWaitEvent=lambda stream, event: self.later(
                stream, lambda: self.drain(*self._events[event])
            ),
            hostAlloc=lock,
            freeHost=lambda address: self.locked.pop(address).fill(0xEE),
        )
        cuda = space(
            runtime=api,
            Device=self._device,
            Stream=Stream,
            Event=lambda disable_timing: space(ptr=next(self._handles)),
            get_current_stream=lambda number=0: space(ptr=0 if self.stream == _LEGACY else self.stream),
            UnownedMemory=UnownedMemory,
            MemoryPointer=lambda memory, offset: (memory, offset),
        )
        pool = space(free_bytes=lambda: 0, get_limit=lambda: 0)
        return space(cuda=cuda, ndarray=self._ndarray, get_default_memory_pool=lambda: pool)
