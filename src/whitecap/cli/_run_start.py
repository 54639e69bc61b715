"""Starts the script of `whitecap run`, without Typer where the command line leaves no doubt."""

import contextlib
import itertools
from typing import NoReturn

from .._accelerate.launch import launch
from .._core.settings import chosen_device
from ._messages import CommandError


def start(command: list[str], *, is_module: bool, gpu: bool, report: bool) -> NoReturn:
    if gpu:
        try:
            chosen_device()
        except ValueError as error:
            raise CommandError(str(error)) from None
    launch(command, is_module=is_module, gpu=gpu, report=report)


def start_if_well_formed(arguments: list[str]) -> None:
    """Returns if there is help or an error to print, which is Typer's job."""
    flags = list(itertools.takewhile(("--gpu", "--report", "-m").__contains__, arguments))
    command = arguments[len(flags) :]
    if command and not command[0].startswith("-"):
        with contextlib.suppress(CommandError, OSError):
            start(command, is_module="-m" in flags, gpu="--gpu" in flags, report="--report" in flags)
