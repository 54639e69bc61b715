import struct
import warnings
from fractions import Fraction

import numpy as np
import pytest

from tests.io.files import FLOAT, PCM, all_frames, chunk, fmt, info_list, pcm16, riff, wav_samples
from tests.recordings import real_recording
from whitecap.io import open_recording
from whitecap.io._choose_target import choose_target
from whitecap.io._problems import RecordingError, RecordingWarning
from whitecap.io._target import Signal
from whitecap.io._wav import read_wav
from whitecap.io._wav_metadata import chunks_at_rate
from whitecap.io._writing import all_or_nothing

pytestmark = pytest.mark.filterwarnings("error::whitecap.io._problems.RecordingWarning")

THREE_FRAMES = struct.pack("<3h", 1, -2, 3)


@pytest.fixture
def read(tmp_path):
    def read_bytes(content):
        (tmp_path / "in.wav").write_bytes(content)
        return read_wav(tmp_path / "in.wav")

    return read_bytes


def values(recording):
    return all_frames(recording).ravel().tolist()


def target_like(path, like, frames, rate=None):
    signal = Signal(like.samples.format, like.samples.channels, Fraction(rate or like.sample_rate), None)
    return choose_target(path, signal, None, frames, like)


def names(chunks):
    return [each.name for each in chunks]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize(
    ("tag", "bits", "stored"),
    [
        (PCM, 8, [0, 255, 128, 1]),
        (PCM, 16, [-(2**15), 2**15 - 1, -1, 258]),
        (PCM, 24, [-(2**23), 2**23 - 1, -1, 66051]),
        (PCM, 32, [-(2**31), 2**31 - 1, -1, 16777217]),
        (FLOAT, 32, [-1.0, 2.5, 0.0, 2.0**-30]),
        (FLOAT, 64, [-1.0, 2.5, 0.0, 1 + 1e-12]),
    ],
)
def test_every_sample_format_is_read_and_packed_exactly(read, tag, bits, stored, extensible, order):
    raw = wav_samples(stored, tag, bits, order)
    header = fmt(tag, 2, 8000, bits, order, valid_bits=bits if extensible else None)
    recording = read(riff(header, chunk(b"data", raw, order), order=order))
    (block,) = recording.samples.pieces()
    assert recording.sample_rate == 8000
    assert block.tolist() == [stored[:2], stored[2:]]
    assert recording.samples.format.pack(block) == raw


@pytest.mark.parametrize("container", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_files_of_libsndfile_are_read_as_it_reads_them(tmp_path, container, subtype):
    soundfile = pytest.importorskip("soundfile")
    path = tmp_path / "in.wav"
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, (101, 3)), 8000, subtype, format=container)
    np.testing.assert_array_equal(open_recording(path).read().T, soundfile.read(path)[0])


@pytest.mark.parametrize(
    ("riff_size", "data_size", "finding"),
    [
        (0, 0, "never finished"),
        (36, 0, "never finished"),
        (0xFFFFFFFF, 0xFFFFFFFF, "never finished"),
        (0x7FFFF024, 0x7FFFF000, "promises 2,147,479,552 bytes"),
    ],
)
def test_an_unfinished_header_loses_no_samples(read, riff_size, data_size, finding):
    with pytest.warns(RecordingWarning, match=finding):
        recording = read(riff(fmt(), chunk(b"data", THREE_FRAMES, size=data_size), size=riff_size))
    assert values(recording) == [1, -2, 3]


def test_unfinished_samples_that_spell_a_chunk_name_are_samples(read):
    with pytest.warns(RecordingWarning, match="never finished"):
        recording = read(riff(fmt(), chunk(b"data", b"abcd\2\0\0\0" + THREE_FRAMES, size=0)))
    assert recording.samples.frames == 7


def test_a_chunk_after_empty_data_is_not_taken_for_samples(read):
    recording = read(riff(fmt(), pcm16([]), info_list(b"x\0")))
    assert recording.samples.frames == 0
    assert names(recording.chunks_after_data) == [b"LIST"]


@pytest.mark.parametrize("pad", [b"\0", b" ", b""])
def test_odd_chunks_with_and_without_their_pad_byte(read, pad):
    note, data = chunk(b"note", b"abc")[:-1] + pad, chunk(b"data", b"\1\2\3")[:-1] + pad
    recording = read(riff(fmt(bits=8), note, data, info_list(b"x\0")))
    assert values(recording) == [1, 2, 3]
    assert recording.chunks_before_data == ((b"note", b"abc"),)
    assert names(recording.chunks_after_data) == [b"LIST"]


