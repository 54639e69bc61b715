"""Raw IQ, IQ in WAV and .sdriq, as radio programs name and write them."""

import numpy as np
import pytest

from tests.io.files import FLOAT, PCM, auxi, chunk, fmt, pcm16, riff, sdriq, wav_samples
from tests.recordings import real_recording
from whitecap.io import open_recording
from whitecap.io._problems import RecordingWarning

pytestmark = pytest.mark.filterwarnings("error::whitecap.io._problems.RecordingWarning")

HALVES = pcm16([16384, -16384])


@pytest.fixture
def opened(tmp_path):
    def open_file(name, content=bytes(16), *args, **options):
        (tmp_path / name).write_bytes(content)
        return open_recording(tmp_path / name, *args, **options)

    return open_file


@pytest.mark.parametrize(
    ("name", "datatype", "rate", "centre"),
    [
        ("gqrx_20250925_144051_114647000_1800000_fc.raw", "cf32_le", 1.8e6, 114_647_000),
        ("GQRX_20250925_144051_114647000_1800000_FC (1).RAW", "cf32_le", 1.8e6, 114_647_000),
        ("g001_433.92M_250k.cu8", "cu8", 250e3, 433.92e6),
        ("g002_0.5M_2560k.CS16", "ci16_le", 2.56e6, 0.5e6),
        ("noaa-137.1MHz-2.048Msps.cs8", "ci8", 2.048e6, 137.1e6),
        ("HackRF-20200101_120000-433_92MHz-2_5MSps-1MHz.complex16s", "ci8", 2.5e6, 433.92e6),
        ("sweep_48ksps.cfile", "cf32_le", 48e3, None),
        ("a.complex", "cf32_le", None, None),
        ("a.complex16u", "cu8", None, None),
        ("a.cf32", "cf32_le", None, None),
        # Each of these numbers could mean something else.
        ("capture_2.4M.cu8", "cu8", None, None),
        ("am_810k.cu8", "cu8", None, None),
        ("fm_100M_2.4M.cu8", "cu8", None, None),
        ("10m_250k.cu8", "cu8", None, None),
        ("g_433,92M_250k.cu8", "cu8", None, None),
        ("speech_48kHz.cf32", "cf32_le", None, None),
    ],
)
def test_what_a_raw_name_says(opened, name, datatype, rate, centre):
    recording = opened(name)
    assert (recording.datatype, recording.sample_rate, recording.center_frequency) == (datatype, rate, centre)


@pytest.mark.parametrize("name", ["a.raw", "a.bin", "a.iq", "a.f32", "a", "a_433.92M_250k.dat"])
def test_an_ambiguous_file_asks_for_its_datatype(opened, name):
    with pytest.raises(ValueError, match="datatype= or --datatype"):
        opened(name)
    assert opened(name, bytes([0, 255]), "cu8").read().tolist() == [-1 + 0.9921875j]


@pytest.mark.parametrize("name", ["a.wav", "a.sigmf-data", "a.cf32"])
def test_a_datatype_makes_a_misnamed_file_raw(opened, name):
    assert opened(name, bytes([64, 0]), "ci8").read().tolist() == [0.5]


@pytest.mark.parametrize("name", ["a.cu8.gz", "a.npy", "a.MP3"])
def test_another_format_is_never_read_as_raw(opened, name):
    with pytest.raises(ValueError, match="does not read this kind"):
        opened(name, bytes(16), "cu8")


def test_audio_derived_from_a_gqrx_file_is_not_taken_for_it():
    path = real_recording("gqrx_20250925_144051_114647000_1800000_fc_audio.f32")
    with pytest.raises(ValueError, match="datatype="):
        open_recording(path)
    recording = open_recording(path, "rf32_le")
    assert (len(recording), recording.sample_rate, recording.center_frequency) == (855_636, None, None)
    np.testing.assert_array_equal(recording.read(), np.fromfile(path, "<f4"))


@pytest.mark.parametrize(
    ("name", "centre"),
    [
        ("SDRSharp_20240506_120000Z_100300000Hz_IQ.wav", 100.3e6),
        ("SDRSharp_20240506_120000Z_7100kHz_IQ.WAV", 7.1e6),
        ("HDSDR_20240506_120000Z_7100kHz_RF.wav", 7.1e6),
        ("SDRuno_20240506_120000Z_88.11MHz.wav", 88.11e6),
        ("baseband_5800000000Hz_12-00-00_06-05-2024.wav", 5.8e9),
        ("tone_48kHz_iq.wav", None),
    ],
)
def test_a_wav_name_marks_iq(opened, name, centre):
    recording = opened(name, riff(fmt(channels=2), HALVES))
    assert (recording.read().tolist(), recording.center_frequency) == ([0.5 - 0.5j], centre)


def test_hackrf_writes_unsigned_bytes_to_wav(opened):
    recording = opened(
        "HackRF_20240506_120000Z_915000kHz_IQ.wav", riff(fmt(PCM, 2, bits=8), chunk(b"data", b"\xc0\x40"))
    )
    assert recording.read().tolist() == [0.5 - 0.5j]
    assert recording.captures[0].fields == {"core:frequency": 915e6, "core:datetime": "2024-05-06T12:00:00Z"}


