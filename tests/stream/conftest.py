import pytest

from whitecap.stream import _tuning


@pytest.fixture(params=["joined", "in place"])
def either_way(request, monkeypatch):
    """Runs a test again with short chunks treated as long ones are."""
    if request.param == "in place":
        monkeypatch.setattr(_tuning, "LEAST_IN_PLACE_BYTES", 0)
        monkeypatch.setattr(_tuning, "LEAST_IN_PLACE_GPU_BYTES", 0)
        monkeypatch.setattr(_tuning, "LEAST_IN_PLACE_REACHES", 2)
        monkeypatch.setattr(_tuning, "COPIES_PER_HISTORY_READ", 0)
