import pytest

from whitecap._backends.cpu import fft_tuning as cpu_tuning
from whitecap._backends.cuda import analytic_signal, fft_tuning, overlap_save, segment_spectra


@pytest.fixture
def retune(monkeypatch):
    """Sets constants of the GPU's tuning for one test."""

    def forget_plans():
        for launcher in (analytic_signal, overlap_save, segment_spectra):
            launcher._plan.cache_clear()

    def change(**constants):
        for name, value in constants.items():
            monkeypatch.setattr(fft_tuning, name, value)
        forget_plans()

    yield change
    forget_plans()


@pytest.fixture
def any_size_fused(retune):
    retune(LEAST_FOR_ANY_SIZE=0)


@pytest.fixture
def small_batches(retune, monkeypatch):
    """Nothing is fused, and small inputs take several batches and chunks."""
    retune(LEAST_SIZE=2**30, MOST_BLOCK=1, BATCH_POINTS=3000, LEAST_CHUNK=64)
    monkeypatch.setattr(cpu_tuning, "BATCH_BYTES", 1024)
    monkeypatch.setattr(cpu_tuning, "MEAN_BATCH_BYTES", 1024)
    monkeypatch.setattr(cpu_tuning, "MULTIPLIES_PER_POINT", 10**6)
