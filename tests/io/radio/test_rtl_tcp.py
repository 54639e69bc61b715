import gc
import itertools
import os
import threading
import warnings

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.io.radio.servers import GREETING, PATIENCE, RtlTcpServer, eventually
from whitecap._interop import gpu
from whitecap.io import open_radio

RATE = 1e6
IQ = np.random.default_rng(0).integers(0, 256, (5000, 2), np.uint8)


def radio_on(server, **options):
    return open_radio(server.url, RATE, 100e6, **{"timeout": PATIENCE} | options)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    if request.param == "cuda" and gpu.problem():
        pytest.skip(gpu.problem())
    return request.param


def on_host(block, device):
    assert isinstance(block, np.ndarray) == (device == "cpu")
    return block if device == "cpu" else block.get()


def test_a_split_greeting_and_odd_sends_lose_no_byte(device):
    data = IQ.tobytes()
    pieces = [data[start:end] for start, end in itertools.pairwise([0, 1, 2, 5, 1002, 1003, 7777, None])]
    with RtlTcpServer(GREETING[:5], GREETING[5:], *pieces) as server, radio_on(server) as radio:
        raw = next(radio.blocks(3, device=device, raw=True))
        wide = next(radio.blocks(len(IQ) - 3, device=device))
        assert (radio.sample_rate, radio.center_frequency, radio.gaps) == (RATE, 100e6, [])
    assert_array_equal(on_host(raw, device), IQ[:3], strict=True)
    expected = ((IQ[3:] - 128.0) / 128 @ [1, 1j]).astype(np.complex64)
    assert_array_equal(on_host(wide, device), expected, strict=True)


@pytest.mark.parametrize(
    ("options", "commands"),
    [
        ({}, [(2, 1_000_000), (5, 0), (1, 100_000_000), (3, 0)]),
        ({"gain": 49.6, "ppm": -12}, [(2, 1_000_000), (5, -12), (1, 100_000_000), (3, 1), (4, 496)]),
        ({"gain": 0}, [(2, 1_000_000), (5, 0), (1, 100_000_000), (3, 1), (4, 0)]),
    ],
)
def test_only_the_settings_are_sent(options, commands):
    with RtlTcpServer(GREETING) as server:
        radio_on(server, **options).close()
        assert server.commands() == commands


@pytest.mark.parametrize("n", [1, 333, 500])
def test_kept_blocks_survive_many_turns_of_the_ring(device, n):
    turns = [threading.Event() for _ in range(10)]
    script = itertools.chain(*((IQ[k * n :][:n].tobytes(), turn) for k, turn in enumerate(turns)))
    with RtlTcpServer(GREETING, *script) as server, radio_on(server, backlog=(2 * n + 3) / RATE) as radio:
        kept = []
        for turn, block in zip(turns, radio.blocks(n, device=device, raw=True), strict=False):
            kept.append(block)
            turn.set()
        assert radio.gaps == []
    assert_array_equal(np.concatenate([on_host(block, device) for block in kept]), IQ[: 10 * n])


