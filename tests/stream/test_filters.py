import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from tests.signal.channels.formula import channels_by_formula
from whitecap import stream
from whitecap.stream import _fir

from .splitting import splits, streamed

EAGER = (*kinds.LEAVES, "torch", "torch_cuda")


@pytest.mark.parametrize("by_fft", [False, True])
@pytest.mark.parametrize("axis", [-1, 0])
def test_fir_is_the_full_convolution(kind, either_way, monkeypatch, by_fft, axis):
    monkeypatch.setattr(_fir, "_prefers_fft", lambda *shapes: by_fft)
    x, taps = np.moveaxis(noise((700, 2), "f4"), 0, axis), noise(40, "f4")
    block, expected = stream.FIR(taps, axis), scipy.signal.upfirdn(taps, x, axis=axis)
    for cuts in splits(700)[1:]:
        assert_same(streamed(kind, block, np.split(x, cuts, axis), axis), expected)


@pytest.mark.parametrize(("count", "tap_dtype"), [(1, "f4"), (9, "c8"), (3001, "f4")])
def test_fir_calls_are_lfilter(either_way, count, tap_dtype):
    x, taps = noise(20_000, "c8"), noise(count, tap_dtype)
    block, expected = stream.FIR(taps), scipy.signal.convolve(x.astype("c16"), taps).astype("c8")
    for cuts in splits(len(x)):
        outputs = [block(chunk) for chunk in np.split(x, cuts)]
        assert list(map(len, outputs)) == list(map(len, np.split(x, cuts)))
        assert_same(np.concatenate([*outputs, block.flush()]), expected)


@pytest.mark.parametrize(
    ("kind", "order", "dtype", "axis"),
    [*((name, 4, "f4", -1) for name in EAGER), ("numpy", 20, "c16", 0), ("cupy", 20, "c16", 0)],
    indirect=["kind"],
)
def test_sos_is_sosfilt(kind, order, dtype, axis):
    x = np.moveaxis(noise((300, 2), dtype), 0, axis)
    sos = scipy.signal.butter(order, 0.4, output="sos").astype(x.real.dtype)
    block, expected = stream.SOS(sos, axis), scipy.signal.sosfilt(sos, x, axis)
    for cuts in splits(300):
        assert_same(streamed(kind, block, np.split(x, cuts, axis), axis), expected)


@pytest.mark.parametrize(("width", "taps"), [(64, 1024), (8, 65)])
def test_channelizer_is_the_formula(kind, width, taps):
    x, h = noise((2, 3001), "c8"), noise(taps, "f4")
    for cuts in splits(3001)[1:]:
        actual = streamed(kind, stream.Channelizer(h, width), np.split(x, cuts, -1))
        assert_same(actual, channels_by_formula(x, h, width))


@pytest.mark.parametrize(("width", "taps"), [(5, 3), (3, 200), (1, 4)])
def test_channelizer_one_sample_at_a_time(width, taps):
    x, h, block = noise(301), noise(taps), stream.Channelizer(noise(taps), width)
    actual = np.concatenate([*map(block, np.split(x, 301)), block.flush()], axis=1)
    assert_same(actual, channels_by_formula(x, h, width))


@kinds.on("torch", "torch_cuda")
@pytest.mark.parametrize("make", [stream.FIR, lambda taps: stream.Channelizer(taps, 2)])
def test_gradients_cross_chunks(kind, either_way, make):
    import torch

    def run(x, taps):
        block = make(taps)
        return torch.cat([block(x[:3]), block(x[3:]), block.flush()], dim=-1)

    assert torch.autograd.gradcheck(run, [kind.wrap(noise(n)).requires_grad_() for n in (15, 5)])


def test_trained_taps_are_followed():
    torch = pytest.importorskip("torch")
    taps = torch.ones(1, requires_grad=True)
    block = stream.FIR(taps)
    block(torch.ones(2))
    with torch.no_grad():
        taps *= 3
        assert block(torch.ones(2)).tolist() == [3, 3]


@pytest.mark.parametrize(
    ("taps", "delay"),
    [(scipy.signal.firwin(101, 0.1), 50), ([1, -1], 0.5), ([0, 0, 0, 1j], 3), ([0, 0, 0], 1)],
)
def test_fir_delay(taps, delay):
    assert stream.FIR(taps).delay == delay


@pytest.mark.parametrize(
    "sos",
    [
        scipy.signal.butter(8, 0.001, output="sos"),
        scipy.signal.ellip(6, 1, 60, [0.2, 0.21], "band", output="sos"),
        [[0, 0, 1, 1, 0, 0]] * 9,
        [[1, 0.5, 0, 1, -0.9j, 0]],
    ],
)
def test_sos_delay_is_the_centre_of_its_response(sos):
    energy = np.abs(scipy.signal.sosfilt(sos, scipy.signal.unit_impulse(100_000))) ** 2
    assert stream.SOS(sos).delay == pytest.approx(np.arange(len(energy)) @ energy / energy.sum(), rel=1e-6)


def test_an_integrator_has_no_delay_to_tell():
    assert np.isnan(stream.SOS([1, 0, 0, 1, -1, 0]).delay)
