import operator

import numpy as np
import pytest
import scipy.signal
from scipy.signal._peak_finding_utils import PeakPropertyWarning

from tests import kinds
from tests.oracle import noise
from whitecap import signal
from whitecap._core import peaks as peak_layout

from .comparing import assert_matches, check, eager, leaves

OPEN = (None, None)
EVERYTHING = dict.fromkeys(("height", "threshold", "prominence", "width", "plateau_size"), OPEN)


def greedy(x, distance):
    kept = []
    for peak in sorted(scipy.signal.find_peaks(x)[0], key=lambda peak: (x[peak], peak), reverse=True):
        if all(abs(peak - other) >= distance for other in kept):
            kept.append(peak)
    return np.array(sorted(kept), np.int64)


@eager
@pytest.mark.parametrize(
    "conditions",
    [
        {},
        EVERYTHING,
        {"height": 1, "prominence": 2, "wlen": 41},
        {"height": (0, 1.5), "threshold": (0.1, 2), "distance": 7.5, "prominence": (1, 4), "width": (1, 3)},
        {"height": noise(3001, seed=1), "prominence": (None, 3 + noise(3001, seed=2)), "wlen": 700},
        {"width": 2, "rel_height": 0.9},
        {"height": 100, "distance": 3, "width": 1},
    ],
)
def test_conditions(kind, conditions):
    check(kind, "find_peaks", noise(3001), **conditions)


@leaves
@pytest.mark.parametrize("length", [0, 1, 2, 3, 32, 33, 1024, 1025, 4609])
def test_lengths_dtypes_and_strides(kind, length):
    for x in (noise(length, "f4"), noise(length, "i1"), noise(2 * length)[::-2]):
        check(kind, "find_peaks", x, **EVERYTHING)


@kinds.on("numpy", "cupy")
def test_a_long_signal(kind):
    check(kind, "find_peaks", noise(4_300_001), height=1, distance=4, prominence=2, width=1)


@leaves
def test_shares_of_many_words(kind, monkeypatch):
    monkeypatch.setattr(peak_layout, "_MOST_SHARES", 2)
    check(kind, "find_peaks", noise(9001), height=-1, prominence=0.5)


@leaves
def test_plateaus_of_any_length(kind):
    rng = np.random.default_rng(0)
    x = np.repeat(rng.integers(0, 4, 150), rng.choice([1, 2, 7, 8, 9, 10, 33, 300], 150))
    for ending in ([], [9] * 600, [9] * 600 + [0]):
        check(kind, "find_peaks", np.append(x, ending), **EVERYTHING)
    check(kind, "find_peaks", x, plateau_size=(2, 9.5))


@leaves
def test_long_walks_find_the_nearest_base_and_stop_at_nan(kind):
    x = np.round(noise(6000).cumsum() + 20 * np.sin(np.arange(6000) / 400))
    check(kind, "find_peaks", x, **EVERYTHING, rel_height=1)
    check(kind, "find_peaks", x, prominence=OPEN, wlen=401)
    x[[700, 4096]], x[2000] = np.nan, -np.inf
    check(kind, "find_peaks", x, prominence=OPEN, width=OPEN)


@leaves
@pytest.mark.parametrize("distance", [1, 3, 10, 57, 10**30])
def test_of_equal_peaks_the_later_wins(kind, distance):
    ripple = np.arange(600) % 2
    for x in (
        noise(600, "i1") // 40,
        ripple,
        ripple * np.arange(600),
        ripple * np.arange(600)[::-1],
        noise(600),
    ):
        assert_matches(kind, signal.find_peaks(kind.wrap(x), distance=distance)[0], greedy(x, distance))


@eager
def test_cases_that_users_met(kind):
    peaks, _ = signal.find_peaks(kind.wrap(np.array([0, 1, 0, 1, 0, 1, 0])), distance=3)
    assert kind.unwrap(peaks).tolist() == [1, 5]
    prominences, _, _ = signal.peak_prominences(kind.wrap(np.array([-100, 100, -100], "i1")), [1])
    assert kind.unwrap(prominences).tolist() == [200]


@eager
def test_properties_of_given_peaks(kind):
    x = noise(900)
    peaks = scipy.signal.find_peaks(x)[0][::-3].astype("i4")
    data = scipy.signal.peak_prominences(x, peaks, 30)
    check(kind, "peak_prominences", x, peaks, 30)
    check(kind, "peak_widths", x, peaks, 0.3)
    actual = signal.peak_widths(kind.wrap(x), kind.wrap(peaks), 2, tuple(map(kind.wrap, data)))
    assert_matches(kind, actual, scipy.signal.peak_widths(x, peaks, 2, data))


