import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.learning.signal_checks import check, check_single_precision, check_slopes, torch
from tests.oracle import assert_same, noise
from whitecap import signal, stream
from whitecap._core.cascade import Course
from whitecap._ops.recur_outputs import recur_outputs

on_tensors = kinds.on("torch", "torch_cuda")
DTYPES = [("f8", "f8"), ("c16", "f8"), ("f8", "c16"), ("c16", "c16")]


def polynomials(taps, poles, dtype="f8"):
    a = 0.2 * noise(poles, dtype, seed=2)
    a[0] += 1.5
    return noise(taps, dtype, seed=1), a


def sections(count, dtype="f8"):
    sos = noise((count, 6), dtype, seed=1) * [0.5, 0.5, 0.5, 0, 0.15, 0.15]
    sos[:, 3] = 1
    return sos


@on_tensors
@pytest.mark.parametrize(("x_dtype", "dtype"), DTYPES)
def test_sosfilt(kind, x_dtype, dtype):
    sos, x, zi = sections(2, dtype), noise((9, 2), x_dtype), noise((2, 2, 2), x_dtype, seed=3)
    check(kind, lambda sos, x: signal.sosfilt(sos, x, axis=0), sos, x, twice=True)
    check(kind, lambda sos, x, zi: signal.sosfilt(sos, x, 0, zi), sos, x, zi, twice=True)


@on_tensors
@pytest.mark.parametrize(("count", "length"), [(1, 1), (3, 2), (9, 5)])
def test_sosfilt_of_few_samples_and_many_sections(kind, count, length):
    zi = noise((count, 2, 2), seed=3)
    check(kind, lambda sos, x, zi: signal.sosfilt(sos, x, zi=zi), sections(count), noise((2, length)), zi)


@on_tensors
@pytest.mark.parametrize(
    ("taps", "poles", "length"), [(3, 3, 9), (1, 4, 2), (4, 1, 9), (16, 3, 20), (2, 2, 1)]
)
@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_lfilter(kind, taps, poles, length, dtype):
    arrays = *polynomials(taps, poles, dtype), noise((2, length, 2))
    zi = noise((1, max(taps, poles) - 1, 2), seed=3)
    check(kind, lambda b, a, x: signal.lfilter(b, a, x, 1), *arrays)
    check(kind, lambda b, a, x, zi: signal.lfilter(b, a, x, 1, zi), *arrays, zi, twice=True)


@on_tensors
@pytest.mark.parametrize(
    "options", [{}, {"padtype": "even", "padlen": 2}, {"padtype": "constant"}, {"padtype": None}]
)
@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_both_ways(kind, options, dtype):
    x = noise((18, 2))
    check(kind, lambda sos, x: signal.sosfiltfilt(sos, x, 0, **options), sections(2, dtype), x, twice=True)
    check(kind, lambda b, a, x: signal.filtfilt(b, a, x, 0, **options), *polynomials(3, 4, dtype), x)


@on_tensors
@pytest.mark.parametrize(("taps", "poles"), [(3, 3), (4, 1), (15, 2)])
@pytest.mark.parametrize("options", [{}, {"padlen": 1}, {"method": "gust"}, {"method": "gust", "irlen": 20}])
def test_filtfilt_of_every_form(kind, taps, poles, options):
    b, a = polynomials(taps, poles)
    check(kind, lambda b, a, x: signal.filtfilt(b, a, x, **options), b, a, noise((2, 50)))


@on_tensors
def test_deconvolve(kind):
    check(kind, signal.deconvolve, noise(9), polynomials(1, 3)[1], twice=True)


@on_tensors
@pytest.mark.parametrize("ftype", ["iir", "fir"])
@pytest.mark.parametrize("zero_phase", [False, True])
def test_decimate(kind, ftype, zero_phase):
    check(kind, lambda x: signal.decimate(x, 3, None, ftype, 0, zero_phase), noise((40, 2)), twice=True)


