"""`whitecap run`."""

from typing import Annotated

import typer

from ._run_start import start


def run_script(
    command: Annotated[
        list[str], typer.Argument(metavar="SCRIPT ARGS", help="The script, and then its own arguments.")
    ],
    gpu: Annotated[bool, typer.Option("--gpu", help="Give the script whitecap.numpy for numpy.")] = False,
    report: Annotated[
        bool, typer.Option("--report", help="List the accelerated calls, with their places and times.")
    ] = False,
    is_module: Annotated[bool, typer.Option("-m", help="SCRIPT is a module's name, as for python.")] = False,
) -> None:
    """Run a Python script with whitecap in place of scipy.signal and scipy.ndimage."""
    start(command, is_module=is_module, gpu=gpu, report=report)
