"""What the commands say on standard error: errors, warnings and progress."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from ..io._problems import printable


class CommandError(Exception):
    """A command cannot do what was asked. The message names the cause."""


def report(severity: str, message: str) -> None:
    print(f"whitecap: {severity}: {one_line(message)}", file=sys.stderr)


def one_line(text: str) -> str:
    return printable(" ".join(text.strip().splitlines()))


def show_warning(message: Warning | str, *_origin: object, **_destination: object) -> None:
    report("warning", str(message))


@contextmanager
def progress(activity: str, total: int | None) -> Iterator[Callable[[int], None]]:
    """Show a bar if standard error is a terminal. Yields the function that advances it."""
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    console = Console(stderr=True, soft_wrap=True)
    if not console.is_interactive:
        yield lambda _done: None
        return
    columns = [*Progress.get_default_columns(), *([TimeElapsedColumn()] if total is None else [])]
    with Progress(*columns, console=console, transient=True) as bar:
        yield partial(bar.advance, bar.add_task(activity, total=total))
