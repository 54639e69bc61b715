"""Let Ctrl-C, `kill` and a closed terminal run the clean-up code before they end the process."""

import _thread
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

_PAUSE_SECONDS = 0.01


class Stopped(BaseException):
    def __init__(self, number: int) -> None:
        self.number = number


class _Insistent(Stopped):
    """If a destructor or a library swallows it, the signal comes again."""

    has_arrived = False

    def __del__(self) -> None:
        if not self.has_arrived:
            _thread.start_new_thread(_repeat, (self.number,))  # `threading` takes locks that may be held now


def _repeat(number: int) -> None:
    time.sleep(_PAUSE_SECONDS)
    _thread.interrupt_main(signal.Signals(number))


def _stop(number: int, _frame: FrameType | None) -> None:
    raise _Insistent(number)


def _report_unraisable(unraisable: Any) -> None:
    if not isinstance(unraisable.exc_value, Stopped):
        sys.__unraisablehook__(unraisable)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    sys.unraisablehook = _report_unraisable
    try:
        yield
    except Stopped as stopped:
        _Insistent.has_arrived = True
        # Dying of the signal, unlike any exit status, also stops a shell loop around the command.
        signal.signal(stopped.number, signal.SIG_DFL)
        with suppress(OSError):
            print("whitecap: interrupted", file=sys.stderr, flush=True)
        signal.raise_signal(stopped.number)
        sys.exit(128 + stopped.number)
