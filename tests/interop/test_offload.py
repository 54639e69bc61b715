"""`offload` gives the CPU's answers. Without a GPU, the stand-in moves the data and the CPU's kernels run."""

import multiprocessing
import sys
import threading

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import whitecap as wc
from tests import every_function, kinds
from tests.emulator.standin_cupy import StandInGpu
from whitecap._backends.offload import pieces, tuning
from whitecap._interop import gpu

from .libraries import load

PIECE_BYTES = 1 << 14


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(tuning, "PIECE_BYTES", PIECE_BYTES)
    monkeypatch.setattr(tuning, "MOST_BYTES_IN_FLIGHT", 8 * PIECE_BYTES)


@pytest.fixture(params=["stand-in", "gpu"])
def route(request, monkeypatch):
    if request.param == "gpu":
        return kinds.kind_named("cupy", monkeypatch)
    return StandInGpu().install(monkeypatch).borrow_cpu_kernels(monkeypatch)


def noise(*shape, dtype="f8"):
    return (40 * np.random.default_rng(0).standard_normal(shape)).astype(dtype)


@pytest.mark.parametrize("name", every_function.NAMES)
def test_every_function(route, name):
    with wc.offload():
        found = every_function.call(name)
    every_function.assert_alike(found, every_function.call(name))


SOS, TAPS = scipy.signal.butter(4, 0.1, output="sos"), noise(300)
IN_PIECES = {
    "resample": lambda m: m.signal.resample_poly(noise(30_011), 2, 3),
    "resample columns, reflect": lambda m: m.signal.resample_poly(noise(9001, 3), 3, 2, padtype="reflect"),
    "resample rows, mean": lambda m: m.signal.resample_poly(noise(40, 700), 1, 3, axis=1, padtype="mean"),
    "swapped and reversed": lambda m: m.signal.upfirdn([1.0, 2], noise(30_011, dtype=">i2")[::-1], 1, 2),
    "long filter": lambda m: m.signal.oaconvolve(noise(50_000), TAPS, "same"),
    "a filter for each row": lambda m: m.signal.oaconvolve(noise(3, 20_000), noise(3, 200), axes=1),
    "full image convolution": lambda m: m.signal.convolve2d(noise(300, 200), noise(3, 4)),
    "state": lambda m: m.signal.sosfilt(SOS, noise(2, 20_001), zi=noise(2, 2, 2)),
    "state of columns": lambda m: m.signal.lfilter([1], [1, -0.9], noise(9000, 5), 0, zi=noise(1, 5)),
    "zero phase rows": lambda m: m.signal.sosfiltfilt(SOS, noise(100, 500)),
    "zero phase, one long line": lambda m: m.signal.sosfiltfilt(SOS, noise(30_011)),
    "inverse short-time": lambda m: m.signal.istft(noise(17, 3000, dtype="c16"), noverlap=24),
    "welch": lambda m: m.signal.welch(noise(2, 30_011)),
    "csd": lambda m: m.signal.csd(noise(30_011), noise(30_011)[::-1]),
    "spectrogram": lambda m: m.signal.spectrogram(noise(30_011)),
    "transforms of rows": lambda m: m.signal.resample(noise(100, 500), 333, axis=1),
    "gaussian, mixed modes": lambda m: m.ndimage.gaussian_filter(
        noise(90, 2001), 0.6, mode=["wrap", "mirror"]
    ),
    "integer box": lambda m: m.ndimage.uniform_filter(noise(400, 300, dtype="i2"), 4, origin=1),
    "median": lambda m: m.ndimage.median_filter(noise(300, 200), (4, 3), mode="wrap", origin=(1, 0)),
    "maximum": lambda m: m.ndimage.maximum_filter(noise(40, 50, 60), 2, mode="constant", cval=50),
    "correlate": lambda m: m.ndimage.correlate(noise(300, 200), noise(4, 3), mode="mirror", origin=(-2, 1)),
    "rotation": lambda m: m.ndimage.rotate(noise(200, 150), 30, order=1, mode="grid-wrap"),
    "zoom": lambda m: m.ndimage.zoom(noise(30_011), 1.7, mode="nearest"),
    "dilation": lambda m: m.ndimage.binary_dilation(noise(900, 300) > 90, None, 3, noise(900, 300) < 99),
}


