"""Every primitive there is."""

import importlib
import pkgutil
from typing import Any

from .. import _ops
from .._core.primitive import Primitive


def primitives_with_kernels() -> dict[str, Primitive[Any]]:
    found = pkgutil.walk_packages(_ops.__path__, f"{_ops.__name__}.")
    values = [value for each in found for value in vars(importlib.import_module(each.name)).values()]
    return {each.name: each for each in values if isinstance(each, Primitive) and each.has_kernel}
