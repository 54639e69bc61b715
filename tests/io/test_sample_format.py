import numpy as np
import pytest

from whitecap.io._sample_format import SampleFormat


@pytest.mark.parametrize(
    ("sample_format", "values", "stored", "clipped"),
    [
        (
            SampleFormat("i", 2),
            [0.4, 0.6, -0.6, 32767.4, 32767.6, -32768.6],
            [0, 1, -1, 32767, 32767, -32768],
            2,
        ),
        (SampleFormat("u", 1), [0, -128, -129, 127, 300], [128, 0, 0, 255, 255], 2),
        (SampleFormat("u", 4), [0, 2.0**31, -(2.0**31)], [2**31, 2**32 - 1, 0], 1),
        (SampleFormat("i", 3), [2.0**23, -(2.0**24)], [2**23 - 1, -(2**23)], 2),
        (SampleFormat("i", 2, padding_bits=4), [7, 9, -25, 32767], [0, 16, -32, 32752], 1),
        (SampleFormat("i", 4, sign_bits=8), [2.0**23, -5], [2**23 - 1, -5], 1),
        (SampleFormat("u", 1), [np.nan, np.inf, -np.inf], [128, 255, 0], 3),
        (SampleFormat("f", 4), [3.5, -0.25], [3.5, -0.25], 0),
    ],
)
def test_quantise_rounds_and_clips(sample_format, values, stored, clipped):
    result, count = sample_format.quantise(np.array(values, np.float64) / sample_format.full_scale)
    assert (result.tolist(), count) == (stored, clipped)


@pytest.mark.parametrize("width", [2, 3])
def test_pack_interleaves_frames_whatever_their_memory_order(width):
    sample_format = SampleFormat("i", width)
    stored, _ = sample_format.quantise(np.asfortranarray([[1.0, 2.0], [3.0, 4.0]]) / sample_format.full_scale)
    assert sample_format.unpack(sample_format.pack(stored)).tolist() == [1, 2, 3, 4]
