import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import noise
from whitecap import radar
from whitecap._backends.cpu import radar_tuning as cpu_tuning
from whitecap._backends.cuda import cfar, radar_tuning

on_leaves = kinds.on(*kinds.LEAVES)


def exponential(shape, dtype="f4"):
    return np.random.default_rng(0).exponential(size=shape).astype(dtype)


def by_definition(power, guards, references, pfa):
    guards, references = np.atleast_1d(guards, references)
    training = np.pad(np.zeros(2 * guards + 1), [(r, r) for r in references], constant_values=1)
    training, power = np.atleast_2d(training), np.atleast_2d(power.astype("f8"))
    planes = power.reshape(-1, *power.shape[-2:])
    sums = np.array([scipy.signal.convolve2d(plane, training, "same") for plane in planes])
    cells = scipy.signal.convolve2d(np.ones(planes.shape[1:]), training, "same")
    return cells * (pfa ** (-1 / cells) - 1) * (sums / cells)


def detected(kind, power, *arguments):
    given = kind.wrap(power)
    results = radar.ca_cfar(given, *arguments)
    assert [type(each) for each in results] == [type(given)] * 2
    np.testing.assert_array_equal(kind.unwrap(given), power)
    return [kind.unwrap(each) for each in results]


def check(kind, power, guards, references, pfa=0.05):
    threshold, detections = detected(kind, power, guards, references, pfa)
    assert threshold.dtype == np.result_type(power.dtype, "f4")
    expected = by_definition(power, guards, references, pfa).reshape(power.shape)
    np.testing.assert_allclose(threshold, expected, rtol=2e-6 if threshold.dtype == "f4" else 1e-12)
    np.testing.assert_array_equal(detections, power > threshold, strict=True)


def test_edges_train_on_the_cells_that_exist(kind):
    threshold, detections = detected(kind, np.ones(7, "f4"), 1, 1, 0.25)
    np.testing.assert_allclose(threshold, [3, 3, 2, 2, 2, 3, 3], rtol=1e-6)
    assert not detections.any()


@kinds.on("dask")
def test_chunks_smaller_than_the_window(kind):
    power = kind.wrap(exponential((2, 20, 30))).rechunk((1, (1, 2, 17), (9, 20, 1)))
    threshold, detections = map(kind.unwrap, radar.ca_cfar(power, (1, 2), (3, 4)))
    np.testing.assert_allclose(threshold, by_definition(kind.unwrap(power), (1, 2), (3, 4), 1e-3), rtol=2e-6)
    np.testing.assert_array_equal(detections, kind.unwrap(power) > threshold)


@on_leaves
def test_detection_is_strict(kind):
    assert not detected(kind, np.zeros(9, "f4"), 1, 2)[1].any()


@pytest.fixture(params=["any window", "window compiled in"])
def _each_kernel(kind, request, monkeypatch):
    if request.param != "any window":
        if kind.name == "numpy":
            pytest.skip("the CPU has one kernel")
        monkeypatch.setattr(radar_tuning, "CFAR_LEAST_HELD_CELLS", 0)
    cfar._plan.cache_clear()
    yield
    cfar._plan.cache_clear()


@on_leaves
@pytest.mark.usefixtures("_each_kernel")
@pytest.mark.parametrize(
    ("shape", "guards", "references"),
    [
        ((9000,), 2, 8),
        ((2, 3841), 0, 3),
        ((1500,), 30, 301),
        ((3, 15, 50), 1, 5),
        ((100, 400), (2, 2), (8, 8)),
        ((2, 33, 129), (0, 1), (1, 0)),
        ((40, 9), (3, 0), (4, 2)),
        ((5, 70), (1, 9), (0, 17)),
        ((20, 330), (1, 20), (2, 140)),
    ],
)
def test_thresholds(kind, shape, guards, references):
    check(kind, exponential(shape), guards, references)


@on_leaves
def test_windows_wider_than_a_tile_or_a_strip(kind, retune):
    retune(radar_tuning, CFAR_SHARED_BYTES=34_000)
    retune(cpu_tuning, STRIP_COLUMNS=1)
    check(kind, exponential((9, 300), "f8"), (1, 2), (2, 5))


@on_leaves
def test_odd_layouts(kind):
    power = exponential((3, 50, 60))
    for view in (power[0].T, power[:, ::-2, 1::3], power[1].astype(">f4"), power.transpose(1, 0, 2)[:4]):
        check(kind, view, (0, 1), (1, 3))
    assert detected(kind, power[:0], 1, 1)[0].shape == (0, 50, 60)


