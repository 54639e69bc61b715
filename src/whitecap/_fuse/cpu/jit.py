"""From LLVM's text to a function that Python can call, and that runs without the GIL."""

import ctypes
import functools
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numba
from numba.core.codegen import get_host_cpu_features

from ..._core import disk_cache
from ..._interop.compiler_lock import COMPILER_LOCK
from .assembly import NAME

_SIGNATURE = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p, *[ctypes.c_int64] * 4)


def compiled(text: str) -> Any:
    """The machine code is freed with the result."""
    with COMPILER_LOCK:
        key = text, _processor(), llvmlite.__version__
        machine = _machine()
        machine_code = disk_cache.load(key)
        if machine_code is None:
            machine_code = _machine_code(text, machine)
            disk_cache.save(key, machine_code)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        engine.add_object_file(llvm.ObjectFileRef.from_data(machine_code))
        engine.finalize_object()
        function: Any = _SIGNATURE(engine.get_function_address(NAME))
    function.engine = engine
    return function


@functools.cache
def _processor() -> tuple[str, str, str]:
    """The one that Numba compiles for."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = numba.config.CPU_NAME, numba.config.CPU_FEATURES
    return (
        llvm.get_process_triple(),
        llvm.get_host_cpu_name() if name is None else name,
        get_host_cpu_features() if features is None else features,
    )


def _machine() -> Any:
    triple, name, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(name, features, opt=2, jit=True)


def _machine_code(text: str, machine: Any) -> bytes:
    """The text is vector code already, so a few passes do as well as a whole pipeline, in far less time."""
    # A context of its own takes the module's constants with it.
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_loop_rotate_pass()
        passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(2)))
        passes.close()
        return machine.emit_object(module)
