"""`freq_shift` and `fm_demod`."""

import numpy as np
import pytest

from tests import kinds
from tests.oracle import assert_same, noise
from whitecap import signal, stream

from .formulas import shifted, steps

leaves = kinds.on(*kinds.LEAVES)


def test_shift_is_downward_and_every_row_starts_at_zero(kind):
    assert_same(kind.call(signal.freq_shift, np.ones((3, 4), "c8"), 1, 4), np.tile([1, -1j, -1, 1j], (3, 1)))
    x = noise((2, 1000), "c8")
    assert_same(kind.call(signal.freq_shift, x, -1234.56, 8000), shifted(x, -1234.56, 8000))


@leaves
@pytest.mark.parametrize("length", [0, 1, 31, 33, 127, 511, 513, 8193, 16385])
def test_shift_around_tiles(kind, length):
    x = noise((2, length), "c8")
    assert_same(kind.call(signal.freq_shift, x, 0.3, 1), shifted(x, 0.3, 1))


@leaves
@pytest.mark.parametrize("dtype", ["f8", "i2", ">c8"])
def test_shift_of_other_dtypes_and_layouts(kind, dtype):
    x = noise((600, 3, 4), dtype)
    for view in (x.T, x[::-2, 1, 2], np.broadcast_to(x[:, 0, 0], (2, 600))):
        assert_same(kind.call(signal.freq_shift, view, 7e9, 48e3), shifted(view, 7e9, 48e3))


@pytest.mark.parametrize(
    ("shape", "freq", "fs"),
    [
        pytest.param((3, 700), [[1], [-4], [4]], 8, id="a frequency a row"),
        pytest.param((700,), [[1.0], [2.5]], [[[8]], [[16]]], id="a bank"),
        pytest.param((2, 700), np.arange(700) / 64, 32, id="a frequency a sample"),
    ],
)
def test_frequencies_broadcast(kind, shape, freq, fs):
    x, turns = noise(shape, "c8"), np.divide(freq, fs) * np.arange(700) % 1
    assert_same(kind.call(signal.freq_shift, x, freq, fs), x * np.exp(-2j * np.pi * turns))
    if not kind.name.startswith("dask"):
        assert_same(kind.call(signal.freq_shift, x, kind.wrap(freq), fs), x * np.exp(-2j * np.pi * turns))


@pytest.mark.parametrize("dtype", ["c8", "c16"])
@pytest.mark.parametrize("axis", [0, 1, -1])
def test_steps_along_any_axis(kind, dtype, axis):
    x = noise((5, 130, 7), dtype)
    assert_same(kind.call(signal.fm_demod, x, axis), steps(x, axis).astype(x.real.dtype))


@leaves
def test_steps_of_odd_layouts_and_lengths(kind):
    x = noise((40, 1026), "c8")
    for view in (x.T, x[::-3, ::2], x[0], x[:, :2], x[:, :1], x[:, :0], x[:0], x.astype(">c8")):
        assert_same(kind.call(signal.fm_demod, view), steps(view).astype("f4"))


@leaves
@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_steps_at_any_amplitude(kind, dtype):
    limits, x = np.finfo(dtype), np.exp(1j * noise(400))
    sizes = 2.0 ** np.random.default_rng(0).integers(limits.minexp + 8, limits.maxexp - 1, 400)
    assert_same(kind.call(signal.fm_demod, (x * sizes).astype(dtype)), steps(x).astype(limits.dtype))


@leaves
def test_steps_keep_their_digits_in_a_long_signal(kind):
    x = np.exp(3j * np.arange(100_000)).astype("c8")
    np.testing.assert_allclose(kind.call(signal.fm_demod, x), 3, rtol=0, atol=1e-6)


@leaves
def test_steps_beside_zeros_half_turns_and_nans(kind):
    x = np.array([1, -1, 1, 1j, 0, -1 - 1j, 0, 0, 1, np.nan, 1, complex(1, np.nan), 1, -1j], "c8")
    expected = np.pi * np.array([1, 1, 0.5, 0, 0, 0, 0, 0, np.nan, np.nan, np.nan, np.nan, -0.5])
    assert_same(kind.call(signal.fm_demod, x), expected.astype("f4"))


def test_threads_share_out_rows_and_parts_of_rows():
    x = noise((7, 70_001), "c8")
    assert_same(signal.fm_demod(x), steps(x).astype("f4"))
    freq = np.arange(7)[:, None]
    assert_same(signal.freq_shift(x, freq, 16), x * np.exp(-2j * np.pi * (freq * np.arange(70_001) / 16 % 1)))


def test_gradients():
    torch = pytest.importorskip("torch")
    x = torch.from_numpy(noise((2, 9), "c16")).requires_grad_()
    freq = torch.tensor(0.3, dtype=torch.float64, requires_grad=True)
    taps = torch.from_numpy(noise(5)).requires_grad_()

    def in_two_chunks(block, x):
        return torch.cat([block(x[:, :4]), block(x[:, 4:]), block.flush()], dim=-1)

    for function, *inputs in [
        (signal.fm_demod, x),
        (lambda x: signal.freq_shift(x, 3, 7), x),
        (lambda x: signal.freq_shift(x.real, [[3], [1]], 7), x),
        (lambda x, freq: signal.freq_shift(x, freq, 7), x, freq),
        (lambda x: in_two_chunks(stream.FMDemod(), x), x),
        (lambda x, taps: in_two_chunks(stream.Mixer(3, 7, down=2, taps=taps), x), x, taps),
    ]:
        assert torch.autograd.gradcheck(function, inputs, fast_mode=True)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: signal.fm_demod([1.0, 2.0]), TypeError, "must be complex"),
        (lambda: signal.fm_demod([1j], axis=1), np.exceptions.AxisError, "axis 1"),
        (lambda: signal.fm_demod(np.ones(3, np.clongdouble)), TypeError, "long double"),
        (lambda: signal.freq_shift(1.0, 1, 4), ValueError, "axis of time"),
        (lambda: signal.freq_shift([1], 1, 0), ValueError, "fs must be above zero"),
        (lambda: signal.freq_shift([1], np.nan, 1), ValueError, "freq must be finite"),
        (lambda: signal.freq_shift([1], "1", 4), TypeError, "freq must be a real number"),
        (lambda: signal.freq_shift([1], [1j], 4), TypeError, "freq must be real"),
        (lambda: signal.freq_shift([1], 1, [4, -4]), ValueError, "every fs must be"),
        (lambda: signal.freq_shift([1, 2, 3], [1, 2], 4), ValueError, "do not broadcast"),
    ],
)
def test_bad_input(call, error, cause):
    with pytest.raises(error, match=cause):
        call()
