"""Public functions and modules under `torch.compile`."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import scipy.signal

import whitecap as wc
from benchmarks.checking import arrays_in
from tests import kinds
from tests.oracle import noise

torch = pytest.importorskip("torch")
pytestmark = kinds.on("torch", "torch_cuda")

SOS = scipy.signal.butter(4, 0.2, output="sos")
CROSS = np.array([[0, 1, 0], [1, 1, 1], [0, 1, 0]], bool)
MATRIX = np.array([[0.9, 0.1, 1], [-0.1, 1.1, 2], [0, 0, 1]])
CALLS = {
    "strings, tuples and lists": lambda x: wc.signal.upfirdn(
        [1.0, 2.0], wc.signal.resample_poly(x, 3, 2, axis=-1, window=("kaiser", 4.0), padtype="edge")
    ),
    "tensor taps": lambda x: wc.signal.fftconvolve(x, x[:1, :5], "same"),
    "NumPy sos": lambda x: wc.signal.sosfiltfilt(SOS, x),
    "NumPy scalar": lambda x: wc.signal.spectrogram(x, np.float64(8), nperseg=16),
    "complex, with a state": lambda x: wc.signal.sosfilt(SOS, x * 1j, zi=x.new_ones(2, 6, 2)),
    "kept designs": lambda x: wc.signal.czt(x, 20),
    "dtypes": lambda x: wc.ndimage.gaussian_filter(x, (1, 2), output=np.float32),
    "footprint": lambda x: wc.ndimage.median_filter(x, footprint=CROSS),
    "matrix": lambda x: wc.ndimage.affine_transform(x, MATRIX, order=1),
    "whole numbers": lambda x: wc.ndimage.binary_erosion(x > 0),
}


@pytest.fixture(autouse=True)
def _fresh_compiler():
    torch.compiler.reset()


def compiled(function, fullgraph=True, **options):
    return torch.compile(function, fullgraph=fullgraph, backend="aot_eager", **options)


def outcome(function, *inputs, sources=()):
    """The results, and the gradients of a weighted sum of them."""
    results = arrays_in(function(*inputs))
    tracked = [each for each in results if each.requires_grad]
    sources = [each for each in (*inputs, *sources) if torch.is_tensor(each) and each.requires_grad]
    weights = [torch.from_numpy(noise(each.shape)).to(each) for each in tracked]
    gradients = torch.autograd.grad(tracked, sources, weights) if tracked else ()
    return results, [each.requires_grad for each in results], gradients


def check(fast, function, *inputs, sources=()):
    found = outcome(fast, *inputs, sources=sources)
    torch.testing.assert_close(found, outcome(function, *inputs, sources=sources))


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_forward_and_backward(kind, call):
    check(compiled(call), call, kind.wrap(noise((6, 40))).requires_grad_())


@pytest.mark.parametrize("dynamic", [None, True])
def test_other_lengths_and_coefficients_are_followed(kind, dynamic):
    captured = SOS.copy()

    def chain(x, sos, up, taps):
        x = wc.signal.sosfilt(captured, wc.signal.sosfilt(sos, x))
        return wc.signal.upfirdn(taps, x, up)

    fast, sos = compiled(chain, dynamic=dynamic), kind.wrap(SOS)
    for length, up, taps in [
        (30, 2, [1.0, 2.0]),
        (30, 2, [1.0, 2.0]),
        (30, 2, [1.0, 3.0]),
        (41, 3, [1.0, 4.0]),
    ]:
        check(fast, chain, kind.wrap(noise(length)).requires_grad_(), sos, up, taps)
        captured[0, :3] *= 3
        sos[1, 4] /= 2


def test_a_model_in_training_and_inference(kind):
    x = kind.wrap(noise((2, 60), "f4"))
    layers = wc.nn.ResamplePoly(3, 2), wc.nn.FIR([1, 2]), wc.nn.SOS(SOS[:1]), wc.nn.Spectrogram(nperseg=16)
    model = torch.nn.Sequential(*layers).to(x.device)
    fast = compiled(model)
    for _ in range(2):
        check(fast, model, x, sources=list(model.parameters()))
        with torch.inference_mode():
            torch.testing.assert_close(fast(x), model(x))
        with torch.no_grad():
            for each in model.parameters():
                each *= 0.9


def test_autocast_narrows_neither_pass(kind):
    def smoothed(x):
        return wc.signal.savgol_filter(x, 11, 3)  # matrix products fit its ends

    x = kind.wrap(noise((3, 30), "f4")).requires_grad_()
    fast = torch.autocast(x.device.type, torch.bfloat16)(compiled(smoothed))
    check(fast, smoothed, x)


def test_checkpoints_and_inference_inside_the_graph(kind):
    def chain(x):
        with torch.inference_mode():
            level = wc.signal.sosfilt(SOS, x).sum()
        return torch.utils.checkpoint.checkpoint(wc.signal.sosfilt, SOS, x, use_reentrant=False) + level

    check(compiled(chain), chain, kind.wrap(noise(30)).requires_grad_())


def test_output_is_filled(kind):
    x, out = kind.wrap(noise((6, 7))), kind.wrap(np.zeros((6, 7)))
    compiled(lambda x, out: wc.ndimage.sobel(x, output=out))(x, out)
    torch.testing.assert_close(out, wc.ndimage.sobel(x))


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (
            lambda x: wc.signal.find_peaks(x)[0],
            "find_peaks cannot be compiled: the size of its result depends",
        ),
        (lambda x: wc.signal.find_peaks_cwt(x, [2, 3, 4, 5]), "the size of its result depends"),
        (lambda x: wc.ndimage.zoom(x, np.float64(2)), "the size of its result depends"),
        (lambda x: wc.ndimage.label(x > 0)[0], "needs a number from the data"),
        (lambda x: wc.ndimage.generic_laplace(x, wc.ndimage.sobel), "a function that is passed to whitecap"),
        (lambda x: wc.ndimage.correlate(x, CROSS[1], output=x + 1), "fill an array in place"),
    ],
)
def test_what_no_graph_can_hold(kind, call, reason):
    x = kind.wrap(noise(100))
    with pytest.raises(RuntimeError, match=reason):
        compiled(call)(x)
    torch.compiler.reset()
    torch.testing.assert_close(compiled(lambda x: call(x + 1) * 2, fullgraph=False)(x), call(x + 1) * 2)


def test_bad_arguments_keep_their_errors(kind):
    x = kind.wrap(noise(9))
    with pytest.raises(RuntimeError, match="up must be from 1"):
        compiled(lambda x: wc.signal.resample_poly(x, 0, 1))(x)
    with pytest.raises(ValueError, match="up must be from 1"):
        compiled(lambda x: wc.signal.resample_poly(x, 0, 1), fullgraph=False)(x)


def test_inductor_as_the_first_call_of_a_process(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("TORCHINDUCTOR_VEC_ISA_OK", "1")  # spares its trial builds
    script, device = Path(__file__).with_name("first_call.py"), kind.wrap(np.ones(1)).device
    finished = subprocess.run([sys.executable, script, str(device)], capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


@wc.kernel
def _doubled(value):
    return 2 * value


@wc.kernel
def _count_up(i, out):
    out[i] += i


def test_objects_run_between_graphs(kind):
    fused, transform = wc.fuse(lambda x: x * x + 1), wc.signal.CZT(12)

    def tracker():
        filters = wc.radar.KalmanFilter(2, 1, points=12, dtype="f8")
        filters.H = np.eye(1, 2)
        return filters

    def chain(x, filters):
        y = _doubled(fused(x.sin()))
        _count_up[12](y)
        filters.predict()
        filters.update(y[:, None, None])
        return transform(filters.x[:, 0, 0]).abs()

    x = kind.wrap(noise(12))
    torch.testing.assert_close(compiled(chain, fullgraph=False)(x, tracker()), chain(x, tracker()))


def test_a_model_is_exported_and_not_traced(kind):
    x = kind.wrap(noise(60, "f4"))
    model = torch.nn.Sequential(wc.nn.ResamplePoly(3, 2), wc.nn.SOS(SOS[:1])).to(x.device)
    torch.testing.assert_close(torch.export.export(model, (x,)).module()(x + 1), model(x + 1))
    with pytest.raises(NotImplementedError, match=r"use torch\.export"):
        torch.jit.trace(model, x)
