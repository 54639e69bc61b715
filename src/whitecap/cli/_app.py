"""The list of commands, and the one place where failures become messages and exit statuses."""

import io
import sys
import warnings
from typing import Annotated

import typer

from .. import __version__
from ..io._problems import RecordingError, RecordingWarning
from ._convert import convert
from ._demo import demo
from ._fm import fm
from ._info import info
from ._messages import CommandError, report, show_warning
from ._resample import resample
from ._run import run_script
from ._spectrogram import spectrogram

_app = typer.Typer(add_completion=False, context_settings={"help_option_names": ["-h", "--help"]})
for _command in (convert, demo, fm, info, resample, spectrogram):
    _app.command()(_command)
_app.command("run", context_settings={"allow_interspersed_args": False})(run_script)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"whitecap {__version__}")
        raise typer.Exit


@_app.callback()
def _whitecap(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Signal processing on the GPU and the CPU."""


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a letter of a name or of metadata
        sys.stdout.reconfigure(errors="backslashreplace")
    command = typer.main.get_command(_app)
    with warnings.catch_warnings():
        warnings.simplefilter("always", RecordingWarning)
        warnings.showwarning = show_warning
        try:
            return command.main(arguments or ["--help"], prog_name="whitecap", standalone_mode=False) or 0
        except Exception as error:
            if sys.flags.dev_mode:
                raise
            report("error", _cause(error))
            return getattr(error, "exit_code", 1)


def _cause(error: Exception) -> str:
    if isinstance(error, CommandError | RecordingError):
        return str(error)
    if hasattr(error, "format_message"):  # a usage error, whose class differs between Typer's versions
        return error.format_message()
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, MemoryError):
        return f"out of memory. {error}"
    return f"{type(error).__name__}: {error}"
