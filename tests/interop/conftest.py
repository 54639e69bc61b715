import gc

import pytest

from tests.emulator.standin_cupy import StandInGpu


@pytest.fixture
def standin(monkeypatch):
    yield StandInGpu().install(monkeypatch)
    gc.collect(1)  # loans end while the stand-in is still there
