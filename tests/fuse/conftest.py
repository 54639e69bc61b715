import pytest

from .devices import USUAL, Device


@pytest.fixture(params=USUAL)
def device(request, monkeypatch):
    return Device(request.param, monkeypatch)
