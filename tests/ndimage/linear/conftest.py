import pytest

from whitecap._backends.cuda import separable, separable_tuning


@pytest.fixture
def tiled(monkeypatch):
    """Sends small images to the GPU's tiles, as if they were large."""
    monkeypatch.setattr(separable_tuning, "LEAST_TILED_PRODUCTS", 0)
    separable._plan.cache_clear()
    yield
    separable._plan.cache_clear()
