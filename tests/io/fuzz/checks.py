"""What must hold for any input: it is read, the same by every route, or refused in one clear line."""

import contextlib
import io
import itertools
import pickle
import re
import warnings

import numpy as np

from tests.io.fuzz import inputs
from tests.io.fuzz.mutations import damaged
from tests.io.radio.servers import GREETING, RtlTcpServer
from whitecap.cli._app import run
from whitecap.compat import cusignal
from whitecap.io import open_radio, open_recording
from whitecap.io._radio.address import RtlTcpAddress, parse_address

_LONGEST_MESSAGE = 1000
_MOST_SAMPLES = 2**16  # a sparse member of an archive can rightly hold any number
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_UNEXPLAINED = re.compile(r"whitecap: error: (\w*[eE]rror:|out of memory)")


def _check_message(text, subject):
    assert not _CONTROL.search(text), f"not one line: {text[:200]!r}"
    assert len(text) < _LONGEST_MESSAGE, f"too long: {text[:200]!r}"
    assert subject in text, f"does not say what it is about: {text!r}"
    assert not text.endswith(": "), f"has no cause: {text!r}"


@contextlib.contextmanager
def _may_refuse(subject):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            yield
        except (ValueError, OSError) as error:
            _check_message(str(error), str(subject))
    for warning in caught:
        _check_message(str(warning.message), str(subject))


def _command_succeeds(*arguments):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as errors:
        status = run(list(map(str, arguments)))
    for line in errors.getvalue().splitlines():
        _check_message(line, "whitecap: ")
        assert not _UNEXPLAINED.match(line), line
    return status == 0


def _samples_of(recording):
    assert str(len(recording)) in repr(recording).replace(",", "")
    assert recording.sample_rate is None or 0 < recording.sample_rate <= 1e12
    assert abs(recording.center_frequency or 0) < 2**63
    assert sum(capture.count for capture in recording.captures) == len(recording)
    assert all(0 <= start <= start + count <= len(recording) for start, count, _ in recording.annotations)
    pickle.dumps(recording.metadata)
    samples = recording.read()
    assert samples.shape[-1] == len(recording)
    blocks = [samples[..., :0], *recording.blocks(max(7, len(recording) // 3))]
    assert np.array_equal(np.concatenate(blocks, -1), samples, equal_nan=True)
    return samples


def recording(make, rng, folder):
    path, samples = make(rng, folder), None
    with _may_refuse(folder), open_recording(path) as opened:
        if len(opened) > _MOST_SAMPLES and make is inputs.tar:
            return
        samples = _samples_of(opened)
        assert make is not inputs.sealed_archive or opened.read(raw=True).tobytes() == inputs.DATA
    if rng.random() < 0.3:
        assert _command_succeeds("info", path) or samples is None
    copy = folder / f"copy.{rng.choice(['sigmf-meta', 'sigmf', 'wav', 'sdriq'])}"
    if (samples is not None or rng.random() < 0.1) and _command_succeeds("convert", path, copy):
        assert samples is not None
        with warnings.catch_warnings(action="ignore"):
            copied = open_recording(copy)
        assert (len(copied), copied.sample_rate) == (len(opened), opened.sample_rate)
        if opened.datatype.startswith("c"):
            assert abs((copied.center_frequency or 0) - (opened.center_frequency or 0)) < 1
        is_exact = ".sdriq" not in (path.suffix, copy.suffix)  # its 24 bits in 32 may round or clip
        assert not is_exact or np.array_equal(copied.read(), samples, equal_nan=True)


def cusignal_files(rng, folder):
    data = inputs.pair(rng, folder).with_suffix(".sigmf-data")
    count, offset = rng.choice([None, 0, 5, 2**64]), rng.choice([0, 0, 1, 2**64])
    dtype, content = np.dtype(rng.choice(["u1", ">i2", "c8"])), data.read_bytes()
    with _may_refuse(""):
        whole = np.frombuffer(content, dtype, len(content) // dtype.itemsize)
        values = cusignal.read_bin(data, None, dtype, count, offset)
        assert np.array_equal(values, whole[offset:][:count], equal_nan=True)
    with _may_refuse(folder):
        assert cusignal.read_sigmf(data, None, None, count).size <= len(content)
    with _may_refuse(folder):
        cusignal.write_sigmf(data, np.uint8([1]), append=rng.random() < 0.5)


def address(rng, _folder):
    """Only parsed: nothing here may connect."""
    text = rng.choice(["rtl_tcp://attic:1234", "rtl_tcp://[::1]:7", "soapy:driver=a,serial=1"])
    for _ in range(rng.randrange(1, 4)):
        at = rng.randrange(6, len(text) + 1)
        piece = rng.choice([*":/[]@?#%,=. \n\t\0-+é٣℀\ud800", "", "9" * 5000, "a" * 300, "driver=b,"])
        text = text[:at] + piece + text[at + rng.choice([0, 0, 1, 5]) :]
    with _may_refuse(""):
        parsed = parse_address(text)
        _check_message(str(parsed)[:200], ":")
        assert parse_address(str(parsed)) == parsed
        if isinstance(parsed, RtlTcpAddress):
            assert parsed.host == "127.0.0.1" or parsed.host.lower() in text.lower()
            assert 0 < parsed.port < 2**16


def rtl_tcp(rng, _folder):
    sent = (damaged(rng, GREETING) if rng.random() < 0.5 else GREETING) + rng.randbytes(rng.randrange(200))
    cuts = [0, *sorted(rng.choices(range(len(sent) + 1), k=3)), None]
    hangs_up, received = rng.random() < 0.9, []
    pieces = [sent[start:stop] for start, stop in itertools.pairwise(cuts)]
    with (
        RtlTcpServer(*pieces, hang_up=hangs_up) as server,
        _may_refuse(server.url),
        open_radio(server.url, 250e3, 1e8, backlog=0.01, timeout=20 if hangs_up else 0.05) as radio,
    ):
        for block in radio.blocks(rng.randrange(1, 50), raw=True):
            received.append(block.tobytes())
    samples = sent[len(GREETING) : len(sent) // 2 * 2] if sent.startswith(b"RTL0") else b""
    assert b"".join(received) == samples if hangs_up else samples.startswith(b"".join(received))
