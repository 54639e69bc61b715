import pytest

from tests import kinds
from tests.learning.signal_checks import check, check_single_precision, check_slopes, torch
from tests.oracle import noise
from whitecap import signal, stream
from whitecap._core.overlap import Overlap
from whitecap._ops.overlap_save import _OVERLAP_SAVE

on_tensors = kinds.on("torch", "torch_cuda")
MODES = ["full", "same", "valid"]


@on_tensors
@pytest.mark.parametrize("function", [signal.convolve, signal.correlate])
@pytest.mark.parametrize("method", ["direct", "fft"])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (noise(40), noise(4, "c16", 1)),
        (noise(5, "c16"), noise(41, "c16", 1)),
        (noise((3, 2)), noise((4, 5), seed=1)),
    ],
    ids=["long and short", "short and long", "planes"],
)
def test_every_method(kind, function, method, mode, first, second):
    check(kind, lambda a, b: function(a, b, mode, method), first, second, twice=mode == "same")


@on_tensors
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(("first", "second"), [((80, 2), (5, 1)), ((80, 1), (5, 2)), ((5, 2), (80, 2))])
def test_blocks_along_an_axis(kind, mode, first, second):
    check(
        kind,
        lambda a, b: signal.oaconvolve(a, b, mode, axes=0),
        noise(first),
        noise(second, seed=1),
        twice=True,
    )


@on_tensors
@pytest.mark.parametrize("function", [signal.convolve2d, signal.correlate2d])
@pytest.mark.parametrize("boundary", ["fill", "wrap", "symm"])
def test_images(kind, function, boundary):
    check(
        kind, lambda a, b: function(a, b, "same", boundary, 2), noise((4, 5), "c16"), noise((3, 2), "c16", 1)
    )


@on_tensors
@pytest.mark.parametrize("mode", ["interp", "mirror", "constant"])
def test_savgol_filter(kind, mode):
    check(
        kind, lambda x: signal.savgol_filter(x, 5, 2, 1, axis=0, mode=mode, cval=2), noise((9, 2)), twice=True
    )


@on_tensors
def test_other_filters(kind):
    image, taps = noise((6, 14)), noise(3, seed=1)
    check(kind, signal.sepfir2d, image, taps, noise(5, seed=2), twice=True)
    check(kind, signal.wiener, image)
    check(kind, lambda b, x, zi: signal.firfilter(b, x, zi=zi), taps, image, noise((6, 2)), twice=True)
    check(kind, signal.firfilter2, taps, image)


@on_tensors
def test_across_stream_chunks(kind):
    def streamed(x, taps):
        block = stream.FIR(taps)
        return torch.cat([*map(block, x.split([4, 0, 1, 9])), block.flush()])

    check(kind, streamed, noise(14, "c16"), noise(5, seed=1))


@on_tensors
@pytest.mark.parametrize(("method", "taps"), [("direct", 31), ("fft", 1025)])
def test_at_full_size(kind, method, taps):
    def convolved(x, h):
        return signal.convolve(x, h, "same", method)

    check_slopes(kind, convolved, noise(300_001), noise(taps, seed=1), step=1)
    check_single_precision(kind, convolved, noise(300_001), noise(taps, seed=1))


@kinds.on(*kinds.LEAVES)
@pytest.mark.parametrize(("start", "outputs"), [(0, 304), (4, 296), (150, 3)])
def test_the_kernels_take_the_transposed_blocks(kind, start, outputs):
    """Its signal can be shorter than the filter, and its outputs can run past the whole convolution."""
    x, taps, weights = noise(300), noise(5, seed=1), noise(outputs, seed=2)
    params = Overlap(0, start, outputs, len(taps), x.dtype)
    pulled = kind.unwrap(_OVERLAP_SAVE.gradient(0, kind.wrap(weights), (x, taps), params))
    assert pulled @ x == pytest.approx(signal.convolve(x, taps)[start : start + outputs] @ weights, rel=1e-12)