def test_the_format_may_follow_the_data(read):
    assert values(read(riff(pcm16([1, -2, 3]), fmt()))) == [1, -2, 3]


def test_bytes_outside_every_chunk_are_reported(read):
    with pytest.warns(RecordingWarning, match="last 128 bytes"):
        assert values(read(riff(fmt(), pcm16([1, -2, 3])) + b"TAG".ljust(128, b"x"))) == [1, -2, 3]


def test_half_a_frame_is_left_out(read):
    with pytest.warns(RecordingWarning, match="only 2 of its 4 bytes"):
        assert values(read(riff(fmt(channels=2), pcm16([1, -2, 3])))) == [1, -2]


def write_sparse(path, head, data_size, tail):
    with path.open("wb") as file:
        file.write(head)
        file.truncate(len(head) + data_size)
        file.seek(0, 2)
        file.write(tail)


def test_a_size_that_wrapped_at_4_gib_is_unwrapped(tmp_path):
    head = riff(fmt(channels=2), chunk(b"data", b"", size=8))
    write_sparse(tmp_path / "in.wav", head, 2**32 + 4, struct.pack("<2h", 5, 6) + info_list(b"x\0"))
    with pytest.warns(RecordingWarning, match="overflowed"):
        recording = read_wav(tmp_path / "in.wav")
    assert recording.samples.frames == 2**30 + 2
    assert next(recording.samples.pieces(2**30)).tolist() == [[0, 0], [5, 6]]


def test_a_result_over_4_gib_is_rf64(read, tmp_path):
    like, path, frames = read(riff(fmt(), pcm16([]), info_list(b"x\0"))), tmp_path / "out.wav", 2**31 + 5
    head, tail = target_like(path, like, frames).around(frames, None)
    write_sparse(path, head, 2 * frames, tail)
    assert struct.unpack_from("<4sI8sIQQQ", head) == (
        *(b"RF64", 0xFFFFFFFF, b"WAVEds64", 28),
        *(path.stat().st_size - 8, 2 * frames, frames),
    )
    assert read_wav(path).samples.frames == frames
    assert read_wav(path).chunks_after_data == like.chunks_after_data
    assert pytest.importorskip("soundfile").info(path).frames == frames


def test_rifx_refuses_more_than_4_gib(read, tmp_path):
    like = read(riff(fmt(order=">"), chunk(b"data", b"", ">"), order=">"))
    with pytest.raises(RecordingError, match="4 GiB"):
        target_like(tmp_path / "out.wav", like, 2**31)


def test_writing_back_what_was_read_gives_the_same_bytes(read, tmp_path):
    content = riff(fmt(bits=8), chunk(b"note", b"abc"), chunk(b"data", b"\1\2\3"), info_list(b"x\0"))
    recording = read(content)
    with all_or_nothing(target_like(tmp_path / "out.wav", recording, 3)) as sink:
        for piece in recording.samples.pieces(most=2):
            sink.write(piece)
    assert (tmp_path / "out.wav").read_bytes() == content


def test_a_growing_file_becomes_rf64_without_moving_its_samples(read, tmp_path):
    target, frames = target_like(tmp_path / "out.wav", read(riff(fmt(), pcm16([]))), None), 2**31 + 5
    (short, _), (long, tail) = target.around(3, None), target.around(frames, None)
    assert (short[:4], long[:4], len(short)) == (b"RIFF", b"RF64", len(long))
    write_sparse(target.path, long, 2 * frames, tail)
    assert pytest.importorskip("soundfile").info(target.path).frames == frames


