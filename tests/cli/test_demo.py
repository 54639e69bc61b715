import re

import numpy as np
import pytest

from whitecap import signal
from whitecap.cli import _demo


@pytest.fixture(autouse=True)
def _short_chirp(monkeypatch):
    monkeypatch.setattr(_demo, "_SAMPLES", {"CPU": 60_000, "GPU": 60_000})


def test_the_demo_prints_both_times_and_passes_its_check(whitecap, device):
    outcome = whitecap("demo", "--device", device)
    assert (outcome.status, outcome.err) == (0, "")
    assert re.search(f"^Device +{'GPU' if device == 'cuda' else 'CPU'}", outcome.out, re.MULTILINE)
    assert re.findall(r"^(\w+) +[\d,.]+ ms", outcome.out, re.MULTILINE) == ["whitecap", "SciPy"]
    assert "equal to SciPy's" in outcome.out


def test_the_chirp_is_the_documented_one():
    t = np.arange(1000) / 100
    np.testing.assert_allclose(_demo._chirp(1000), np.cos(-(t**2) / 6), rtol=0, atol=1e-14)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda y: y + 1e-11, "differs"), (lambda y: y * np.nan, "differs"), (lambda y: y[1:], "shape")],
)
def test_a_wrong_result_fails_the_demo(whitecap, monkeypatch, spoil, cause):
    right = signal.resample_poly
    monkeypatch.setattr(signal, "resample_poly", lambda *args, **options: spoil(right(*args, **options)))
    whitecap("demo", "--device", "cpu").assert_fails_with(cause)


def test_the_chirp_shrinks_to_the_memory_available(whitecap, monkeypatch):
    monkeypatch.setattr(_demo, "available_memory", lambda: 20_000 * _demo._HOST_BYTES_A_SAMPLE)
    assert re.search("20,000 float64 samples.*memory is short", whitecap("demo", "--device", "cpu").out)


def test_the_chirp_shrinks_when_an_allocation_fails(whitecap, monkeypatch):
    right = signal.resample_poly

    def cramped(x, *args, **options):
        if len(x) > 20_000:
            raise MemoryError
        return right(x, *args, **options)

    monkeypatch.setattr(signal, "resample_poly", cramped)
    assert "15,000 float64 samples" in whitecap("demo", "--device", "cpu").out


def test_asking_for_an_unusable_gpu_says_why(whitecap, no_gpu):
    whitecap("demo", "--device", "cuda").assert_fails_with(no_gpu)
