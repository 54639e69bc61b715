"""Comparison of a whole result with unpatched SciPy's."""

import numpy as np
import scipy.signal

from tests.oracle import assert_same
from whitecap import signal


def results_of(kind, name, *signals, **options):
    """The function's arrays on this kind, checking that they are of it and that the signals are unchanged."""
    wrapped = [kind.wrap(x) for x in signals]
    before = [np.array(x) for x in signals]
    results = getattr(signal, name)(*wrapped, **options)
    results = results if isinstance(results, tuple) else (results,)
    for result in results:
        assert type(result) is type(wrapped[0])
        assert getattr(result, "device", None) == getattr(wrapped[0], "device", None)
    for x, original in zip(wrapped, before, strict=True):
        np.testing.assert_array_equal(kind.unwrap(x), original)
    return [kind.unwrap(result) for result in results]


def check(kind, name, *signals, **options):
    """SciPy's dtypes, and its values from double precision, since its float32 fit of a slope is loose."""

    def scipys(inputs):
        results = getattr(scipy.signal, name)(*inputs, **options)
        return results if isinstance(results, tuple) else (results,)

    typed = scipys(np.array(x) for x in signals)
    exact = scipys(x.astype(np.result_type(x, "f8")) for x in signals)
    for actual, like, values in zip(results_of(kind, name, *signals, **options), typed, exact, strict=True):
        assert_same(actual, values.astype(like.dtype))
