import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.io.radio.servers import PATIENCE, RedPitayaServer
from whitecap.cli._app import run
from whitecap.io import open_radio

NOISE = np.random.default_rng(0).standard_normal(2 * 100 * 1024, np.float32).view(np.complex64)


@pytest.mark.usefixtures("red_pitaya")
def test_a_red_pitaya_is_tuned_and_its_samples_arrive_bit_for_bit():
    with RedPitayaServer(NOISE) as server:
        with open_radio(server.url, 250e3, 7.1e6, timeout=PATIENCE) as radio:
            received = []
            for _, block in zip(range(100), radio.blocks(1024), strict=False):
                received.append(block)
                server.allowance.release()
            assert (radio.sample_rate, radio.center_frequency, radio.gaps) == (250e3, 7.1e6, [])
        assert server.control_words() == [(0, 7_100_000), (1, 3)]
    assert_array_equal(np.concatenate(received), NOISE, strict=True)


@pytest.mark.usefixtures("red_pitaya")
@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"center_frequency": 100e6}, "ignored the frequency 100,000,000 Hz.* 125,000 to 60,000,000"),
        ({"sample_rate": 2.4e6}, "no sample rate of 2,400,000; it offers 20,000 or 50,000"),
        ({"gain": 20}, "no gain of 20 dB"),
        ({"ppm": 3}, "no frequency correction"),
        ({"antenna": "B"}, "no antenna 'B'"),
    ],
)
def test_what_a_red_pitaya_would_ignore_is_refused(options, cause):
    with RedPitayaServer(NOISE) as server, pytest.raises(ValueError, match=cause):
        open_radio(server.url, **{"sample_rate": 250e3, "center_frequency": 7.1e6} | options)


@pytest.mark.usefixtures("red_pitaya")
def test_a_silent_red_pitaya_is_a_stall():
    with RedPitayaServer(NOISE[:0]) as server, open_radio(server.url, 250e3, 7.1e6, timeout=0.1) as radio:
        blocks = radio.blocks(1)
        with pytest.raises(TimeoutError, match="stalled"):
            next(blocks)


@pytest.mark.usefixtures("red_pitaya")
def test_a_red_pitaya_that_refuses_the_connection(refusing_port):
    with pytest.raises(ConnectionError, match="cannot start receiving"):
        open_radio(f"soapy:driver=redpitaya,addr=127.0.0.1,port={refusing_port}", 250e3, 7.1e6)


@pytest.mark.usefixtures("soapy")
def test_a_driver_that_is_not_installed():
    with pytest.raises(ConnectionError, match="no driver module of that name"):
        open_radio("soapy:driver=absent", 1e6, 1e8)


def test_a_missing_binding_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "SoapySDR", None)
    with pytest.raises(ImportError, match="apt install python3-soapysdr"):
        open_radio("soapy:driver=absent", 1e6, 1e8)


@pytest.mark.parametrize(
    ("script", "numbers", "gaps"),
    [
        ("4/-4/4", range(8), [(4, None)]),
        ("1/-1/2/-1/5", range(8), []),
        ("2/-4/-4/2/-3/4", range(8), [(2, None), (4, None)]),
        ("a3/5", range(8), [(3, None)]),
        ("4/s9/-4/4,stamps=each", [0, 1, 2, 3, 13, 14, 15, 16], [(4, 9)]),
        ("4/s1/4,stamps=each", [0, 1, 2, 3, 5, 6, 7, 8], [(4, 1)]),
        ("4/-4/4,stamps=each", range(8), [(4, None)]),
        ("3000/3000/7,stamps=step", range(6007), []),
    ],
)
def test_passing_faults_are_gaps_and_reception_goes_on(scripted, recwarn, script, numbers, gaps):
    with open_radio(f"{scripted},script={script}", 2.4e6, 1e8, timeout=PATIENCE) as radio:
        assert_array_equal(next(radio.blocks(len(numbers))), np.array(numbers) * (1 - 1j))
        assert radio.gaps == gaps
    assert ["the device overflowed" in str(each.message) for each in recwarn] == [True] * len(gaps)


def test_endless_gaps_are_all_listed_but_stop_warning(scripted, recwarn):
    with open_radio(f"{scripted},script={'-4/1/' * 30}", 1e6, 1e8, timeout=PATIENCE) as radio:
        next(radio.blocks(30))
    assert (len(radio.gaps), len(recwarn)) == (30, 10)


def test_the_fm_command_counts_a_gap_and_goes_on(scripted, tmp_path, capsys):
    url, out = f"{scripted},script=30000/s500/-4/20000,stamps=each", str(tmp_path / "out.wav")
    assert run(["fm", url, out, "--frequency", "98M", "--sample-rate", "250k", "--duration", "0.2"]) == 0
    printed = capsys.readouterr()
    assert "0.20 s of stereo at 48,000 Hz, with 1 gap(s)" in printed.out
    assert f"whitecap: warning: {url}: a gap at sample 30,000: 500 samples" in printed.err


def test_a_stream_error_follows_the_samples_before_it(scripted):
    with open_radio(f"{scripted},script=3/-2/3", 1e6, 1e8, timeout=PATIENCE) as radio:
        blocks = radio.blocks(8)
        assert len(next(blocks)) == 3
        with pytest.raises(ConnectionError, match="STREAM_ERROR"):
            next(blocks)


@pytest.mark.parametrize("gain", [None, 30])
def test_settings_reach_the_device_and_its_rounding_is_reported(soapy, scripted, gain):
    with open_radio(scripted, 48000.5, 100_000_007, gain=gain, ppm=-3, antenna="B") as radio:
        assert (radio.sample_rate, radio.center_frequency) == (48000, 1e8)
        device, receiver = radio._link._device, (soapy.SOAPY_SDR_RX, 0)
        assert (device.getGainMode(*receiver), device.getGain(*receiver)) == (gain is None, gain or 0)
        assert (device.getFrequencyCorrection(*receiver), device.getAntenna(*receiver)) == (-3, "B")


@pytest.mark.parametrize("setting", ["rate", "gain", "ppm", "antenna"])
def test_an_ignored_setting_is_an_error(scripted, setting):
    with pytest.raises(ValueError, match="the device ignored"):
        open_radio(f"{scripted},deaf={setting}", 2e6, 1e8, gain=30, ppm=5, antenna="B")