@pytest.mark.parametrize("case", IN_PIECES.values(), ids=IN_PIECES)
def test_array_larger_than_the_gpu(route, case):
    if isinstance(route, StandInGpu):
        route.largest_array = 6 * PIECE_BYTES
    with wc.offload():
        found = case(wc)
    every_function.assert_alike(found, case(scipy))
    assert not isinstance(route, StandInGpu) or route.uploaded > PIECE_BYTES


@pytest.mark.parametrize("name", ["resample", "state"])
def test_through_the_cuda_kernels(standin, name):
    with wc.offload():
        every_function.assert_alike(IN_PIECES[name](wc), IN_PIECES[name](scipy))


def test_pinned_input_tensors_streams_and_output_in_place(route):
    torch, x = load("torch"), wc.memory.pinned((300, 200))
    x[...] = noise(300, 200)
    expected, block = scipy.signal.resample_poly(x, 2, 3), wc.stream.Resampler(2, 3, axis=0)
    smooth = scipy.ndimage.gaussian_filter(x, 1)
    with wc.offload():
        np.testing.assert_allclose(
            wc.signal.resample_poly(torch.from_numpy(x), 2, 3).numpy(), expected, atol=1e-12
        )
        np.testing.assert_allclose(
            np.concatenate([block(x[:99]), block(x[99:]), block.flush()]), expected, atol=1e-12
        )
        assert wc.ndimage.gaussian_filter(x, 1, output=x) is x
    np.testing.assert_allclose(x, smooth, atol=1e-12)


@pytest.mark.parametrize("name", ["state", "welch", "resample"])
def test_full_gpu_stops_every_lane_and_the_next_call_works(standin, monkeypatch, name):
    standin.borrow_cpu_kernels(monkeypatch).largest_array = PIECE_BYTES // 2
    with wc.offload():
        with pytest.raises(MemoryError, match="ran out of GPU memory"):
            IN_PIECES[name](wc)
        standin.largest_array = float("inf")
        every_function.assert_alike(IN_PIECES[name](wc), IN_PIECES[name](scipy))


def test_a_nearly_full_gpu_gets_one_piece_at_a_time(standin, monkeypatch):
    standin.borrow_cpu_kernels(monkeypatch).free_bytes = 5 * PIECE_BYTES
    lanes, work = [], pieces._Job.work
    monkeypatch.setattr(pieces._Job, "work", lambda job: lanes.append(work(job)))
    with wc.offload():
        every_function.assert_alike(IN_PIECES["resample"](wc), IN_PIECES["resample"](scipy))
    assert len(lanes) == 1


def test_other_threads_and_later_calls_stay_on_the_cpu(standin):
    with wc.offload():
        thread = threading.Thread(target=wc.signal.upfirdn, args=([1.0], noise(9)))
        thread.start()
        thread.join()
    wc.signal.upfirdn([1.0], noise(9))
    assert standin.uploaded == 0


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="there is no fork")
def test_a_forked_child_stays_on_the_cpu(standin):
    def in_child():
        sys.exit(wc.signal.upfirdn([2.0], np.ones(2)).tolist() != [2, 2] or standin.uploaded > 0)

    wc.signal.upfirdn([2.0], np.ones(2))
    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    with wc.offload():
        child.start()
    child.join(120)
    assert child.exitcode == 0


def test_without_a_gpu_it_warns_and_uses_the_cpu(monkeypatch):
    monkeypatch.setattr(gpu, "problem", lambda: "no driver was found")
    with pytest.warns(RuntimeWarning, match="on the CPU: no driver") as caught, wc.offload():
        assert wc.signal.upfirdn([2.0], [1, 2]).tolist() == [2, 4]
    assert caught[0].filename == __file__
