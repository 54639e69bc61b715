import numpy as np
import pytest

from whitecap import signal

X = np.ones(8)


@pytest.mark.parametrize(
    ("rate", "error", "cause"),
    [
        (0, ValueError, "from 1"),
        (-3, ValueError, "from 1"),
        (2**70, ValueError, "from 1"),
        (1.5, ValueError, "whole number"),
        (np.nan, ValueError, "whole number"),
        (np.inf, ValueError, "whole number"),
        ("2", ValueError, "whole number"),
        (None, TypeError, "whole number"),
    ],
)
@pytest.mark.parametrize("name", ["up", "down"])
def test_bad_rates(rate, error, cause, name):
    rates = {"up": 2, "down": 3, name: rate}
    with pytest.raises(error, match=f"{name} must be.*{cause}"):
        signal.upfirdn([1], X, **rates)
    with pytest.raises(error, match=f"{name} must be.*{cause}"):
        signal.resample_poly(X, **rates)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: signal.upfirdn([], X), ValueError, "h is empty"),
        (lambda: signal.upfirdn([[1]], X), ValueError, r"h must be a 1-D.*\(1, 1\)"),
        (lambda: signal.upfirdn(1, X), ValueError, "h must be a 1-D"),
        (lambda: signal.upfirdn([1], X, axis=1), IndexError, "axis 1 is out of bounds"),
        (lambda: signal.upfirdn([1], X, axis=0.0), TypeError, "axis must be an integer"),
        (lambda: signal.upfirdn([1], 3.0), IndexError, "dimension 0"),
        (lambda: signal.upfirdn([1], ["a"]), TypeError, "x must hold numbers"),
        (lambda: signal.upfirdn([1], X.astype(object)), TypeError, "dtype is object"),
        (lambda: signal.upfirdn([1], X.astype(np.longdouble)), TypeError, "long double"),
        (lambda: signal.upfirdn([1], X, mode="mirror"), ValueError, "'mirror'.*reflect"),
        (lambda: signal.upfirdn([1], X, cval=1j), TypeError, "cval is the complex"),
        (lambda: signal.upfirdn([1], X, cval=None), TypeError, "cval must hold numbers"),
        (lambda: signal.upfirdn([1], X, cval=[1, 2]), TypeError, "single number"),
        (lambda: signal.upfirdn([1, 1], [], mode="edge"), ValueError, "no samples"),
        (lambda: signal.upfirdn([1], np.ma.masked_less([1, 2], 2)), TypeError, "masked"),
        (lambda: signal.upfirdn([1], np.broadcast_to(1.0, 2**30), 2**40, 2**40), ValueError, "64-bit"),
        (lambda: signal.resample_poly(X, 2, 3, axis=-2), IndexError, "axis -2 is out of bounds"),
        (lambda: signal.resample_poly(X, 2, 3, window=[]), ValueError, "window is empty"),
        (lambda: signal.resample_poly(X, 2, 3, window=np.eye(2)), ValueError, "window must be a 1-D"),
        (lambda: signal.resample_poly(X, 2, 3, window="nonesuch"), ValueError, "nonesuch"),
        (lambda: signal.resample_poly(X, 2, 3, padtype="zero"), ValueError, "'zero'.*median"),
        (lambda: signal.resample_poly(X, 2, 3, padtype="mean", cval=1), ValueError, "cval belongs"),
        (lambda: signal.resample_poly(X, 10**9, 10**9 + 1), ValueError, "simpler ratio"),
    ],
)
def test_error_names_the_cause(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_signal_and_taps_on_different_gpus(monkeypatch):
    from tests.emulator import EmulatedArray
    from whitecap._interop import library_of

    x, taps = np.ones(8).view(EmulatedArray), np.ones(3).view(EmulatedArray)
    monkeypatch.setattr(library_of(x), "gpu", lambda array: 0 if array is x else 1)
    with pytest.raises(ValueError, match="signal is on GPU 0 but the coefficients are on GPU 1"):
        signal.upfirdn(taps, x)
