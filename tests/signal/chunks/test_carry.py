"""Recursive filters along a chunked axis."""

import numpy as np
import pytest
import scipy.signal

from tests.chunking import computed, da, dask
from tests.oracle import noise
from whitecap import signal

from .calls import SOS, A, B

TOO_MUCH_TO_HOLD = {"array.chunk-size": 1000}


def chunks_needed(x, y):
    """The numbers of the chunks of x that y is computed from."""
    needed = y.dask.cull(set(dask.core.flatten(y.__dask_keys__())))
    return {key[1] for key in needed if key[0] == x.name}


@pytest.mark.parametrize("settings", [{}, TOO_MUCH_TO_HOLD], ids=["carried", "restarted"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_narrow_filter_is_as_accurate_as_the_serial_loop(settings, dtype):
    sos, x = scipy.signal.butter(4, 0.01, "high", output="sos").astype(dtype), noise(60_000, dtype) + 100
    exact, steady = x.astype("g"), scipy.signal.sosfilt_zi(sos)
    for _ in range(2):
        exact = scipy.signal.sosfilt(sos.astype("g"), exact, zi=steady * exact[0])[0][::-1]
    with dask.config.set(settings):
        ours = computed(signal.sosfiltfilt(sos, da.from_array(x, 3001), padtype=None))
    allowed = 4 * abs(scipy.signal.sosfiltfilt(sos, x, padtype=None) - exact).max() + 4 * np.spacing(
        abs(ours).max()
    )
    assert abs(ours - exact).max() <= allowed


BOTH_WAYS = {
    "sosfiltfilt": lambda x: signal.sosfiltfilt(SOS, x),
    "a long cascade": lambda x: signal.sosfiltfilt(np.tile(SOS, (5, 1)), x),
    "filtfilt": lambda x: signal.filtfilt(B, A, x, padtype="even"),
    "smoothing spline": lambda x: signal.cspline1d(x, 2.0),
}


@pytest.mark.parametrize("call", BOTH_WAYS.values(), ids=BOTH_WAYS)
def test_part_of_a_long_signal_needs_only_the_chunks_near_it(call):
    values = noise(20_000)
    x = da.from_array(values, 1000)
    with dask.config.set(TOO_MUCH_TO_HOLD):
        y = call(x)
    assert chunks_needed(x, y[:10]) <= {0, 1, 2}
    assert chunks_needed(x, y[10_500:10_510]) <= set(range(7, 14))
    assert y.name != call(x).name
    np.testing.assert_allclose(computed(y), call(values), rtol=0, atol=1e-13)


def test_first_and_last_states_of_a_long_signal():
    values, zi = noise((9000, 2)), noise((2, 2, 2))
    with dask.config.set(TOO_MUCH_TO_HOLD):
        lazy = signal.sosfilt(SOS, da.from_array(values, (100, 1)), 0, zi)
    for ours, theirs in zip(computed(lazy), scipy.signal.sosfilt(SOS, values, 0, zi), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-13)


def test_filter_that_never_forgets_is_carried_all_the_way():
    values = noise(5000)
    with dask.config.set(TOO_MUCH_TO_HOLD):
        y = signal.filtfilt([1e-6], [1, 1e-6 - 1], da.from_array(values, 100))
    np.testing.assert_allclose(computed(y), scipy.signal.filtfilt([1e-6], [1, 1e-6 - 1], values), rtol=1e-11)


def test_nan_spreads_across_chunks_as_in_memory():
    values = noise(5000)
    values[2500] = np.nan
    for call in signal.sosfilt, signal.sosfiltfilt:
        spoiled = np.isnan(computed(call(SOS, da.from_array(values, 700))))
        np.testing.assert_array_equal(spoiled, np.isnan(call(SOS, values)))
