"""Lets `import whitecap.numpy.x` work for each of NumPy's public modules `numpy.x`."""

import importlib
import importlib.util
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from . import _members


class Finder:
    """It goes before the usual finders, which would load NumPy's files a second time under these names."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not name.startswith(f"{__package__}.") or name.startswith(f"{__package__}._"):
            return None
        if _numpys(name) not in sys.modules and importlib.util.find_spec(_numpys(name)) is None:
            return None
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's default will do, since it is replaced."""

    def exec_module(self, module: ModuleType) -> None:
        ours = _members.submodule(importlib.import_module(_numpys(module.__name__)))
        ours.__spec__ = ours.__spec__ or module.__spec__
        sys.modules[module.__name__] = ours


def _numpys(name: str) -> str:
    return name.removeprefix("whitecap.")