def test_a_file_that_shrinks_while_it_is_read(read):
    recording = read(riff(fmt(), pcm16([1, 2, 3])))
    recording.path.write_bytes(riff(fmt(), pcm16([1])))
    with pytest.raises(RecordingError, match="became shorter"):
        values(recording)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"time,value\n0,1\n", "not a WAV file"),
        (b"fLaC\0\0\0\x22", "FLAC"),
        (riff(fmt()), "no data chunk"),
        (riff(pcm16([1])), "fmt chunk is missing"),
        (riff(fmt(), pcm16([1]), pcm16([2])), "data chunk is repeated"),
        (riff(chunk(b"fmt ", bytes(4)), pcm16([1])), "fmt chunk is damaged"),
        (riff(fmt(tag=7, bits=8), pcm16([1])), r"compressed \(mu-law\)"),
        (riff(fmt(tag=0x55, valid_bits=16), pcm16([1])), r"compressed \(MP3\)"),
        (riff(fmt(valid_bits=16)[:-1] + b"?", pcm16([1])), "unknown encoding"),
        (riff(fmt(tag=0xFFFE), pcm16([1])), "too short"),
        (riff(fmt(channels=0), pcm16([1])), "0 channels"),
        (riff(fmt(rate=0), pcm16([1])), "rate of 0"),
        (riff(fmt(bits=64), pcm16([1])), "64-bit PCM"),
        (riff(fmt(FLOAT, bits=16), pcm16([1])), "16-bit float"),
        (riff(fmt(bits=32)[:-2] + b"\x18\0", pcm16([1])), "contradicts itself"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_the_cause(read, content, cause):
    with pytest.raises(RecordingError, match=cause):
        read(content)


def test_no_damage_to_a_header_gives_any_other_exception(read, tmp_path):
    warnings.simplefilter("ignore", RecordingWarning)
    content = riff(fmt(valid_bits=16), cue_points(1), loops((0, 1)), pcm16([1, 2]), region(0, 1))
    cut = [content[:length] for length in range(len(content))]
    spoilt = [
        content[:at] + byte + content[at + 1 :] for at in range(len(content)) for byte in (b"\0", b"\xff")
    ]
    refused = 0
    for damaged in cut + spoilt:
        try:
            recording = read(damaged)
            target_like(tmp_path / "out.wav", recording, 2, 44100)
        except RecordingError:
            refused += 1
        else:
            assert len(all_frames(recording)) == recording.samples.frames
    assert 0 < refused < len(cut + spoilt)


def test_the_real_recording():
    recording = read_wav(real_recording("swiatowid-ax25.wav"))
    assert (recording.samples.frames, recording.samples.channels, recording.sample_rate) == (78993, 1, 48000)
    assert names(recording.chunks_after_data) == [b"LIST"]


def cue_points(*positions):
    points = [struct.pack("<II4sIII", index, at, b"data", 0, 0, at) for index, at in enumerate(positions)]
    return chunk(b"cue ", struct.pack("<I", len(points)) + b"".join(points))


def loops(*spans, period=20833):
    entries = [struct.pack("<6I", 0, 0, first, last, 0, 0) for first, last in spans]
    return chunk(b"smpl", struct.pack("<9I", 0, 0, period, 60, 0, 0, 0, len(spans), 0) + b"".join(entries))


def region(cue, length):
    label = chunk(b"labl", struct.pack("<I", cue) + b"go\0")
    return chunk(b"LIST", b"adtl" + label + chunk(b"ltxt", struct.pack("<II4s8x", cue, length, b"rgn ")))


def broadcast_extension(time_reference):
    return chunk(b"bext", b"take 1".ljust(338, b"\0") + struct.pack("<Q", time_reference) + bytes(256))


@pytest.fixture
def at_16k(read):
    def carried_over(*chunks):
        _, after = chunks_at_rate(read(riff(fmt(), pcm16([0]), *chunks)), 16000, same_format=True)
        return [chunk(*each) for each in after]

    return carried_over


def test_sample_positions_follow_the_rate(at_16k):
    before = cue_points(0, 301), region(1, 599), loops((300, 899)), broadcast_extension(3 * 2**32)
    after = cue_points(0, 101), region(1, 199), loops((100, 299), period=62500), broadcast_extension(2**32)
    assert at_16k(*before) == list(after)


def test_descriptions_are_kept_and_peaks_are_not(at_16k):
    descriptions = [info_list(b"title\0"), chunk(b"auxi", bytes(range(68))), chunk(b"id3 ", b"ID3")]
    assert at_16k(chunk(b"PEAK", bytes(16)), *descriptions) == descriptions


def test_an_unknown_chunk_is_kept_with_a_warning(at_16k):
    with pytest.warns(RecordingWarning, match="iXML chunk is copied"):
        assert at_16k(chunk(b"iXML", b"<a/>")) == [chunk(b"iXML", b"<a/>")]


def test_damaged_cue_points_are_left_out_with_a_warning(at_16k):
    with pytest.warns(RecordingWarning, match="cue chunk is left out"):
        assert at_16k(chunk(b"cue ", struct.pack("<I", 2**31))) == []


def test_the_search_for_chunks_after_an_unfinished_header_is_bounded(read):
    with pytest.warns(RecordingWarning, match="never finished"):
        recording = read(riff(fmt(), chunk(b"data", b""), chunk(b"aaaa", b"") * 10_001))
    assert recording.samples.frames == 4 * 10_001
