"""Warnings that point at the caller's line, however many of our own frames lie between."""

import sys
import warnings
from types import FrameType

_NOT_THE_CALLER = (__name__.partition(".")[0], "contextlib")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__name__", "").partition(".")[0] in _NOT_THE_CALLER:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