def test_a_block_may_be_larger_than_the_ring():
    turns = [threading.Event() for _ in range(10)]
    script = itertools.chain(*zip(turns, map(bytes, np.split(IQ, 10)), strict=True))
    with RtlTcpServer(GREETING, *script) as server, radio_on(server, backlog=1000 / RATE) as radio:
        release = radio._ring.release

        def release_and_ask_for_more(position):
            release(position)
            turns[min(position // 500, 9)].set()

        radio._ring.release = release_and_ask_for_more
        assert_array_equal(next(radio.blocks(len(IQ), raw=True)), IQ)


def test_an_upload_in_flight_keeps_its_part_of_the_ring():
    """An event stands for the GPU, which is still reading when the radio has more to store."""
    more = threading.Event()
    script = (GREETING, IQ[:500].tobytes(), more, IQ[500:1200].tobytes())

    class SlowUpload:
        def synchronize(self):
            more.set()
            eventually(lambda: ring._losses)
            assert_array_equal(ring._samples[:500], IQ[:500])

    with RtlTcpServer(*script) as server, radio_on(server, backlog=1000 / RATE) as radio:
        ring, copy = radio._ring, radio._copy

        def copy_slowly(*arguments):
            copy(*arguments)
            radio._upload = SlowUpload()

        radio._copy = copy_slowly
        next(radio.blocks(500))
        assert more.is_set()


def test_a_slow_consumer_gets_one_gap_of_the_right_size_and_reception_goes_on(device):
    caught_up = threading.Event()
    script = (GREETING, IQ[:4000].tobytes(), caught_up, IQ[4000:4250].tobytes(), IQ[4250:4500].tobytes())
    with RtlTcpServer(*script) as server, radio_on(server, backlog=1000 / RATE) as radio:
        eventually(lambda: [loss.gap for loss in list(radio._ring._losses)] == [(1000, 3000)])
        blocks = radio.blocks(250, device=device, raw=True)
        before = list(itertools.islice(blocks, 4))
        assert radio.gaps == []
        caught_up.set()
        with pytest.warns(UserWarning, match="gap at sample 1,000: 3,000 samples .* not read in time"):
            after = [next(blocks), next(blocks)]
        assert radio.gaps == [(1000, 3000)]
    received = np.concatenate([on_host(block, device) for block in before + after])
    assert_array_equal(received, np.concatenate([IQ[:1000], IQ[4000:4500]]))


@pytest.mark.parametrize(
    ("hang_up", "error", "cause"), [(True, ConnectionError, "closed"), (False, TimeoutError, "stalled")]
)
def test_what_arrived_is_delivered_before_the_failure(hang_up, error, cause):
    server = RtlTcpServer(GREETING + IQ.tobytes()[:21], hang_up=hang_up)
    with server, radio_on(server, timeout=PATIENCE if hang_up else 1) as radio:
        blocks = radio.blocks(8, raw=True)
        assert_array_equal(next(blocks), IQ[:8])
        assert_array_equal(next(blocks), IQ[8:10])
        with pytest.raises(error, match=cause):
            next(blocks)


@pytest.mark.parametrize(
    ("sent", "hang_up", "error", "cause"),
    [
        (bytes.fromhex("7C808484"), False, ConnectionError, "no rtl_tcp server: it began with 7C 80 84 84"),
        (GREETING[:7], True, ConnectionError, "before its greeting"),
        (b"", False, TimeoutError, "one client at a time"),
    ],
)
def test_a_missing_greeting(sent, hang_up, error, cause):
    with RtlTcpServer(sent, hang_up=hang_up) as server:
        with pytest.raises(error, match=cause):
            radio_on(server, timeout=PATIENCE if sent else 0.05)
        assert server.commands() == []


@pytest.fixture
def refusing_url(refusing_port):
    return f"rtl_tcp://127.0.0.1:{refusing_port}"


def test_a_refused_connection(refusing_url):
    with pytest.raises(ConnectionRefusedError, match=f"{refusing_url}.*is rtl_tcp running"):
        open_radio(refusing_url, RATE, 100e6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sample_rate": 225_000}, "225,001 to 300,000 or 900,001 to 3,200,000, not 225,000"),
        ({"sample_rate": 900_000}, "not 900,000"),
        ({"sample_rate": 3_200_001}, "not 3,200,001"),
        ({"sample_rate": 0}, "sample_rate must be above 0"),
        ({"sample_rate": "2.4M"}, "sample_rate must be a real number"),
        ({"center_frequency": 2**32}, "4.29 GHz"),
        ({"center_frequency": -1}, "negative"),
        ({"center_frequency": np.nan}, "finite"),
        ({"gain": 496}, "decibels"),
        ({"ppm": 1e9}, "within 1000 ppm"),
        ({"antenna": "B"}, "antenna"),
        ({"backlog": 1e9}, "16 GiB"),
        ({"timeout": 0}, "timeout"),
    ],
)
def test_bad_settings_are_refused_before_connecting(refusing_url, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        open_radio(refusing_url, **{"sample_rate": RATE, "center_frequency": 1e8} | options)


def test_bad_blocks_are_refused_at_the_call():
    with RtlTcpServer(GREETING) as server:
        with radio_on(server) as radio:
            with pytest.raises(ValueError, match="1 or more"):
                radio.blocks(0)
            with pytest.raises(ValueError, match="choices"):
                radio.blocks(1, device="tpu")
        with pytest.raises(ValueError, match="closed"):
            radio.blocks(1)


def test_closing_from_another_thread_ends_a_waiting_loop():
    with RtlTcpServer(GREETING) as server, radio_on(server) as radio:
        blocks = radio.blocks(8)
        threading.Timer(0.05, radio.close).start()
        assert list(blocks) == []


def test_a_forgotten_radio_hangs_up():
    with RtlTcpServer(GREETING) as server:
        radio_on(server)
        gc.collect()
        assert server.commands()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_a_fork_gets_an_error_and_leaves_the_parent_receiving():
    forked = threading.Event()
    with RtlTcpServer(GREETING, forked, IQ.tobytes()) as server, radio_on(server) as radio:
        with warnings.catch_warnings(action="ignore"):  # of forking beside threads
            child = os.fork()
        if child == 0:
            try:
                next(radio.blocks(1))
            except RuntimeError:
                radio.close()
                os._exit(0)
            finally:
                os._exit(1)
        assert os.waitpid(child, 0)[1] == 0
        forked.set()
        assert_array_equal(next(radio.blocks(len(IQ), raw=True)), IQ)