@leaves
def test_a_negative_prominence_extrapolates_only_along_a_slope_inside_x(kind):
    data = [-1.0, -1.0], [0, 0], [2, 2]
    _, _, left, right = signal.peak_widths(kind.wrap(np.array([0.0, 1, 1])), [1, 0], prominence_data=data)
    assert (kind.unwrap(left).tolist(), kind.unwrap(right).tolist()) == ([1, 0.5], [1.5, 0])


@kinds.on("dask")
def test_a_comparator_of_ones_own_is_lazy_on_dask(kind):
    check(kind, "argrelextrema", noise((20, 6)), lambda a, b: a > b + 0.1, 0, 2, "wrap")


@eager
def test_warnings_and_bad_indices(kind):
    x = kind.wrap(np.array([0.0, 1, 1, 1, 0]))
    with pytest.warns(PeakPropertyWarning, match="prominence of 0") as caught:
        signal.find_peaks(x, prominence=1, wlen=2)
    assert caught[0].filename == __file__
    with pytest.warns(PeakPropertyWarning, match="width of 0"):
        signal.peak_widths(x, [2], 0)
    for peak in (-1, 5):
        with pytest.raises(ValueError, match="not a valid index"):
            signal.peak_prominences(x, [2, peak])
    with pytest.raises(ValueError, match="between its bases"):
        signal.peak_widths(x, [2], prominence_data=([1.0], [0], [5]))
    with pytest.raises(ValueError, match="has 3 values"):
        signal.find_peaks(x, height=np.ones(3))


@eager
@pytest.mark.parametrize("mode", ["clip", "wrap"])
def test_extrema(kind, mode):
    x = noise((7, 40, 5), "i2") // 20
    comparators = np.less, np.greater_equal, operator.le, lambda a, b: a > b + 1
    for comparator, axis, order in zip(comparators, (0, -2, 2, 1), (1, 3, 9, 2), strict=True):
        check(kind, "argrelextrema", x, comparator, axis, order, mode)
    line = noise(2500)
    line[::97] = np.nan
    check(kind, "argrelmax", line, order=6, mode=mode)
    check(kind, "argrelmin", line[::-1].astype("f2"), mode=mode)
    check(kind, "argrelmin", np.zeros((0, 3)), mode=mode)


@leaves
@pytest.mark.parametrize("mode", ["clip", "wrap"])
@pytest.mark.parametrize(
    ("shape", "axis", "order"),
    [((5, 769), 1, 1), ((3, 1025), 1, 255), ((2, 30, 70), 1, 4), ((90, 33), 0, 8), ((1537,), 0, 600)],
)
def test_extrema_where_a_batch_of_marks_nears_the_ends(kind, shape, axis, order, mode):
    x = noise(shape, "i2") // 8
    for comparator in (np.greater, np.less_equal):
        check(kind, "argrelextrema", x, comparator, axis, order, mode)


def chirplet(points, width):
    places = (np.arange(points) - (points - 1) / 2) / width
    return np.exp(2j * places - places**2 / 2)


@eager
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"max_distances": np.ones(8) / 2, "gap_thresh": 0, "min_length": 3, "window_size": 7},
        pytest.param(
            {"max_distances": np.full(8, 9), "gap_thresh": 0, "min_length": 3, "window_size": 7},
            marks=pytest.mark.skipif(
                np.lib.NumpyVersion(scipy.__version__) >= "1.18.0",
                reason="SciPy 1.18 leaves it to an unstable sort which of a row's maxima ends a ridge",
            ),
        ),
        {"min_snr": 2, "noise_perc": 37.5, "window_size": 1000},
        {"min_snr": 1e9},
        {"window_size": 1},
        {"wavelet": chirplet},
    ],
)
def test_ridges(kind, options):
    check(kind, "find_peaks_cwt", noise(700) + 3 * np.sin(np.arange(700) / 9), np.arange(1.5, 9), **options)


@kinds.on("torch")
def test_gradients_are_refused_rather_than_dropped(kind):
    x = kind.wrap(noise(50)).requires_grad_()
    for call in (
        lambda x: signal.find_peaks(x, height=0),
        lambda x: signal.peak_widths(x, [3]),
    ):
        with pytest.raises(NotImplementedError, match="no gradient"):
            call(x)
    assert_matches(kind, signal.argrelmax(x), scipy.signal.argrelmax(noise(50)))
    assert_matches(kind, signal.find_peaks(x, distance=4), scipy.signal.find_peaks(noise(50), distance=4))
