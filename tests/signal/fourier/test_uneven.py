"""lombscargle and vectorstrength."""

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import noise
from whitecap import signal
from whitecap._backends.cpu.elementary import sine_and_cosine

from .comparing import assert_near, check, misaligned


def times(count):
    return np.random.default_rng(3).uniform(0, 100, count)


@pytest.mark.parametrize("floating_mean", [False, True])
@pytest.mark.parametrize("normalize", [False, True, "amplitude"])
def test_lombscargle_options(kind, normalize, floating_mean):
    def call(s, x, y, freqs, weights=None):
        return s.lombscargle(x, y, freqs, normalize=normalize, weights=weights, floating_mean=floating_mean)

    arrays = times(300), noise(300, "f4") + 1, np.linspace(0.2, 9, 40)
    check(kind, call, *arrays, roundings=500)
    check(kind, call, *arrays, abs(noise(300, seed=1)), roundings=500)


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize(
    ("samples", "frequencies"), [(7, 33), (1025, 2), (70_001, 3), (20, 9001), (600, 700)]
)
def test_any_balance_of_times_and_frequencies(kind, samples, frequencies):
    x, freqs = misaligned(times(samples)), np.linspace(1, 3, 2 * frequencies)[::-2]
    check(kind, lambda s, *arrays: s.lombscargle(*arrays), x, noise(samples), freqs, roundings=5000)


@kinds.on(*kinds.LEAVES)
def test_times_far_from_zero_and_degenerate_frequencies(kind):
    check(
        kind,
        lambda s, x, y: s.lombscargle(x, y, [3.0, 40.0]),
        times(500) + 1.7e9,
        noise(500),
        roundings=2**30,
    )
    check(kind, lambda s, x, y: s.lombscargle(x, y, [0, np.pi, 1]), np.arange(64), noise(64), roundings=500)


def test_host_times_join_values_elsewhere(kind):
    x, y, freqs = times(50), noise(50), [1.0, 2.0]
    found = kind.call(lambda y: signal.lombscargle(x, y, freqs), y)
    assert_near(found, scipy.signal.lombscargle(x, y, freqs), 500)


def test_deprecated_spellings():
    x, y, freqs = times(50), noise(50) + 2, [1.0, 2.0]
    with pytest.warns(DeprecationWarning, match="precenter"):
        found = signal.lombscargle(x, y, freqs, True, True)
    assert_near(found, scipy.signal.lombscargle(x, y - y.mean(), freqs, normalize=True), 500)


def test_vectorstrength(kind):
    events = np.round(times(5000)) + noise(5000) / 20
    check(kind, lambda s, events: s.vectorstrength(events, [1, 0.5, 0.25]), events, roundings=2**20)
    check(kind, lambda s, *arrays: s.vectorstrength(*arrays), events[:9], np.array([1.0, 3]), roundings=5000)
    strength, _ = signal.vectorstrength(kind.wrap(np.array([2, 4, 8])), 2)
    assert (strength.shape, float(strength)) == ((), pytest.approx(1))


def test_the_vector_sine_is_exact_to_a_few_roundings():
    import numba

    both = numba.njit(lambda angle: sine_and_cosine(angle))
    angles = noise(2000) * np.logspace(-3, 14, 2000)
    found = np.array([both(angle) for angle in angles]).T
    np.testing.assert_allclose(found, [np.sin(angles), np.cos(angles)], rtol=0, atol=5e-16)
    assert np.isnan([both(np.inf), both(np.nan)]).all()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: signal.lombscargle(x, x[1:], x), "shapes"),
        (lambda x: signal.lombscargle(x, x, []), "freqs"),
        (lambda x: signal.lombscargle(x, x, x, weights=-x), "weights"),
        (lambda x: signal.lombscargle(x, x, x, normalize="psd"), "normalize"),
        (lambda x: signal.vectorstrength(x, [1, 0]), "positive"),
        (lambda x: signal.vectorstrength(x[None], 1), "one axis"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(ValueError, match=cause):
        call(times(8))
