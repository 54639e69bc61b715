import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import stream

from .splitting import streamed


@pytest.mark.parametrize(("up", "down"), [(2, 3), (6, 4), (1, 10), (7, 1), (160, 147), (5, 5)])
@pytest.mark.parametrize(("dtype", "axis"), [("f4", -1), ("c16", 0), ("i2", 1)])
def test_any_split_gives_the_one_shot_result(kind, up, down, dtype, axis):
    rng = np.random.default_rng(up)
    x = np.moveaxis(noise((500, 2, 3), dtype), 0, axis)
    expected = scipy.signal.resample_poly(x, up, down, axis)
    block = stream.Resampler(up, down, axis=axis)
    for cuts in ([], [0, 0, 1, 2, 2, 499, 500], np.sort(rng.integers(0, 501, 9))):
        actual = streamed(kind, block, np.split(x, cuts, axis), axis)
        assert_same(actual, expected) if up != down else np.testing.assert_array_equal(actual, x, strict=True)


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize("taps", [1, 2, 5, 40])
@pytest.mark.parametrize(("up", "down"), [(3, 2), (1, 7), (9, 1)])
def test_one_sample_at_a_time_with_given_taps(kind, either_way, taps, up, down):
    x, window = noise(31), noise(taps, "c16")
    actual = streamed(kind, stream.Resampler(up, down, window), np.split(x, 31))
    assert_same(actual, scipy.signal.resample_poly(x, up, down, window=window))


def test_phase_carries_across_chunks():
    block = stream.Resampler(1, 2, window=[1, 1])
    assert np.concatenate([*map(block, ([1, 2, 3], [], [4], [5])), block.flush()]).tolist() == [1, 5, 9]
    block = stream.Resampler(1, 3, window=[1])
    assert np.concatenate([*map(block, np.split(np.arange(10), [4, 8])), block.flush()]).tolist() == [
        0,
        3,
        6,
        9,
    ]


@pytest.mark.parametrize("window", ["hann", [1.0, 2, 2, 1], [0.0, 0, 0, 1, 1]])
@pytest.mark.parametrize(("up", "down"), [(2, 3), (1, 2), (3, 3)])
def test_delay_is_how_late_a_pulse_comes_out(up, down, window):
    block, pulse = stream.Resampler(up, down, window), np.exp(-(((np.arange(600) - 300) / 30) ** 2))
    out = np.concatenate([block(pulse), block.flush()])
    assert np.arange(len(out)) @ out / out.sum() == pytest.approx(300 * up / down + block.delay, abs=1e-3)


def test_caller_may_reuse_its_buffers():
    x, window = noise((4, 50)), noise(15)
    expected = scipy.signal.resample_poly(x.ravel(), 3, 2, window=window)
    block, buffer, parts = stream.Resampler(3, 2, window), np.empty(50), []
    window[:] = 0
    for row in x:
        buffer[:] = row
        parts.append(block(buffer))
    assert_same(np.concatenate([*parts, block.flush()]), expected)


def test_dtypes_promote_as_joined_chunks_would():
    chunks, block = [[], noise(40, "i2"), [], noise(40, "c16"), noise(40, "f4")], stream.Resampler(2, 3)
    actual = np.concatenate([*map(block, chunks), block.flush()])
    assert_same(actual, scipy.signal.resample_poly(np.concatenate(chunks), 2, 3))


def test_a_bad_chunk_leaves_the_stream_whole():
    torch = pytest.importorskip("torch")
    x, block = noise((2, 100)), stream.Resampler(2, 3)
    head = block(x[:, :50])
    with pytest.raises(ValueError, match=r"shape \(3, 5\), but earlier ones had \(2, n\)"):
        block(np.ones((3, 5)))
    with pytest.raises(ValueError, match=r"shape \(5,\)"):
        block(np.ones(5))
    with pytest.raises(TypeError, match="chunk is torch, but earlier ones were NumPy"):
        block(torch.ones(2, 5))
    actual = np.concatenate([head, block(x[:, 50:]), block.flush()], axis=1)
    assert_same(actual, scipy.signal.resample_poly(x, 2, 3, axis=1))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((0, 1), "up must"), ((1, 2.5), "down must"), ((1, 2, []), "empty"), ((1, 2, "x"), "window")],
)
def test_bad_arguments_fail_at_once(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        stream.Resampler(*arguments)


@kinds.on("numpy", "cupy")
def test_upsampled_index_past_32_bits(kind):
    """Sample 5,368,709 is where 400 times the index passes 2**31."""
    block = stream.Resampler(400, 1333)
    out = streamed(kind, block, np.split(np.ones(6_000_000, "f4"), [100, 5_500_000]))
    assert len(out) == 1_800_451
    np.testing.assert_allclose(out[20:-20], 1, atol=1e-3)
