"""Programs of the kinds that cuSignal's users wrote, with only their import changed."""

import numpy as np
import pytest
import scipy.signal
from whitecap.compat.cusignal.filter_design.fir_filter_design import firwin

import whitecap.compat.cusignal as cusignal
from tests.oracle import noise
from tests.signal.fourier.comparing import assert_near

# The emulator would take a second to build each kernel, and the tests of those run it already.
pytestmark = pytest.mark.parametrize("machine", ["numpy", "cupy"], indirect=True)


def test_resampling_from_shared_memory(machine):
    sweep = np.cos(-(np.linspace(0, 10, 30_000, endpoint=False) ** 2) / 6)
    shared = cusignal.get_shared_mem(len(sweep), dtype=np.float64)
    shared[:] = sweep
    expected = scipy.signal.resample_poly(sweep, 2, 3, window=("kaiser", 0.5))
    for source in (shared, sweep, machine.wrap(sweep)):
        assert_near(machine.fetch(cusignal.resample_poly(source, 2, 3, window=("kaiser", 0.5))), expected)


def test_fm_station_from_a_file_to_its_tone(machine, tmp_path):
    fs, station, tone = 240e3, 50e3, 1500
    t = np.arange(48_000) / fs
    received = np.exp(2j * np.pi * station * t + 5j * np.sin(2 * np.pi * tone * t)).astype(np.complex64)
    cusignal.write_sigmf(str(tmp_path / "air.sigmf-data"), received)

    iq = cusignal.read_sigmf(str(tmp_path / "air.sigmf-data"))
    channel = cusignal.decimate(cusignal.freq_shift(iq, station, fs), 5)
    audio = cusignal.firfilter(firwin(41, 5e3, nyq=24e3), cusignal.fm_demod(channel))
    f, power = cusignal.welch(audio, fs / 5, nperseg=1024, scaling="spectrum")
    assert float(f[power.argmax()]) == tone
    deviation = np.sqrt(2 * machine.fetch(power).max()) * fs / 5 / (2 * np.pi)
    assert deviation == pytest.approx(5 * tone, rel=0.02)


def test_range_doppler_detection(machine):
    pulse = cusignal.chirp(np.arange(32.0), -0.25, 32, 0.25, type="complex")
    cube = 0.1 * noise((32, 256), "c16")
    cube[:, 100:132] += np.outer(np.exp(2j * np.pi * 9 * np.arange(32) / 32), machine.fetch(pulse))

    compressed = cusignal.pulse_compression(cube, pulse, normalize=True, window="hamming")
    power = abs(cusignal.pulse_doppler(compressed, window="hann")) ** 2
    _, found = cusignal.radartools.ca_cfar(power, (2, 4), (3, 8), pfa=1e-9)
    cells = np.argwhere(machine.fetch(found))
    assert [9, 100] in cells.tolist()
    assert (abs(cells - [9, 100]) <= [2, 4]).all()


def test_tracking_many_targets(machine):
    speeds = np.arange(1.0, 6.0)
    kf = cusignal.KalmanFilter(2, 1, points=5, dtype=np.float64)
    assert machine.fetch(kf.P).shape == (5, 2, 2)
    kf.F = machine.wrap(np.tile([[1.0, 1], [0, 1]], (5, 1, 1)))
    kf.H = machine.wrap(np.tile([[1.0, 0]], (5, 1, 1)))
    kf.P *= 100
    for step in range(1, 30):
        kf.predict()
        kf.update(machine.wrap((step * speeds).reshape(5, 1, 1)))
    np.testing.assert_allclose(machine.fetch(kf.x)[:, 1, 0], speeds, rtol=1e-6)


def test_time_of_arrival_and_echo(machine):
    sent = noise(2000)
    heard = np.pad(sent, (37, 200)) + 0.5 * np.pad(sent, (137, 100))
    lags = cusignal.convolution.correlation_lags(len(heard), len(sent))
    assert int(lags[cusignal.correlate(heard, sent).argmax()]) == 37
    ceps = cusignal.real_cepstrum(cusignal.hann(len(heard)) * machine.wrap(heard))
    assert machine.fetch(cusignal.argrelmax(ceps[10:500], order=400)[0]).tolist() == [100 - 10]
