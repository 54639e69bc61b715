"""`accelerate`: puts stand-ins into SciPy's modules, and takes them out again."""

import contextlib
import importlib
import os
import sys
import threading
from collections.abc import Iterator
from types import ModuleType

from .after_import import AfterImport
from .stand_ins import PACKAGES, StandIn, is_on, stand_in_for


class _Switch:
    """On while any thread is inside a block."""

    def __init__(self) -> None:
        self._finder = AfterImport(PACKAGES, self._patch)
        self._blocks = 0
        self._patched: set[ModuleType] = set()
        self.renew_lock()

    def renew_lock(self) -> None:
        self._lock = threading.RLock()

    def enter(self) -> None:
        with self._lock:
            self._blocks += 1
            if self._blocks == 1:
                # A new list, since another thread may be walking the old one.
                sys.meta_path = [self._finder, *sys.meta_path]
                is_on.set()

    def patch_imported(self) -> None:
        for name in PACKAGES:
            if sys.modules.get(name):
                self._patch(importlib.import_module(name))  # waits, if another thread is still importing it

    def leave(self) -> None:
        with self._lock:
            self._blocks -= 1
            if self._blocks:
                return
            is_on.clear()
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self._finder]
            while self._patched:
                names = vars(self._patched.pop())
                names.update({k: v._scipys_own for k, v in names.copy().items() if isinstance(v, StandIn)})

    def _patch(self, module: ModuleType) -> None:
        with self._lock:
            if self._blocks and module not in self._patched and hasattr(module, "__all__"):
                self._patched.add(module)
                for name in module.__all__:
                    setattr(module, name, stand_in_for(module.__name__, name, getattr(module, name)))


switch = _Switch()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=switch.renew_lock)


@contextlib.contextmanager
def accelerate() -> Iterator[None]:
    """Within the block, the functions of `scipy.signal` and `scipy.ndimage` are whitecap's.

    That holds in every thread, and in libraries such as scikit-image. Only a name that was bound with
    `from scipy.signal import ...` before the block stays SciPy's. Input that whitecap does not take goes to
    SciPy. Blocks may nest and overlap; when the last one ends, every name is SciPy's again.
    """
    switch.enter()
    try:
        switch.patch_imported()
        yield
    finally:
        switch.leave()
