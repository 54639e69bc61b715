"""Python in a process of its own, able to import whitecap and these tests from any folder."""

import os
import subprocess
import sys
from pathlib import Path

import whitecap

ROOT = Path(__file__).parents[1]


def environment(**variables):
    path = os.pathsep.join([str(Path(whitecap.__file__).parents[1]), str(ROOT)])
    inherited = [
        str(Path(each).resolve()) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if each
    ]
    merged = os.environ | {"PYTHONPATH": os.pathsep.join([path, *inherited]), "WHITECAP_DEVICE": None}
    return {name: value for name, value in (merged | variables).items() if value is not None}


def python(*arguments, folder=ROOT, stdin="", **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command,
        cwd=folder,
        env=environment(**variables),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=900,
    )


def printed(code, **variables):
    """The words that a program prints. It must succeed."""
    done = python("-c", code, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()
