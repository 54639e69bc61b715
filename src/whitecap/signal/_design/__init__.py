"""Filter design, windows and linear systems: small host work, which SciPy does."""

from typing import Any

NAMES: tuple[str, ...] = ()


def scipy_design() -> Any:
    """`scipy.signal`, for work on coefficients. It takes a second to import, so ask only when it is needed."""
    import scipy.signal

    return scipy.signal


def load(name: str) -> Any:
    raise AttributeError(name)
