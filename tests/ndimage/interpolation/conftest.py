import pytest

from whitecap._backends.cpu import spline_tuning as cpu_tuning
from whitecap._backends.cuda import sample as cuda_sample
from whitecap._backends.cuda import spline_tuning as cuda_tuning


@pytest.fixture
def unrolled(monkeypatch):
    """Small arrays take the kernels of large ones."""
    for tuning in (cpu_tuning, cuda_tuning):
        monkeypatch.setattr(tuning, "LEAST_UNCONVERTED", 0)
        monkeypatch.setattr(tuning, "LEAST_UNROLLED_TAPS", 0)
    cuda_sample.plan_for.cache_clear()
    yield
    cuda_sample.plan_for.cache_clear()
