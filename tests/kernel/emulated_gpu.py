"""A GPU for kernels, where there is none: numba-cuda's own output runs on the host, a thread at a time.

Each kernel is also compiled to machine code for the oldest GPU and for an H100, and its PTX entry is compared
with what each launch passes. It shows nothing of streams or races, nor the last bits of NVIDIA's functions.
"""

import ctypes
import ctypes.util
import functools
import re
import types

import llvmlite.binding as llvm
import numpy as np

from whitecap._interop.probe import OLDEST_ARCHITECTURE
from whitecap._kernel import faults, gpu, ptx

_MOST_BLOCKS = 3  # so that small launches go around the grid too
_LIBM = ctypes.CDLL(ctypes.util.find_library("m"), ctypes.RTLD_GLOBAL)
_REGISTERS = ("tid", "ctaid", "nctaid")
_registers = (ctypes.c_int32 * len(_REGISTERS))()
_READ_REGISTER = r"""define internal i32 @"\1"() {{
    %value = load volatile i32, ptr inttoptr (i64 {address} to ptr)
    ret i32 %value
}}"""
_ATOMIC_ADD = r"""define linkonce_odr \1 @"\2"(ptr %place, \1 %value) {
    %old = atomicrmw fadd ptr %place, \1 %value monotonic
    ret \1 %old
}"""


def _for_host(source):
    source = re.sub(r"^(target |!nvvm).*", "", source, flags=re.MULTILINE)
    source = source.replace('@"llvm.nvvm.', '@"emulated.').replace('@"__nv_', '@"')
    source = re.sub(r'@"(isnan|isinf)d"', r'@"\1"', source)
    source = re.sub(r'declare (\w+) @"(emulated.atomic.load.add[^"]+)".*', _ATOMIC_ADD, source)
    for position, name in enumerate(_REGISTERS):
        definition = _READ_REGISTER.format(address=ctypes.addressof(_registers) + 4 * position)
        source = re.sub(rf'declare i32 @"(emulated.read.ptx.sreg.{name}.[xyz])".*', definition, source)
    return llvm.parse_assembly(source)


class EmulatedGpu(gpu.Gpu):
    def __init__(self):
        llvm.initialize_native_target()
        llvm.initialize_native_asmprinter()
        self._architecture = 90
        self._record = np.zeros(faults.RECORD_WORDS, np.int64)
        self.assemblies = []

    def record_address(self):
        return self._record.ctypes.data

    def take_record(self):
        record = self._record.tolist()
        self._record[:] = 0
        return record

    def _load(self, built):
        for architecture in (OLDEST_ARCHITECTURE, self._architecture):
            assembly = built.ptx(architecture)
            assert ptx.machine_code(assembly, architecture).startswith(b"\x7fELF")
        self.assemblies.append(assembly)
        entry = re.search(rf"\.entry {re.escape(built.symbol)}\((.*?)\)", assembly, re.DOTALL)[1]
        parameters = re.findall(r"\.param (\S+)", entry)

        module, *others = map(_for_host, built.library.llvm_strs)
        for other in others:
            module.link_in(other)
        missing = [each.name for each in module.functions if each.is_declaration and "llvm." not in each.name]
        assert all(hasattr(_LIBM, name) for name in missing), missing
        engine = llvm.create_mcjit_compiler(
            module, llvm.Target.from_default_triple().create_target_machine(opt=0)
        )
        engine.finalize_object()

        def start(grid, block, words):
            assert [".u64"] * len(words) == parameters
            assert all(type(word) is np.int64 for word in words)
            thread = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(words))(
                engine.get_function_address(built.symbol)
            )
            blocks, words = min(grid[0], _MOST_BLOCKS), list(map(ctypes.c_int64, words))
            for index in reversed(range(blocks * block[0])):
                _registers[:] = index % block[0], index // block[0], blocks
                thread(*words)

        return start


@functools.cache
def emulated_gpu():
    return EmulatedGpu()


def install(monkeypatch):
    device = types.SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: device)
    monkeypatch.setattr(gpu, "numbered", lambda number: emulated_gpu())
