"""Order filters and peaks of Dask arrays in random chunks equal those in memory, to the last bit."""

import pickle

import numpy as np
import pytest
from scipy.signal._peak_finding_utils import PeakPropertyWarning

from tests import kinds
from tests.chunking import chunked, computed, da, dask, nothing_computed
from whitecap import signal

pytestmark = pytest.mark.filterwarnings(
    "ignore:some peaks have", "ignore:invalid value encountered in multiply"
)
SEEDS = 6
OPEN = (None, None)
EVERYTHING = dict.fromkeys(("height", "threshold", "prominence", "width", "plateau_size"), OPEN)


def spoiled(x, rng):
    x[rng.integers(0, len(x), 5)] = np.nan, np.inf, -np.inf, -np.inf, np.inf
    return x


SIGNALS = {
    "noise": lambda rng: rng.standard_normal(200),
    "ties": lambda rng: rng.integers(0, 7, 150),
    "plateaus": lambda rng: np.repeat(rng.integers(0, 6, 25), rng.choice([1, 2, 3, 8, 50], 25)).astype("f4"),
    "drift": lambda rng: rng.standard_normal(200).cumsum(),
    "ringing": lambda rng: np.cos(np.arange(200) * rng.random()) * np.linspace(*rng.random(2) * 3, 200),
    "not finite": lambda rng: spoiled(rng.standard_normal(120).round(), rng),
}


def assert_equal(lazy, expected, unwrap=np.asarray):
    """Of tuples and dicts of arrays."""
    promised, found, expected = (list(leaves_of(each)) for each in (lazy, computed(lazy), expected))
    assert [(key, each.dtype) for key, each in promised] == [(key, each.dtype) for key, each in expected]
    for (key, actual), (_, wanted) in zip(found, expected, strict=True):
        np.testing.assert_array_equal(unwrap(actual), wanted, strict=True, err_msg=str(key))


def leaves_of(result, key=None):
    if isinstance(result, dict | tuple):
        for each in result.items() if isinstance(result, dict) else enumerate(result):
            yield from leaves_of(*each[::-1])
    else:
        yield key, result


def check(name, x, lazy_x, *args, unwrap=np.asarray, **options):
    with nothing_computed():
        lazy = getattr(signal, name)(lazy_x, *args, **options)
    assert_equal(lazy, getattr(signal, name)(x, *args, **options), unwrap)
    return lazy


def one_of(rng, *choices):
    return choices[rng.integers(len(choices))]


def some_conditions(rng, length):
    along = rng.random(length) * 2
    choices = {
        "height": [OPEN, 1, (None, 2), along], "threshold": [OPEN, 0, (None, along)],
        "plateau_size": [OPEN, 2, (along, 40)], "distance": [2, 5, 12.5, 70],
        "prominence": [OPEN, 1, (along, 4)], "width": [OPEN, 2, (along, 9)], "wlen": [2, 5, 20, 90],
        "rel_height": [0, 1, 1 / 3, 1.5],
    }  # fmt: skip
    return {name: one_of(rng, *values) for name, values in choices.items() if rng.random() < 0.5}


@pytest.mark.parametrize("name", SIGNALS)
def test_find_peaks(name):
    for seed in range(SEEDS):
        rng = np.random.default_rng([seed, len(name)])
        x = SIGNALS[name](rng)
        for conditions in ({**EVERYTHING, "wlen": one_of(rng, None, 3, 11)}, some_conditions(rng, len(x))):
            check("find_peaks", x, chunked(x, rng, most=one_of(rng, 4, 14)), **conditions)


