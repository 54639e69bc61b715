"""`whitecap.accelerate`."""

import inspect
import pickle
import sys
import threading
import traceback

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import whitecap
from tests import kinds
from tests.processes import python
from whitecap._accelerate.stand_ins import CLASSES
from whitecap._core import call_log

IMAGE = np.random.default_rng(0).random((12, 14))
SIGNAL = IMAGE.ravel()


@pytest.fixture
def calls(monkeypatch):
    """Gives the function and place of each accelerated call so far."""
    monkeypatch.setattr(call_log, "active", log := call_log.CallLog())
    return lambda: [" ".join(line.split()[:-2]) for line in log.table()[2:-1]]


def scipys_names():
    return dict(vars(scipy.signal)), dict(vars(scipy.ndimage)), list(sys.meta_path)


def test_calls_go_to_whitecap_inside_and_to_scipy_afterwards(calls):
    before = scipys_names()
    with whitecap.accelerate():
        from scipy.ndimage import gaussian_filter

        inside = gaussian_filter(IMAGE, 1), scipy.signal.resample_poly(SIGNAL, up=2, down=3)
    assert scipys_names() == before
    np.testing.assert_allclose(inside[0], gaussian_filter(IMAGE, 1), rtol=1e-14)
    np.testing.assert_allclose(inside[1], scipy.signal.resample_poly(SIGNAL, 2, 3), atol=1e-14)
    assert calls() == ["scipy.ndimage.gaussian_filter cpu", "scipy.signal.resample_poly cpu"]
    with whitecap.accelerate():
        gaussian_filter(IMAGE, 1)
    assert len(calls()) == 3


def test_the_answer_is_whitecaps():
    spoiled = np.array([np.nan, 1, 1, 1, 1, 1])
    with whitecap.accelerate():
        assert scipy.ndimage.uniform_filter1d(spoiled, 3)[-1] == 1
    assert np.isnan(scipy.ndimage.uniform_filter1d(spoiled, 3)[-1])


def test_every_function_and_class_with_kernels_is_replaced():
    before = {module: dict(vars(module)) for module in (scipy.signal, scipy.ndimage)}
    with whitecap.accelerate():
        kept = {name for m, names in before.items() for name in m.__all__ if getattr(m, name) is names[name]}
        assert inspect.signature(scipy.signal.welch) == inspect.signature(before[scipy.signal]["welch"])
        assert scipy.signal.welch.__doc__ == before[scipy.signal]["welch"].__doc__
    assert not kept & {*whitecap.signal._OURS, *whitecap.ndimage.__all__}
    assert set(CLASSES) <= set(whitecap.signal._OURS)


def test_blocks_nest_and_end_with_an_exception():
    before = scipys_names()

    def fail_inside():
        with whitecap.accelerate():
            with whitecap.accelerate():
                pass
            assert scipy.signal.welch is not before[0]["welch"]
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_inside()
    assert scipys_names() == before


def test_blocks_of_several_threads_may_overlap():
    before, start, seen = scipys_names(), threading.Barrier(4), []

    def work():
        start.wait()
        for _ in range(50):
            with whitecap.accelerate():
                seen.append(scipy.ndimage.label is not before[1]["label"])

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert seen == [True] * 200
    assert scipys_names() == before


def test_functions_are_pickled_by_scipys_names():
    original = scipy.signal.welch
    with whitecap.accelerate():
        stand_in = scipy.signal.welch
        assert pickle.loads(pickled := pickle.dumps(stand_in)) is stand_in
        assert pickle.loads(pickle.dumps(original)) is original
    assert b"whitecap" not in pickled
    assert pickle.loads(pickled) is pickle.loads(pickle.dumps(stand_in)) is original


def test_classes_are_whitecaps_inside_and_scipys_afterwards():
    theirs = scipy.signal.CZT(8)
    with whitecap.accelerate():
        from scipy.signal import CZT, ShortTimeFFT

        class Derived(CZT):
            def __init__(self, parent: CZT | None = None):
                super().__init__(8)

        assert type(CZT(8)) is whitecap.signal.CZT
        assert type(ShortTimeFFT.from_window("hann", 1, 8, 4)) is whitecap.signal.ShortTimeFFT
        assert all(isinstance(each, CZT) for each in (CZT(8), theirs, Derived()))
        assert issubclass(scipy.signal.ZoomFFT, CZT)
    assert type(CZT(8)) is type(theirs)


