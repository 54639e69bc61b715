"""What only a process of its own can show: start-up, signals and limits."""

import signal
import subprocess
import sys

import pytest

from tests.io.files import contents, fmt, pcm16, riff
from whitecap import __version__

COPY = ["resample", "in.wav", "out.wav", "--rate", "48k", "--device", "cpu"]


def run_after(preamble, arguments, folder=None):
    program = f"{preamble}\nfrom whitecap.cli import _main\n_main()"
    return subprocess.run(
        [sys.executable, "-c", program, *arguments], cwd=folder, capture_output=True, text=True
    )


@pytest.fixture
def before(tmp_path):
    (tmp_path / "in.wav").write_bytes(riff(fmt(), pcm16(range(30000))))
    (tmp_path / "out.wav").write_bytes(b"precious")
    return contents(tmp_path)


def test_the_module_runs_and_knows_its_version():
    process = subprocess.run([sys.executable, "-m", "whitecap", "--version"], capture_output=True, text=True)
    assert (process.returncode, process.stdout) == (0, f"whitecap {__version__}\n")


@pytest.mark.parametrize("arguments", [[], ["resample", "--help"]])
def test_help_needs_no_numerical_library(arguments):
    process = run_after("import sys; sys.modules.update(numpy=None, scipy=None, numba=None)", arguments)
    assert (process.returncode, process.stderr) == (0, "")
    assert "resample" in process.stdout


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_leaves_the_old_output_and_nothing_else(before, tmp_path, name):
    signal_once_the_draft_is_written = (
        f"import os, signal; signal.signal(signal.{name}, signal.SIG_DFL)\n"
        f"os.fsync = lambda _: signal.raise_signal(signal.{name})"
    )
    process = run_after(signal_once_the_draft_is_written, COPY, tmp_path)
    assert (process.returncode, process.stderr) == (-getattr(signal, name), "whitecap: interrupted\n")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("swallowing", ["Doomed()", "with contextlib.suppress(BaseException): interrupt()"])
def test_a_signal_whose_exception_is_swallowed_comes_again(before, tmp_path, swallowing):
    preamble = f"""
import contextlib, os, signal, time
signal.signal(signal.SIGINT, signal.SIG_DFL)
def interrupt(*_): signal.raise_signal(signal.SIGINT)
class Doomed: __del__ = interrupt
def slow_sync(_):
    {swallowing}
    for _ in range(3000): time.sleep(0.01)
os.fsync = slow_sync"""
    process = run_after(preamble, COPY, tmp_path)
    assert (process.returncode, process.stderr) == (-signal.SIGINT, "whitecap: interrupted\n")
    assert contents(tmp_path) == before


def test_a_write_that_fails_midway_leaves_the_old_output_and_nothing_else(before, tmp_path):
    limit = (
        "import resource, sys; sys.dont_write_bytecode = True\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))"
    )
    process = run_after(limit, COPY, tmp_path)
    assert process.returncode == 1
    assert process.stderr == "whitecap: error: out.wav: cannot be written: File too large\n"
    assert contents(tmp_path) == before
