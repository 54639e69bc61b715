"""Packages that a plain install leaves out."""

import importlib
from typing import Any


def imported(module: str, purpose: str, extra: str) -> Any:
    """The module, or an error with the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        advice = f'run `pip install ".[{extra}]"` in the whitecap checkout'
        raise ModuleNotFoundError(f"{purpose} needs {module}; {advice}", name=error.name) from error
