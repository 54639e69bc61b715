import numpy as np
import pytest

from tests import kinds
from tests.learning.signal_checks import check, check_single_precision, check_slopes, torch
from tests.oracle import noise
from whitecap import radar, signal, stream

pytestmark = kinds.on("torch", "torch_cuda")
DTYPES = [("f8", "f8"), ("c16", "f8"), ("f8", "c16"), ("c16", "c16")]


@pytest.mark.parametrize(("x_dtype", "dtype"), DTYPES)
def test_channelizer(kind, x_dtype, dtype):
    x, taps = noise((2, 23), x_dtype), noise(10 if x_dtype == "c16" else 3, dtype, seed=1)
    check(kind, lambda x, taps: signal.channelize_poly(x, taps, 4), x, taps, twice=True)


@pytest.mark.parametrize("axis", [0, 1])
def test_fm_demod(kind, axis):
    check(kind, lambda x: signal.fm_demod(x, axis), noise((4, 5), "c16"), twice=True)


@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_freq_shift(kind, dtype):
    check(kind, signal.freq_shift, noise((2, 9), dtype), np.array([[0.3], [-1.1]]), np.array(8.0), twice=True)


@pytest.mark.parametrize(
    "make",
    [
        lambda taps: stream.Channelizer(taps, 4),
        lambda taps: stream.Pipeline(stream.Mixer(1, 7, down=2, taps=taps), stream.FMDemod()),
    ],
)
def test_across_stream_chunks(kind, make):
    def streamed(x, taps):
        block = make(taps)
        return torch.cat([*map(block, x.split([4, 0, 1, 14])), block.flush()], dim=-1)

    check(kind, streamed, noise(19, "c16"), noise(7, seed=1))


@pytest.mark.parametrize(("x_dtype", "dtype"), DTYPES)
@pytest.mark.parametrize("nfft", [None, 3, 12])
def test_pulses(kind, x_dtype, dtype, nfft):
    x, template, window = noise((2, 4, 9), x_dtype), noise(4, dtype, seed=1), noise(4, dtype, seed=2)
    check(kind, lambda x, t, w: radar.pulse_compression(x, t, True, w, nfft), x, template, window, twice=True)
    check(kind, lambda x, window: radar.pulse_doppler(x, window, nfft), x, window, twice=True)


@pytest.mark.parametrize(("guards", "references"), [(1, 2), (0, 1), ((1, 0), (1, 2)), ((1, 1), (0, 2))])
@pytest.mark.parametrize("pfa", [1e-3, 1])
def test_cfar_thresholds(kind, guards, references, pfa):
    check(kind, lambda x: radar.ca_cfar(x, guards, references, pfa)[0], noise((2, 6, 8)) ** 2, twice=True)


def test_ambiguity_and_beams(kind):
    check(kind, lambda x, y: radar.ambgfun(x, 1, 1, y), noise(4, "c16"), noise(3, "c16", seed=1))
    check(kind, radar.mvdr, noise((3, 9), "c16"), noise(3, "c16", seed=1))


def test_a_radar_chain_at_full_size(kind):
    def thresholds(x, template):
        power = radar.pulse_doppler(radar.pulse_compression(x, template), "hann").abs() ** 2
        return radar.ca_cfar(power, (1, 2), (4, 8))[0]

    arrays = noise((128, 1024), "c16"), noise(100, "c16", seed=1)
    check_slopes(kind, thresholds, *arrays)
    check_single_precision(kind, thresholds, *arrays)


def test_channels_at_full_size(kind):
    x, taps = noise(200_001, "c16"), noise(512, seed=1)
    check_slopes(kind, lambda x, taps: signal.channelize_poly(x, taps, 64), x, taps, step=1)
