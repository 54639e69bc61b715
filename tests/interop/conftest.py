import pytest

from tests.emulator.standin_cupy import StandInGpu


@pytest.fixture
def standin(monkeypatch):
    return StandInGpu().install(monkeypatch)