@kinds.on("numpy", "cupy")
@pytest.mark.parametrize("dtype", ["u1", "i4", "f2"])
def test_other_dtypes(kind, dtype):
    check(kind, abs(noise((20, 40), dtype)), (1, 1), (2, 2))


@on_leaves
@pytest.mark.parametrize(("shape", "guards", "references"), [((5000,), 2, 20), ((70, 200), (2, 2), (3, 20))])
def test_a_strong_target_costs_no_digits_and_a_nan_stays_local(kind, shape, guards, references):
    power = exponential(shape)
    power.flat[[100, 3333]] = 1e30
    check(kind, power, guards, references)
    spoiled = by_definition(power > 1e29, guards, references, 0.5).reshape(shape) > 0
    power[power > 1e29] = np.nan
    np.testing.assert_array_equal(np.isnan(detected(kind, power, guards, references)[0]), spoiled)


@kinds.on("numpy", "cupy")
def test_the_end_of_a_huge_input_is_as_good_as_its_start(kind):
    power = np.tile(exponential(2**10), 2**14)
    threshold = detected(kind, power, 2, 4)[0].reshape(-1, 2**10)
    np.testing.assert_allclose(threshold[-2], threshold[1], rtol=1e-6)


@kinds.on("numpy", "cupy")
def test_false_alarms_come_at_the_asked_rate_at_edges_too(kind):
    rates = detected(kind, exponential((40_000, 16)), 1, 4, 0.05)[1].mean(axis=0)
    np.testing.assert_allclose(rates, 0.05, atol=0.005)


def test_alpha(kind):
    assert radar.cfar_alpha(0.25, 2) == pytest.approx(2)
    assert type(radar.cfar_alpha(1e-6, 16)) is float
    assert radar.cfar_alpha(1e-3, 10**18) == pytest.approx(np.log(1e3), rel=1e-12)
    cells = np.arange(1, 9)
    actual = kind.call(lambda cells: radar.cfar_alpha(1e-3, cells), cells)
    np.testing.assert_allclose(actual, cells * (1e-3 ** (-1 / cells) - 1), rtol=1e-13)


@pytest.mark.parametrize("cells", [16, 2.5, np.int16(7), [[3], [40]]])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_alpha_of_many_rates_is_in_double_precision(kind, cells, dtype):
    rates = np.random.default_rng(0).uniform(1e-3, 0.9, 6002).astype(dtype)[::2]
    expected = cells * (rates.astype(float) ** (-1 / np.array(cells)) - 1)
    for _ in range(2):  # the second call takes a remembered way
        np.testing.assert_allclose(kind.call(radar.cfar_alpha, rates, cells), expected, 1e-12, strict=True)
    with pytest.raises(TypeError, match="pfa must be real"):
        radar.cfar_alpha(kind.wrap(np.ones(3, "c8")), cells)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (
            lambda x: radar.ca_cfar(x, 2, 3),
            ValueError,
            "axis 1 of array has 10 cells, but the window needs 11",
        ),
        (lambda x: radar.ca_cfar(x, (1, 1), (2, 1)), ValueError, "axis 0"),
        (lambda x: radar.ca_cfar(x, 1, 0), ValueError, "no cell"),
        (lambda x: radar.ca_cfar(x, -1, 1), ValueError, "negative"),
        (lambda x: radar.ca_cfar(x, 1, 1, 0), ValueError, "pfa"),
        (lambda x: radar.ca_cfar(x, 1, 1.5), TypeError, "whole number"),
        (lambda x: radar.ca_cfar(x, (1, 1, 1), (1, 1, 1)), TypeError, "pair"),
        (lambda x: radar.ca_cfar(x, 1, (1, 1)), TypeError, "both"),
        (lambda x: radar.ca_cfar(x[0], (1, 1), (1, 1)), TypeError, "2 axes"),
        (lambda x: radar.ca_cfar(x * 1j, 1, 1), TypeError, "real power"),
        (lambda x: radar.cfar_alpha(1.5, 4), ValueError, "pfa"),
        (lambda x: radar.cfar_alpha(0.1, 0), ValueError, "N must be positive"),
    ],
)
def test_errors_name_the_cause(call, error, words):
    with pytest.raises(error, match=words):
        call(np.ones((6, 10)))
