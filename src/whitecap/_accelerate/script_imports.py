"""`whitecap run --gpu`: the script's own imports of `numpy` give `whitecap.numpy`, and no library's do."""

import builtins
import functools
import importlib
import sys
from types import ModuleType
from typing import Any

from .after_import import AfterImport
from .report import say
from .tracebacks import hide_own_frames

_DROP_IN = "whitecap.numpy"
_import, _import_module = builtins.__import__, importlib.import_module


def give_script_whitecap_numpy() -> None:
    builtins.__import__ = _import_statement
    importlib.import_module = _import_by_name
    sys.meta_path.insert(0, AfterImport(["scipy.io.wavfile"], _let_wavfile_write_gpu_arrays))


def _import_statement(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    try:
        module = _import(name, globals, locals, fromlist, level)  # first, for NumPy's own errors
        # C code that imports on the script's behalf, as pickle does, passes an empty list.
        if level or fromlist == [] or not _is_scripts_numpy(name):
            return module
        drop_in = _drop_in(name)
        return drop_in if fromlist else sys.modules[_DROP_IN]
    except BaseException as error:
        hide_own_frames(error)
        raise


def _import_by_name(name: str, package: str | None = None) -> ModuleType:
    try:
        module = _import_module(name, package)
        return _drop_in(name) if _is_scripts_numpy(name) else module
    except BaseException as error:
        hide_own_frames(error)
        raise


def _is_scripts_numpy(name: str) -> bool:
    if name.partition(".")[0] != "numpy":
        return False
    importer = sys._getframe(1).f_back
    return importer is not None and importer.f_globals.get("__name__") == "__main__"


def _drop_in(name: str) -> ModuleType:
    _announce_device()
    is_private = "._" in name
    return sys.modules[name] if is_private else _import_module(f"whitecap.{name}")


@functools.cache
def _announce_device() -> None:
    """Not before the script imports NumPy, since it may first set CUDA_VISIBLE_DEVICES or the like."""
    try:
        reason = _import_module(f"{_DROP_IN}._device").reason_for_cpu()
    except (RuntimeError, ValueError) as error:
        raise SystemExit(f"whitecap: error: {error}") from None
    if reason:
        say(f"whitecap: warning: running on the CPU: {reason}")


def _let_wavfile_write_gpu_arrays(wavfile: Any) -> None:
    """It reads its array's memory without asking for a NumPy array first."""
    write = wavfile.write

    @functools.wraps(write)
    def write_from_host(filename: Any, rate: Any, data: Any) -> None:
        is_on_gpu = hasattr(data, "__cuda_array_interface__")
        write(filename, rate, _import_module(_DROP_IN).asnumpy(data) if is_on_gpu else data)

    wavfile.write = write_from_host