@pytest.mark.parametrize("name", SIGNALS)
def test_properties_of_any_places_in_any_order(name):
    for seed in range(SEEDS // 2):
        rng = np.random.default_rng([seed, len(name)])
        x = SIGNALS[name](rng)
        lazy_x, peaks = chunked(x, rng, most=10), rng.integers(0, len(x), 60)
        wlen, rel_height = one_of(rng, None, 7, 90), one_of(rng, 0.5, 1, 2)
        data = rng.standard_normal(60) * 2, rng.integers(0, peaks + 1), rng.integers(peaks, len(x))
        check("peak_prominences", x, lazy_x, peaks, wlen)
        check("peak_widths", x, lazy_x, peaks, rel_height, wlen=wlen)
        check("peak_widths", x, lazy_x, peaks, rel_height, data)


def test_lazy_peaks_and_bounds_stay_lazy():
    def analysed(x):
        peaks, _ = signal.find_peaks(x, height=x.max() / 4, prominence=(abs(x) / 2, None))
        return peaks, signal.peak_widths(x, peaks, prominence_data=signal.peak_prominences(x, peaks))

    x = SIGNALS["noise"](np.random.default_rng(0))
    with nothing_computed():
        lazy = analysed(da.from_array(x, 30))
    assert_equal(pickle.loads(pickle.dumps(lazy)), analysed(x))


@pytest.mark.parametrize("x", [[], [1], [1, 1], [0, 1, 0], [0, 1, 1, 1, 1, 0], [0, 1, 1, 1]], ids=str)
def test_chunks_of_one_sample(x):
    x = np.array(x, float)
    check("find_peaks", x, da.from_array(x, 1), distance=2, **EVERYTHING)
    check("peak_widths", x, da.from_array(x, 1), [])


@pytest.mark.parametrize("wlen", [None, 9])
@kinds.on(*kinds.GPUS)
def test_peaks_stay_on_the_gpu(kind, wlen):
    rng = np.random.default_rng(0)
    x = np.repeat(rng.standard_normal(60).cumsum(), rng.choice([1, 1, 2, 12], 60))
    lazy_x, options = da.from_array(kind.wrap(x), 47, asarray=False), {"unwrap": kind.unwrap, "wlen": wlen}
    peaks, _ = check("find_peaks", x, lazy_x, distance=6, **{**EVERYTHING, "height": x - 1}, **options)
    widths = check("peak_widths", x, lazy_x, [90, 3, 47], **options)[0]
    (maxima,) = check("argrelmax", x, lazy_x, unwrap=kind.unwrap)
    for lazy in (peaks, widths, maxima):
        assert type(lazy._meta) is type(computed(lazy.blocks[0])) is type(lazy_x._meta)


def counting(x, chunk, reads):
    def read(block_id=None):
        reads.append(block_id)
        return x[block_id[0] * chunk :][:chunk]

    return da.map_blocks(read, chunks=((chunk,) * (len(x) // chunk),), meta=x[:0], name=f"read-{id(reads)}")


@pytest.mark.parametrize(("conditions", "passes"), [({"wlen": 21, "distance": 4}, 1), ({}, 3)])
def test_a_large_signal_is_read_again_rather_than_kept(conditions, passes):
    x, reads = SIGNALS["drift"](np.random.default_rng(0)), []
    with dask.config.set({"array.chunk-size": 160}):
        lazy = signal.find_peaks(signal.medfilt(counting(x, 20, reads)), width=1, **conditions)
    assert_equal(lazy, signal.find_peaks(signal.medfilt(x), width=1, **conditions))
    assert len(reads) == 10 * passes


def test_the_graph_grows_in_step_with_the_chunks():
    def links(count):
        peaks, _ = signal.find_peaks(da.ones(100 * count, chunks=100), distance=5, width=1)
        return sum(map(len, peaks.dask.get_all_dependencies().values()))

    assert links(40) < 4.2 * links(10)


def test_names_depend_on_every_argument():
    x = da.ones(20, chunks=5)
    options = [{"height": 1}, {"height": (None, 1)}, {"threshold": 1}, {"distance": 2}, {"distance": 3}]
    options += [{"width": 1, **each} for each in ({}, {"wlen": 5}, {"rel_height": 1})]
    names = [signal.find_peaks(x, **each)[0].name for each in options]
    assert len(set(names)) == len(names)
    assert signal.find_peaks(x, height=1)[0].name == names[0]


def test_trouble_shows_when_the_result_is_computed():
    x = da.from_array(np.array([0.0, 1, 1, 1, 0]), 2)
    with pytest.warns(PeakPropertyWarning, match="prominence of 0"):
        computed(signal.find_peaks(x, prominence=1, wlen=2))
    with pytest.raises(ValueError, match="valid index"):
        computed(signal.peak_prominences(x, [5]))
    with pytest.raises(ValueError, match="between its bases"):
        computed(signal.peak_widths(x, [2], prominence_data=([1.0], [3], [4])))


def test_what_cannot_be_lazy_is_refused():
    x, lazy = np.arange(9.0), da.arange(9, chunks=3)
    for call in (
        lambda: signal.find_peaks_cwt(lazy, 2),
        lambda: signal.order_filter(lazy, lazy[:3], 1),
        lambda: signal.find_peaks(lazy, distance=lazy.max()),
        lambda: signal.find_peaks(x, height=lazy.max()),
        lambda: signal.find_peaks(x, height=lazy),
        lambda: signal.peak_prominences(x, lazy),
    ):
        with nothing_computed(), pytest.raises(NotImplementedError, match="Dask"):
            call()


@pytest.mark.parametrize("comparator", [np.greater, np.less_equal, lambda a, b: a > b - 2])
def test_extrema_come_in_c_order(comparator):
    for seed in range(SEEDS * 2):
        rng = np.random.default_rng(seed)
        x = rng.integers(0, 9, rng.integers(seed % 5 > 0, 12, rng.integers(1, 4)))
        options = rng.integers(x.ndim), one_of(rng, 1, 2, 20), one_of(rng, "clip", "wrap")
        check("argrelextrema", x, chunked(x, rng), comparator, *options)


@pytest.mark.filterwarnings("ignore:kernel_size exceeds")
def test_order_filters():
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        x, size = rng.standard_normal(rng.integers(1, 12, 2)), rng.choice([1, 3, 9], 2)
        check("medfilt", x, chunked(x, rng), size)
        check("medfilt2d", x, chunked(x, rng), size)
        check("order_filter", x, chunked(x, rng), np.eye(*size), -1)
