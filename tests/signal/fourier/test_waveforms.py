import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import noise
from whitecap import signal

from .comparing import assert_near, check, misaligned, without_dask

TIMES = np.linspace(-0.3, 1.9, 2051)
CALLS = {
    "sawtooth": lambda s, t: s.sawtooth(t * 20, 0.3),
    "falling": lambda s, t: s.sawtooth(t * 20, 0),
    "square": lambda s, t: s.square(t * 20),
    "linear": lambda s, t: s.chirp(t, 1, 2, 4, phi=30),
    "complex": lambda s, t: s.chirp(t, 1, 2, 4, "q", complex=True),
    "late vertex": lambda s, t: s.chirp(t, 1, 2, 4, "quadratic", vertex_zero=False),
    "logarithmic": lambda s, t: s.chirp(t, -1, 2, -4, "log"),
    "hyperbolic": lambda s, t: s.chirp(t, 4, 2, 1, "hyp"),
    "steady": lambda s, t: s.chirp(t, 3, 2, 3, "hyp"),
    "sweep_poly": lambda s, t: s.sweep_poly(t, np.poly1d([1, -2, 0, 3]), 45),
    "high degree": lambda s, t: s.sweep_poly(t / 2, [0.5] * 14),
    "gausspulse": lambda s, t: s.gausspulse(t, 5),
    "envelope": lambda s, t: s.gausspulse(t, 5, retenv=True),
    "all parts": lambda s, t: s.gausspulse(t, 5, 0.2, -3, retquad=True, retenv=True),
    "gauss_spline": lambda s, t: s.gauss_spline(t, 3),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_matches_scipy(kind, call):
    check(kind, call, TIMES, roundings=256)  # phases reach 50 radians


@without_dask
@pytest.mark.parametrize("name", ["sawtooth", "square", "gauss_spline"])
def test_dtypes_and_layouts(kind, name):
    t = noise((5, 3400)) * 3
    for each in (
        t.astype("f4"),
        noise(40, "i2") // 20,
        t.astype(">f8"),
        t[::-1, ::3].T,
        misaligned(t),
        t[:0],
    ):
        check(kind, lambda s, t: getattr(s, name)(t, 1), each)


@pytest.mark.parametrize("name", ["sawtooth", "square"])
def test_widths_that_vary_and_broadcast(kind, name):
    widths = np.array([[-0.1], [0], [0.25], [1], [1.5]])
    check(kind, lambda s, t, w: getattr(s, name)(t, w), TIMES * 9, widths)
    check(kind, lambda s, t: getattr(s, name)(t, widths), TIMES * 9)
    check(kind, lambda s, w: getattr(s, name)(2.0, w), widths)


@kinds.on(*kinds.LEAVES)
def test_edges_of_periods_are_scipys_to_the_last_bit(kind):
    edges = np.pi * np.concatenate([np.arange(-300, 300), 3.0 ** np.arange(40)])
    t = np.concatenate([edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf), [np.nan, np.inf]])
    with np.errstate(invalid="ignore"):
        check(kind, lambda s, t: s.square(t), t, roundings=0)
        check(kind, lambda s, t: s.sawtooth(t), t, roundings=2)


def test_phases_that_vary(kind):
    check(kind, lambda s, t, phi: s.chirp(t, 1, 2, 3, phi=phi), TIMES, noise((2, 1)) * 90, roundings=256)


def test_single_precision_times_get_a_double_precision_phase(kind):
    t = TIMES.astype("f4")
    assert_near(kind.call(signal.chirp, t, 1, 2, 3), scipy.signal.chirp(t.astype("f8"), 1, 2, 3), 256)


def test_numbers():
    assert signal.chirp(0.3, 1, 2, 3) == pytest.approx(scipy.signal.chirp(0.3, 1, 2, 3))
    assert type(signal.gausspulse(0.0)) is np.float64
    assert signal.gausspulse("cutoff", tpr=-40) == pytest.approx(scipy.signal.gausspulse("cutoff", tpr=-40))
    assert_near(signal.gauss_spline([0.5j, 1], 2), scipy.signal.gauss_spline([0.5j, 1], 2))


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda t: signal.chirp(t, 1, 1, 2, "cubic"), ValueError, "method"),
        (lambda t: signal.chirp(t, -1, 1, 2, "log"), ValueError, "zero"),
        (lambda t: signal.chirp(t, t, 1, 2), TypeError, "f0"),
        (lambda t: signal.gausspulse(t, bw=0), ValueError, "bw"),
        (lambda t: signal.gausspulse("onset"), ValueError, "cutoff"),
        (lambda t: signal.square(t + 1j), TypeError, "complex"),
        (lambda t: signal.sweep_poly(t, [[1]]), ValueError, "poly"),
    ],
)
def test_bad_arguments(call, error, cause):
    with pytest.raises(error, match=cause):
        call(TIMES)


@kinds.on(*kinds.LEAVES)
def test_a_repeated_call_reads_its_own_times_and_arguments(kind):
    for seed, (step, phi) in enumerate([(1, 0), (1, 0), (2, 0), (-1, 0), (1, 30)]):
        t = noise(100 * abs(step), seed=seed)[::step]
        actual = kind.call(signal.chirp, t, 1, 2, 3, phi=phi)
        np.testing.assert_allclose(actual, scipy.signal.chirp(t, 1, 2, 3, phi=phi), atol=1e-13)