@on_tensors
@pytest.mark.parametrize(
    ("name", "shape", "arguments"),
    [
        ("symiirorder1", (2, 30), (0.7, 0.2)),
        ("symiirorder2", (2, 30), (0.2, 1.1)),
        ("cspline1d", (9,), ()),
        ("cspline1d", (9,), (2.0,)),
        ("qspline1d", (9,), ()),
        ("cspline2d", (14, 15), ()),
        ("qspline2d", (14, 15), ()),
        ("spline_filter", (24, 25), (0.1,)),
    ],
)
def test_symmetric_filters(kind, name, shape, arguments):
    check(kind, lambda x: getattr(signal, name)(x, *arguments), noise(shape), twice=True)


@on_tensors
@pytest.mark.parametrize("function", [signal.cspline1d_eval, signal.qspline1d_eval])
def test_spline_values(kind, function):
    check(
        kind,
        lambda cj, x, x0: function(cj, x, 0.3, x0),
        noise(5),
        noise((2, 9), seed=1),
        noise(1),
        twice=True,
    )


@on_tensors
def test_across_stream_chunks(kind):
    def streamed(sos, x):
        return torch.cat([*map(stream.SOS(sos), x.split([4, 0, 1, 9]))])

    check(kind, streamed, sections(2), noise(14))


@on_tensors
def test_a_stream_follows_its_trained_sections(kind):
    sos, x = kind.wrap(sections(1)).requires_grad_(), noise(9)
    block = stream.SOS(sos)
    with torch.no_grad():
        sos[0, 0] = 2
        assert_same(kind.unwrap(block(kind.wrap(x))), scipy.signal.sosfilt(kind.unwrap(sos), x))
    assert block.delay == stream.SOS(kind.unwrap(sos)).delay


@on_tensors
@pytest.mark.parametrize("cutoff", [0.2, 0.002])
def test_lines_long_enough_to_be_split(kind, cutoff):
    sos, x = scipy.signal.butter(4, cutoff, "high", output="sos"), noise((2, 120_001))
    check_slopes(kind, lambda x: signal.sosfiltfilt(sos, x), x, step=1)
    zi = noise((2, 2, 2))
    check_slopes(kind, lambda x, zi: signal.sosfilt(sos, x, zi=zi)[0], x, zi, step=1)
    step = 1e-4 * cutoff**2  # the response changes on the scale of the denominator's sum
    check_slopes(kind, lambda b, a: signal.lfilter(b, a, kind.wrap(x)), *sos[0].reshape(2, 3), step=step)


@on_tensors
def test_single_precision(kind):
    sos = scipy.signal.butter(4, 0.2, output="sos").astype("f4")
    check_single_precision(kind, signal.sosfilt, sos, noise((2, 120_001)))


@on_tensors
def test_coefficients_on_the_host_learn_from_data_anywhere(kind):
    sos, x = torch.tensor(sections(2), requires_grad=True), noise(9, "f4")
    beside = kind.wrap(sections(2)).requires_grad_()
    for each in (sos, beside):
        signal.sosfilt(each, kind.wrap(x)).sum().backward()
    torch.testing.assert_close(sos.grad, beside.grad.cpu())
    assert not sos.grad[:, 3].any()


@on_tensors
def test_trained_coefficients_are_checked(kind):
    x, b = kind.wrap(noise(9)), kind.wrap(np.ones(2)).requires_grad_()
    with pytest.raises(ValueError, match="a0, its fourth coefficient, equal to 1"):
        signal.sosfilt(kind.wrap(2 * sections(1)).requires_grad_(), x)
    for a in ([0, 1.0], kind.wrap(np.array([0, 1.0])).requires_grad_()):
        with pytest.raises(ValueError, match=r"a\[0\] (is|must be finite and not) zero"):
            signal.lfilter(b, a, x)
    with pytest.raises(TypeError, match="require a gradient, which a NumPy result cannot carry"):
        signal.lfilter(b, [1, 0.5], noise(9))


@kinds.on(*kinds.GPUS)
def test_the_launcher_reads_coefficients_from_the_gpu(kind):
    sos, x, zi = sections(1), noise((3, 40)), noise((3, 2), seed=3)
    y = recur_outputs(kind.wrap(x), kind.wrap(sos), Course(1, x.dtype, True), kind.wrap(zi))
    assert_same(kind.unwrap(y), scipy.signal.sosfilt(sos, x[:, ::-1], zi=zi[None])[0][:, ::-1])
