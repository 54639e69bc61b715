"""Let Ctrl-C, `kill` and a closed terminal run the clean-up code before they end the process."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import FrameType


class Stopped(BaseException):
    def __init__(self, number: int) -> None:
        self.number = number


def _stop(number: int, _frame: FrameType | None) -> None:
    raise Stopped(number)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    try:
        yield
    except Stopped as stopped:
        # Dying of the signal, unlike any exit status, also stops a shell loop around the command.
        signal.signal(stopped.number, signal.SIG_DFL)
        with suppress(OSError):
            print("whitecap: interrupted", file=sys.stderr, flush=True)
        signal.raise_signal(stopped.number)
        sys.exit(128 + stopped.number)