XML = '<?xml version="1.0"?><SDR-XML-Root><Definition Title="A & B" RadioCenterFreq="10489750000"/>'


@pytest.mark.parametrize(
    ("name", "marker", "centre"),
    [
        ("a.wav", auxi(7_100_123), 7_100_123),
        ("a.wav", auxi(0), None),
        ("a.wav", chunk(b"auxi", b"\1\2"), None),
        ("a.wav", chunk(b"auxi", XML.encode()), 10_489_750_000),
        ("a.wav", chunk(b"auxi", XML.encode("utf-16")), 10_489_750_000),
        ("a.wav", chunk(b"auxi", XML.replace("Radio", "Other").encode()), None),
        ("HDSDR_7100kHz_RF.wav", auxi(7_100_123), 7_100_123),
        ("HDSDR_5800000kHz_RF.wav", auxi(5_800_000_000 % 2**32), 5.8e9),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_an_auxi_chunk_marks_iq(opened, name, marker, centre):
    recording = opened(name, riff(fmt(channels=2), marker, HALVES))
    assert (recording.read().tolist(), recording.center_frequency) == ([0.5 - 0.5j], centre)


@pytest.mark.parametrize(
    ("name", "marker"),
    [("my IQ test.wav", b""), ("HDSDR_20240506_120000Z_7100kHz_AF.wav", auxi(7_100_000))],
    ids=["plain", "AF"],
)
def test_stereo_is_iq_only_on_request(opened, name, marker):
    content = riff(fmt(channels=2), marker, HALVES)
    assert opened(name, content).read().tolist() == [[0.5], [-0.5]]
    assert opened(name, content, "ci16_le").read().tolist() == [0.5 - 0.5j]
    with pytest.raises(ValueError, match="ri16_le or ci16_le"):
        opened(name, content, "cu8")


def test_unmarked_stereo_at_a_radio_rate_says_which_option_is_needed(opened):
    content = riff(fmt(channels=2, rate=2_400_000), HALVES)
    with pytest.warns(RecordingWarning, match="give ci16_le as datatype="):
        assert opened("a.wav", content).channels == 2
    assert opened("a.wav", content, "ri16_le").channels == 2


@pytest.mark.parametrize(("tag", "bits", "half"), [(PCM, 24, 2**22), (FLOAT, 32, 0.5)])
def test_wider_iq_in_wav(opened, tag, bits, half):
    data = chunk(b"data", wav_samples([half, -half], tag, bits))
    samples = opened("a.raw", riff(fmt(tag, 2, bits=bits), auxi(1), data)).read()
    assert (samples.tolist(), samples.dtype) == ([0.5 - 0.5j], np.complex64)


def test_a_wav_file_of_endless_chunks_is_refused(opened):
    with pytest.raises(ValueError, match="more than 10,000 chunks"):
        opened("a.wav", riff(fmt(), HALVES, chunk(b"note", b"") * 10_000))


@pytest.mark.parametrize(
    ("bits", "dtype", "time", "start"),
    [
        (16, "<i2", 1_700_000_000, "2023-11-14T22:13:20.000Z"),
        (24, "<i4", 1_700_000_000_500, "2023-11-14T22:13:20.500Z"),
    ],
)
def test_sdriq(opened, bits, dtype, time, start):
    data = (np.array([1, -1], dtype) << (bits - 2)).tobytes()
    recording = opened("a.SDRIQ", sdriq(data, time=time, bits=bits))
    assert (recording.read().tolist(), recording.sample_rate) == ([0.5 - 0.5j], 250e3)
    assert recording.captures[0].fields == {"core:frequency": 5.8e9, "core:datetime": start}


def test_a_damaged_sdriq_header_is_not_believed(opened):
    damaged = b"\1" + sdriq([0, 64, 0, 0])[1:]
    for content, cause in ((damaged, "header is damaged"), (damaged[:31], "cut short")):
        with pytest.raises(ValueError, match=cause):
            opened("a.sdriq", content)
    recording = opened("a.sdriq", damaged, "ci16_le")
    assert (recording.read().tolist(), recording.sample_rate) == ([0.5], None)


@pytest.mark.parametrize(
    "name", ["gqrx_20240506_120000_{0}_{0}_fc.raw", "g001_{0}M_{0}k.cu8", "a-{0}MHz-{0}kSps.complex16s"]
)
def test_an_impossible_number_in_a_name_gives_nothing(opened, name):
    recording = opened(name.format("9" * 20))
    assert (recording.sample_rate, recording.center_frequency) == (None, None)


def test_an_impossible_centre_in_an_sdriq_header_is_ignored(opened):
    with pytest.warns(RecordingWarning, match="impossible"):
        assert opened("a.sdriq", sdriq(bytes(4), centre=2**64 - 1)).center_frequency is None


def test_an_optical_centre_in_an_auxi_chunk(opened):
    mark = chunk(b"auxi", b'<a RadioCenterFreq="193400000000000"/>')
    assert opened("a.wav", riff(fmt(channels=2), mark, HALVES)).center_frequency == 193.4e12


def test_a_name_that_starts_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~take.cu8").write_bytes(bytes(4))
    assert len(open_recording("~take.cu8")) == 2
