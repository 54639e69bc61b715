"""Each kind of tiling gives the answer in memory, for random chunks, of no and of one element too."""

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal

import whitecap as wc
from tests import every_function
from tests.chunking import chunked, computed

MODES = ["reflect", "mirror", "nearest", "wrap", "constant"]
SOS = scipy.signal.butter(4, 0.1, output="sos")


def window(rng):
    size = rng.integers(1, 12, 2)
    origin = [int(rng.integers(-(n // 2), (n - 1) // 2 + 1)) for n in size]
    return tuple(size.tolist()), {"origin": origin, "mode": str(rng.choice(MODES)), "cval": 2}


def filtered(name):
    def case(m, x, rng, put):
        size, options = window(rng)
        second = rng.standard_normal(size) if name == "correlate" else size
        return getattr(m.ndimage, name)(put(x), second, **options)

    return case


CASES = {
    **{name: filtered(name) for name in ("correlate", "uniform_filter", "median_filter", "minimum_filter")},
    "gaussian": lambda m, x, rng, put: m.ndimage.gaussian_filter(
        put(x), 2, mode=rng.choice(MODES, 2).tolist()
    ),
    "dilation": lambda m, x, rng, put: m.ndimage.binary_dilation(put(x > 1.5), None, 3, put(x > -1)),
    "convolve2d": lambda m, x, rng, put: m.signal.convolve2d(
        put(x), x[:3, :4], str(rng.choice(["full", "valid"]))
    ),
    "sosfilt": lambda m, x, rng, put: m.signal.sosfilt(SOS, put(x), zi=rng.standard_normal((2, len(x), 2))),
    "lfilter": lambda m, x, rng, put: m.signal.lfilter([1, 2], [1, -0.5], put(x), axis=0),
    "csd": lambda m, x, rng, put: m.signal.csd(put(x), put(x[::-1]), nperseg=8)[1],
    "spectrogram": lambda m, x, rng, put: m.signal.spectrogram(put(x), nperseg=8)[2],
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_random_chunks(case):
    for seed in range(15):
        x, cutter = np.random.default_rng(seed).standard_normal((7, 30)), np.random.default_rng(seed)
        lazy = case(wc, x, np.random.default_rng(seed), lambda x, cutter=cutter: chunked(x, cutter))
        found = computed(lazy)
        every_function.assert_alike(found, case(wc, x, np.random.default_rng(seed), np.asarray))
