"""resample, hilbert2, envelope and the chirp z-transform."""

import itertools
import pickle

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import noise
from whitecap import signal

from .comparing import assert_near, check, misaligned, without_dask

CALLS = {
    "resample": lambda s, x: s.resample(x, 44, axis=1),
    "hilbert2": lambda s, x: s.hilbert2(x, axes=(1, 0)),
    "envelope": lambda s, x: s.envelope(x, axis=1),
    "czt": lambda s, x: s.czt(x, 19, axis=1),
    "zoom_fft": lambda s, x: s.zoom_fft(x, [0.1, 0.4], axis=1),
}


@without_dask
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_dtypes_and_layouts(kind, call):
    x = noise((4, 30, 3))
    for each in (
        x.astype("f4"),
        noise(x.shape, "i2"),
        x.astype(">f8"),
        x[::-1, ::-2],
        x.T.copy().T,
        misaligned(x),
    ):
        check(kind, call, each)


@without_dask
@pytest.mark.parametrize("name", ["resample", "hilbert2"])
def test_real_data_that_starts_at_an_odd_item(kind, name):
    check(kind, lambda s, x: CALLS[name](s, x[1]), noise((2, 9, 7)))


@without_dask
@pytest.mark.parametrize("name", ["resample", "envelope", "czt"])
def test_no_lines(kind, name):
    check(kind, CALLS[name], noise((0, 30)))


@without_dask
@pytest.mark.parametrize("dtype", ["f8", "c8"])
def test_resample_every_parity(kind, dtype):
    for length, num in itertools.product([1, 2, 7, 8], [1, 2, 5, 6, 8, 11, 12]):
        check(kind, lambda s, x, num=num: s.resample(x, num), noise((length, 2), dtype))


@without_dask
def test_resample_shares_and_joins_the_nyquist_bin(kind):
    assert_near(kind.call(signal.resample, np.array([1.0, -1]), 4), [1.0, 0, -1, 0])
    assert_near(kind.call(signal.resample, np.array([1.0, 0, -1, 0]), 2), [1.0, -1])


@without_dask
@pytest.mark.parametrize("dtype", ["f4", "c8"])
@pytest.mark.parametrize("length", [20, 21])
def test_resample_windows_times_and_spectra(kind, dtype, length):
    x, window = noise(length, dtype), noise(length, seed=1)
    rough = 32 if dtype == "f4" else 2**34  # a double result of a single-precision transform
    for given in ("hann", ("kaiser", 3.0), 4.0, window, lambda f: 1 - f):
        check(kind, lambda s, x, given=given: s.resample(x, 30, window=given), x, roundings=rough)
    check(kind, lambda s, x, window: s.resample(x, 12, window=window), x, window, roundings=rough)
    check(kind, lambda s, x, t: s.resample(x, 12, t), x, np.arange(length) / 4 + 1)
    check(kind, lambda s, x: s.resample(x, 32, domain="freq"), x)


@kinds.on(*kinds.LEAVES)
def test_lines_across_many_blocks(kind):
    check(kind, lambda s, x: s.resample(x, 4096, axis=1), noise((100, 6000), "f4"))
    check(kind, lambda s, x: s.resample(x, 2**15), noise(2**16, "f4"))


@without_dask
@pytest.mark.parametrize("sizes", [None, 1, 5, (4, 12), (9, 2)])
def test_hilbert2_sizes(kind, sizes):
    check(kind, lambda s, x: s.hilbert2(x, sizes), noise((2, 6, 7)))
    check(kind, lambda s, x: s.hilbert2(x, sizes), noise(8))


@without_dask
@pytest.mark.parametrize("dtype", ["f8", "c16"])
@pytest.mark.parametrize("length", [12, 13])
def test_envelope_bands(kind, dtype, length):
    bands = [(1, None), (2, 5), (0, 3), (-3, 4), (None, 2), (-5, -2), (None, None)]
    for band, n_out, residual in itertools.product(bands, [None, 4, 17], ["lowpass", "all"]):
        options = {"n_out": n_out, "residual": residual}
        check(kind, lambda s, x, b=band, o=options: s.envelope(x, b, **o), noise((2, length), dtype))
    check(kind, lambda s, x: s.envelope(x, squared=True, residual=None, axis=0), noise((length, 2), dtype))


def test_envelope_of_a_band_that_ends_at_zero():
    tone = 3 * np.exp(-2j * np.pi * 2 * np.arange(16) / 16)
    assert_near(signal.envelope(tone + 1, (-4, 0), residual="all"), np.array([[3 + 0j] * 16, [1] * 16]))


@without_dask
@pytest.mark.parametrize(("n", "m"), [(1, 1), (1, 5), (40, 1), (33, 70), (64, None)])
def test_chirp_z_spirals(kind, n, m):
    x = noise((2, n), "c8")
    check(kind, lambda s, x: s.czt(x, m), x)
    check(kind, lambda s, x: s.czt(x, m, 1.0002 * np.exp(-0.02j), 0.99j), x, roundings=500)
    check(kind, lambda s, x: s.zoom_fft(x, 30.0, m, fs=100), x, roundings=500)
    check(kind, lambda s, x: s.ZoomFFT(n, [-1, 2], 9, fs=10, endpoint=True)(x), x, roundings=2000)


@without_dask
def test_a_transform_serves_two_kinds_and_survives_pickling(kind):
    transform, x = signal.CZT(20), noise(20)
    for result in (
        kind.call(transform, x),
        transform(x),
        kind.call(pickle.loads(pickle.dumps(transform)), x),
    ):
        assert_near(result, np.fft.fft(x))
    assert_near(transform.points(), scipy.signal.czt_points(20))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda x: signal.resample(x, 0), ValueError, "num"),
        (lambda x: signal.resample(x, 2.5), TypeError, "num"),
        (lambda x: signal.resample(x[:0], 2), ValueError, "no samples"),
        (lambda x: signal.resample(x, 4, window=np.ones(3)), ValueError, "window"),
        (lambda x: signal.resample(x, 4, domain="space"), ValueError, "domain"),
        (lambda x: signal.hilbert2(x + 0j), ValueError, "real"),
        (lambda x: signal.hilbert2(x, axes=(1, -1)), ValueError, "twice"),
        (lambda x: signal.envelope(x, (3, 2)), ValueError, "bp_in"),
        (lambda x: signal.czt(x, w=0), ValueError, "zero"),
        (lambda x: signal.CZT(9)(x), ValueError, "takes 9"),
        (lambda x: signal.zoom_fft(x, [1, 2, 3]), ValueError, "fn"),
    ],
)
def test_bad_arguments(call, error, cause):
    with pytest.raises(error, match=cause):
        call(noise(8))