def _foreign_arrays():
    yield "masked", lambda: np.ma.masked_less(IMAGE, 0.5)
    yield "matrix", lambda: IMAGE.view(np.matrix)
    yield "long double", lambda: IMAGE.astype(np.longdouble)
    yield "pandas", lambda: pytest.importorskip("pandas").DataFrame(IMAGE)
    yield "PIL", lambda: pytest.importorskip("PIL.Image").fromarray((IMAGE * 255).astype(np.uint8))
    yield "Dask", lambda: pytest.importorskip("dask.array").from_array(IMAGE)
    yield "memoryview", lambda: memoryview(IMAGE)


@pytest.mark.parametrize("make", [pytest.param(make, id=name) for name, make in _foreign_arrays()])
def test_other_kinds_of_array_get_what_scipy_gave(make, calls):
    def results():
        return scipy.signal.lfilter([1, 2], [1, 0.5], make()), scipy.signal.convolve2d(make(), [[1, 2]])

    wanted = results()
    with whitecap.accelerate():
        got = results()
    for ours, theirs in zip(got, wanted, strict=True):
        assert type(ours) is type(theirs)
        np.testing.assert_array_equal(ours, theirs, strict=True)
    assert calls() == ["scipy.signal.lfilter scipy", "scipy.signal.convolve2d scipy"]


def test_scipy_takes_what_whitecap_refuses_and_its_insides_stay_its_own(calls):
    masked = np.ma.masked_less(SIGNAL, 0.5)
    with pytest.raises(TypeError):
        whitecap.ndimage.minimum(IMAGE + 0j)
    with whitecap.accelerate():
        got = scipy.ndimage.minimum(IMAGE + 0j), scipy.signal.medfilt(masked)  # it calls ndimage.rank_filter
        scipy.signal.butter(2, 0.1)
    assert got[0] == IMAGE.min()
    np.testing.assert_array_equal(got[1], scipy.signal.medfilt(masked))
    assert calls() == [
        "scipy.ndimage.minimum scipy",
        "scipy.signal.medfilt scipy",
        "scipy.signal.butter scipy",
    ]


def test_a_mistake_raises_scipys_error_with_scipys_traceback():
    def failure():
        with pytest.raises(RuntimeError) as caught:
            scipy.ndimage.gaussian_filter(IMAGE, [1, 2, 3])
        return traceback.format_exception(caught.value)

    with whitecap.accelerate():
        got = failure()
    assert got == failure()


def test_a_callback_that_fails_is_not_called_again():
    seen = []
    with whitecap.accelerate(), pytest.raises(ZeroDivisionError):
        scipy.ndimage.generic_filter(IMAGE, lambda window: seen.append(1) or 1 // 0, 3)
    assert seen == [1]


@kinds.on("cupy", "torch_cuda")
def test_gpu_arrays_stay_on_the_gpu(kind, calls):
    with whitecap.accelerate():
        got = kind.call(scipy.ndimage.gaussian_filter, IMAGE, 1)
    np.testing.assert_allclose(got, scipy.ndimage.gaussian_filter(IMAGE, 1), rtol=1e-13)
    assert calls() == ["scipy.ndimage.gaussian_filter gpu"]


FIRST_IMPORTED_INSIDE = """
import sys, whitecap
from whitecap._core import call_log
call_log.active = log = call_log.CallLog()
with whitecap.accelerate():
    assert not {"numpy", "scipy"} & set(sys.modules)
    import numpy as np
    from skimage.segmentation import expand_labels  # its module says `from scipy.ndimage import ...`
    from scipy.signal import welch
    import scipy.signal
    image, wide = np.eye(5, dtype=int), np.arange(300).astype(np.longdouble)
    inside = expand_labels(image), whitecap.signal.welch(wide)[1], welch(wide)[1]
    scipy.signal.savgol_filter(wide, 5, 2)
    assert type(scipy.signal.__loader__) is type(scipy.signal.__spec__.loader) is type(scipy.__loader__)
assert scipy.signal.welch is scipy.signal._spectral_py.welch
assert np.allclose(inside[0], expand_labels(image)) and (inside[1] == inside[2]).all()
print(*(" ".join(line.split()[:2]) for line in log.table()[2:-1]), sep=", ")
"""


def test_scipy_and_libraries_may_be_imported_inside():
    pytest.importorskip("skimage")
    process = python("-c", FIRST_IMPORTED_INSIDE)
    assert process.stderr == ""
    assert process.stdout.strip().split(", ") == [
        "scipy.ndimage.distance_transform_edt cpu",
        "scipy.signal.welch scipy",
        "scipy.signal.savgol_filter scipy",
    ]
