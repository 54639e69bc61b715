"""Whole paths, from host memory, files or radios. Each module's `lines(device)` yields rows of one table."""

import importlib
import pkgutil
from collections.abc import Iterator
from typing import Any


def path_table(device: Any, chosen: list[str]) -> Iterator[str]:
    yield "| Path | whitecap | Peer | Target |\n|---|--:|--:|--:|"
    for module in pkgutil.iter_modules(__path__):
        if not chosen or any(part in module.name for part in chosen):
            yield from importlib.import_module(f"{__name__}.{module.name}").lines(device)
