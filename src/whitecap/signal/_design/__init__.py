"""Filter design, windows and linear systems: small host work, which SciPy does."""

from typing import Any

NAMES: tuple[str, ...] = ()


def load(name: str) -> Any:
    raise AttributeError(name)
