"""`whittaker_henderson`, against a dense solution and, from SciPy 1.18 on, against SciPy."""

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import noise
from whitecap import signal


def wavy(length):
    return np.sin(np.arange(length) / 9) + 0.2 * noise(length)


def gappy(length):
    return np.where(np.arange(length) % 7 < 5, 0.1 + np.abs(noise(length, seed=1)), 0)


@kinds.on("numpy", "cupy", "torch")
@pytest.mark.parametrize(("length", "order"), [(2, 1), (3, 2), (5, 4), (60, 1), (61, 2), (90, 3), (40, 6)])
@pytest.mark.parametrize("lamb", [1e-3, 4, 1e5])
def test_it_solves_the_least_squares_problem(kind, length, order, lamb):
    y, weights = wavy(length), gappy(length)
    system = np.vstack([np.diag(weights**0.5), lamb**0.5 * np.diff(np.eye(length), order, axis=0)])
    expected = np.linalg.lstsq(system, np.pad(weights**0.5 * y, (0, length - order)))[0]
    y[weights == 0] = np.nan
    options = {"lamb": lamb, "order": order, "weights": kind.wrap(weights)}
    found = kind.call(lambda y: signal.whittaker_henderson(y, **options).x, y)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-10)


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize("lamb", [1e25, np.inf])
def test_a_huge_penalty_gives_the_weighted_polynomial(order, lamb):
    y, weights, t = wavy(100), gappy(100), np.arange(100)
    expected = np.polynomial.Polynomial.fit(t, y, order - 1, w=weights**0.5)(t)
    found = signal.whittaker_henderson(y, lamb=lamb, order=order, weights=weights).x
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


def test_the_chosen_penalty_is_the_likeliest():
    y, steps = wavy(80), np.diff(np.eye(80), 2, axis=0)

    def deviance(lamb):  # of the differences, which are normal with this covariance but for its scale
        covariance = steps @ steps.T + np.eye(78) / lamb
        return (
            78 * np.log(steps @ y @ np.linalg.solve(covariance, steps @ y)) + np.linalg.slogdet(covariance)[1]
        )

    lamb = signal.whittaker_henderson(y).lamb
    assert deviance(lamb) < min(deviance(0.999 * lamb), deviance(1.001 * lamb))


@pytest.mark.parametrize("y", [np.zeros(30), np.arange(30), np.arange(30.0) / 3])
def test_a_line_stays_as_it_is(y):
    np.testing.assert_allclose(signal.whittaker_henderson(y).x, y, rtol=0, atol=1e-11)


@pytest.mark.skipif(not hasattr(scipy.signal, "whittaker_henderson"), reason="it came with SciPy 1.18")
@pytest.mark.parametrize("lamb", ["reml", 0, 30])
@pytest.mark.parametrize("weights", [None, gappy(500)])
@pytest.mark.parametrize("order", [1, 2, 3])
def test_against_scipy(lamb, weights, order):
    options = {"lamb": lamb, "order": order, "weights": weights}
    found, expected = (each.whittaker_henderson(wavy(500), **options) for each in (signal, scipy.signal))
    assert found.lamb == pytest.approx(expected.lamb, 1e-4)  # a flat minimum is found no better
    options["lamb"] = expected.lamb
    found = signal.whittaker_henderson(wavy(500), **options)
    np.testing.assert_allclose(found.x, expected.x, rtol=0, atol=1e-10, strict=True)


@pytest.mark.parametrize(
    ("y", "options", "cause"),
    [
        (np.ones((3, 3)), {}, "one line"),
        ([1, 2], {}, "over 2 samples"),
        ([1, 2, 3], {"order": 0}, "at least 1"),
        ([1, 2, 3], {"lamb": -1}, "lamb must"),
        ([1, 2, 3], {"lamb": "gcv"}, "lamb must"),
        ([1, 2, np.inf], {}, "weight of zero"),
        ([1, 2, 3], {"weights": [1, 1]}, "shape"),
        ([1, 2, 3], {"weights": [1, -1, 1]}, "negative"),
        ([1, 2, 3], {"weights": [0, 0, 1]}, "at least 2 weights"),
    ],
)
def test_bad_input(y, options, cause):
    with pytest.raises(ValueError, match=cause):
        signal.whittaker_henderson(y, **options)
