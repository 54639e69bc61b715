import numpy as np
import pytest
import scipy.signal

from whitecap import signal


def _widened(array):
    return np.asarray(array) * np.longdouble(1)


def check_accuracy(kind, name, coefficients, x, **options):
    """The contract: at most 4 times SciPy's own error against long double, plus a few roundings."""
    if np.finfo(np.longdouble).eps == np.finfo(np.float64).eps:
        pytest.skip("long double is no wider than double here")
    theirs = getattr(scipy.signal, name)
    exact, expected = (
        theirs(*map(_widened, coefficients), _widened(x), **options),
        theirs(*coefficients, x, **options),
    )
    actual = getattr(signal, name)(*coefficients, kind.wrap(x), **options)
    if "zi" not in options:
        exact, expected, actual = [exact], [expected], [actual]
    for true, scipys, ours in zip(exact, expected, map(kind.unwrap, actual), strict=True):
        assert (ours.shape, ours.dtype) == (scipys.shape, scipys.dtype)
        # A final state is too few numbers for its error to be typical, so the outputs' error also counts.
        their_error = max(np.abs(scipys - true).max(), np.abs(expected[0] - exact[0]).max())
        roundings = 8 * np.finfo(ours.dtype).eps * max(np.abs(true).max(), np.abs(exact[0]).max())
        assert np.abs(ours - true).max() <= 4 * their_error + roundings
