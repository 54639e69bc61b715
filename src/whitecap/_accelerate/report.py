"""`whitecap run --report`."""

import atexit
import contextlib
import os
import sys

from .._core import call_log


def report_at_exit() -> None:
    """Registered before the script starts, the report comes after its threads and its own exit handlers."""
    call_log.active = call_log.CallLog()
    atexit.register(_print, call_log.active, os.getpid())
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: setattr(call_log, "active", None))


def _print(log: call_log.CallLog, process: int) -> None:
    if os.getpid() == process:
        say(*log.table())


def say(*lines: str) -> None:
    """On the process's own standard error, unless the script or its reader has closed that."""
    if sys.__stderr__:
        with contextlib.suppress(OSError, ValueError):
            print(*lines, sep="\n", file=sys.__stderr__, flush=True)
