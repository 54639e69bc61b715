"""Starts a script for `whitecap run`.

Python itself runs it, in place of this process, so that nothing of how Python runs a script is imitated.
The new interpreter finds `startup/sitecustomize.py` first on its path, and that calls `prepare`.
"""

import os
import sys
from typing import NoReturn

_OPTIONS = "_WHITECAP_RUN"
_USERS_PATH = "_WHITECAP_RUN_PYTHONPATH"


def launch(command: list[str], *, is_module: bool, gpu: bool, report: bool) -> NoReturn:
    """`command` is the script or the module, and its arguments."""
    environment = os.environ | {
        _OPTIONS: " ".join(["gpu"] * gpu + ["report"] * report),
        "PYTHONPATH": os.path.join(os.path.dirname(__file__), "startup"),
    }
    if (path := os.environ.get("PYTHONPATH")) is not None:
        environment[_USERS_PATH] = path
        environment["PYTHONPATH"] += path and os.pathsep + path
    kind = ["-m"] if is_module else ["--"] * command[0].startswith("-")
    arguments = [sys.executable, *_interpreter_options(), *kind, *command]
    if sys.platform == "win32":  # there, exec would hand the terminal back while the script runs
        import signal
        import subprocess

        with subprocess.Popen(arguments, env=environment) as script:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            sys.exit(script.wait())
    os.execve(sys.executable, arguments, environment)


def _interpreter_options() -> list[str]:
    """Those of `python -u -m whitecap run` and the like. -E, -I and -S would hide the start-up file."""
    repeated = {
        "-O": sys.flags.optimize,
        "-B": sys.flags.dont_write_bytecode,
        "-u": getattr(sys.stdout, "write_through", False),
    }
    return [
        *(option for option, count in repeated.items() for _ in range(count)),
        *(f"-W{option}" for option in sys.warnoptions),
        *(f"-X{name}" if value is True else f"-X{name}={value}" for name, value in sys._xoptions.items()),
    ]


def prepare() -> None:
    """In the new interpreter: gives the script the user's own environment, and turns whitecap on."""
    from .switch import switch

    options = os.environ.pop(_OPTIONS).split()
    if _USERS_PATH in os.environ:
        os.environ["PYTHONPATH"] = os.environ.pop(_USERS_PATH)
    else:
        del os.environ["PYTHONPATH"]
    switch.enter()
    switch.patch_imported()
    if "report" in options:
        from .report import report_at_exit

        report_at_exit()
    if "gpu" in options:
        from .script_imports import give_script_whitecap_numpy

        give_script_whitecap_numpy()
