import pytest

from whitecap._backends.cuda import ambiguity, cfar, circular_correlation, column_spectra, kalman


@pytest.fixture
def retune(monkeypatch):
    """Sets constants of a tuning module for one test."""

    def forget_plans():
        for launcher in (ambiguity, cfar, circular_correlation, column_spectra, kalman):
            launcher._plan.cache_clear()

    def change(module, **constants):
        for name, value in constants.items():
            monkeypatch.setattr(module, name, value)
        forget_plans()

    yield change
    forget_plans()
