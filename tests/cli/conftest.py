from typing import NamedTuple

import pytest

from whitecap._interop import probe
from whitecap.cli._app import run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def assert_fails_with(self, cause):
        assert self.status != 0
        (line,) = self.err.splitlines()
        assert line.startswith("whitecap: error: ")
        assert cause in line


@pytest.fixture(autouse=True)
def _plain_environment(monkeypatch):
    for name in ("WHITECAP_DEVICE", "FORCE_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def whitecap(capsys):
    """Runs a command line in this process."""

    def invoke(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return invoke


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and (problem := probe.gpu_problem()):
        pytest.skip(problem)
    return request.param


@pytest.fixture
def no_gpu(monkeypatch):
    """The reason that the probe gives."""
    problem = "CuPy is not installed; install it"
    monkeypatch.setattr(probe, "gpu_problem", lambda: problem)
    return problem
