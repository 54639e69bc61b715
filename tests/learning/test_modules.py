"""The modules of `whitecap.nn`."""

import copy
import io
import pickle
import subprocess
import sys

import numpy as np
import pytest
import scipy.signal

import whitecap
from tests import kinds
from tests.oracle import assert_same, noise

torch = pytest.importorskip("torch")
nn = whitecap.nn
on_tensors = kinds.on("torch", "torch_cuda")

TAPS, SOS = scipy.signal.firwin(9, 0.3), scipy.signal.ellip(5, 1, 40, 0.3, output="sos")
SEGMENTS = {"fs": 8.0, "window": "hann", "nperseg": 16, "noverlap": 4}
# The module, its counterpart in SciPy, and the keys of its state.
CASES = {
    "FIR": (
        lambda **options: nn.FIR(TAPS, **options),
        lambda x, axis: scipy.signal.lfilter(TAPS, 1, x, axis),
        ["taps"],
    ),
    "ResamplePoly": (
        lambda **options: nn.ResamplePoly(4, 6, padtype="edge", **options),
        lambda x, axis: scipy.signal.resample_poly(x, 4, 6, axis, padtype="edge"),
        ["taps"],
    ),
    "SOS": (
        lambda **options: nn.SOS(SOS, **options),
        lambda x, axis: scipy.signal.sosfilt(SOS, x, axis),
        ["numerators", "denominators", "exponents"],
    ),
    "Spectrogram": (
        lambda **options: nn.Spectrogram(**SEGMENTS, **options),
        lambda x, axis: scipy.signal.spectrogram(x, **SEGMENTS, axis=axis)[2],
        ["window"],
    ),
}
each_module = pytest.mark.parametrize(("make", "scipys", "keys"), CASES.values(), ids=CASES)


def relative_error(found, expected):
    return np.abs(found - expected).max() / np.abs(expected).max()


@on_tensors
@each_module
def test_starts_as_scipys(kind, make, scipys, keys):
    x = noise((40, 50))
    exact = make(axis=0, dtype=torch.float64, device=kind.wrap(x).device)
    assert relative_error(kind.call(exact, x), scipys(x, 0)) < 1e-13
    usual = kind.call(make().to(kind.wrap(x).device), x.astype("f4"))
    assert usual.dtype == "f4"
    assert relative_error(usual, scipys(x, -1)) < 2e-6


@on_tensors
@each_module
def test_gradients_reach_every_parameter(kind, make, scipys, keys):
    x = kind.wrap(noise(30)).requires_grad_()
    module = make().to(x.device).double()
    names = dict(module.named_parameters())

    def applied(x, *values):
        return torch.func.functional_call(module, dict(zip(names, values, strict=True)), x)

    assert torch.autograd.gradcheck(applied, (x, *names.values()), fast_mode=True, nondet_tol=1e-12)
    frozen = make(trainable=False).to(x.device)
    assert list(frozen.state_dict()) == keys
    assert not frozen(x.detach()).requires_grad
    assert "trainable=False" in repr(frozen)


@on_tensors
@each_module
def test_state_survives_saving_and_copying(kind, make, scipys, keys):
    x = kind.wrap(noise(60, "f4"))
    trained, file = make().to(x.device), io.BytesIO()
    with torch.no_grad():
        for each in trained.parameters():
            each += torch.linspace(0, 0.1, each.shape[-1], device=x.device)
    torch.save(trained.state_dict(), file)
    file.seek(0)
    loaded = make().to(x.device)
    assert not torch.allclose(loaded(x), trained(x))
    loaded.load_state_dict(torch.load(file, weights_only=True))
    for twin in (loaded, copy.deepcopy(trained), pickle.loads(pickle.dumps(trained))):
        assert torch.equal(twin(x), trained(x))


@on_tensors
@each_module
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_models_compute_in_single(kind, make, scipys, keys, dtype):
    x = kind.wrap(noise(60)).to(dtype).requires_grad_()
    module = make().to(x.device, dtype)
    y = module(x)
    torch.testing.assert_close(y, copy.deepcopy(module).float()(x.float()), rtol=2e-3, atol=2e-3)
    y.sum().backward()
    assert y.dtype == torch.float32
    assert {each.grad.dtype for each in (x, *module.parameters())} == {dtype}


@on_tensors
def test_complex_taps_given_windows_and_equal_rates(kind):
    x, taps = noise(30, "c16"), noise(7, "c16", seed=1)
    options = {"device": kind.wrap(x).device, "dtype": torch.float64}
    assert_same(kind.call(nn.FIR(kind.wrap(taps), **options), x), scipy.signal.lfilter(taps, 1, x))
    resampled = kind.call(nn.ResamplePoly(3, 2, taps.real.tolist(), **options), x)
    assert_same(resampled, scipy.signal.resample_poly(x, 3, 2, window=taps.real))
    np.testing.assert_array_equal(kind.call(nn.ResamplePoly(5, 5, **options), x), x)


@on_tensors
@pytest.mark.parametrize(
    "design",
    [
        scipy.signal.butter(16, 0.001, output="sos"),  # its gain underflows in float32
        scipy.signal.butter(2, 1, "highpass", fs=48_000, output="sos"),
        scipy.signal.ellip(8, 0.1, 80, 0.002, output="sos"),
        scipy.signal.cheby2(6, 60, 0.998, "highpass", output="sos"),
    ],
)
def test_single_precision_holds_poles_near_the_circle(kind, design):
    x = noise(50_000, "f4")
    module = nn.SOS(design).to(kind.wrap(x).device)
    assert relative_error(kind.call(module, x), scipy.signal.sosfilt(design, x)) < 2e-4
    np.testing.assert_allclose(kind.unwrap(module.sos), design, rtol=1e-6)


@on_tensors
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_sos_is_stable_for_any_parameters(kind, dtype):
    extremes = torch.tensor([-torch.inf, -1e4, -19, -8, -0.5, 0, 0.5, 8, 19, 1e4, torch.inf])
    pairs, x = torch.cartesian_prod(extremes, extremes), kind.wrap(noise(20_000, "f4"))
    module = nn.SOS([[1, 0, 0, 1, 0, 0]] * len(pairs), dtype=dtype, device=x.device)
    module.denominators.data[:] = pairs
    assert max(np.abs(np.roots(row[3:])).max() for row in kind.unwrap(module.sos)) < 1

    module = nn.SOS(SOS[:1], dtype=dtype, device=x.device)
    for pair in torch.cartesian_prod(extremes[::5], extremes[::5]):
        module.denominators.data[:] = pair
        assert module(x).isfinite().all()


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: nn.SOS([[1, 0, 0, 1, 0, 0], [1, 0, 0, 1, 0, 1.21]]), ValueError, "section 1 .* radius 1.1,"),
        (lambda: nn.SOS([1, 0, 0, 1, -1, 0]), ValueError, "unstable"),
        (lambda: nn.SOS([1, 0, 0, 2, 0, 0]), ValueError, "a0"),
        (lambda: nn.SOS([1j, 0, 0, 1, 0, 0]), TypeError, "must be real"),
        (lambda: nn.FIR([1, np.nan]), ValueError, "taps holds a NaN"),
        (lambda: nn.FIR([[1, 2]]), ValueError, "1-D"),
        (lambda: nn.FIR("hann"), TypeError, "must hold numbers"),
        (lambda: nn.FIR([1], dtype=torch.int32), TypeError, "floating-point"),
        (lambda: nn.FIR([1])(np.ones(3)), TypeError, "takes a torch tensor"),
        (lambda: nn.ResamplePoly(0, 2), ValueError, "up must be"),
        (lambda: nn.ResamplePoly(1, 2, padtype="none"), ValueError, "padtype"),
        (lambda: nn.Spectrogram(nperseg=8, noverlap=8), ValueError, "noverlap"),
        (lambda: nn.Spectrogram(mode="power"), ValueError, "mode"),
    ],
)
def test_bad_arguments(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_saved_sections_keep_their_meaning():
    """Users' checkpoints hold these keys, in this form."""
    module = nn.SOS([[1, 0, 0, 1, 0, 0]], dtype=torch.float64)
    saved = {"numerators": [[2.0, 1.0, 0.5]], "denominators": np.arctanh([[-0.5, 0.25]]), "exponents": [-2]}
    module.load_state_dict({key: torch.tensor(value) for key, value in saved.items()})
    radius = 1 - 1e-7
    expected = [[0.25, 0.125, 0.125, 1, -0.625 * radius, 0.25 * radius**2]]
    np.testing.assert_allclose(module.sos.detach(), expected, rtol=1e-14)


def test_only_promised_names_are_public():
    assert [name for name in dir(nn) if not name.startswith("_")] == sorted(nn.__all__)


def test_without_torch_the_error_says_what_to_install():
    code = "import sys; sys.modules['torch'] = None; import whitecap; whitecap.nn"
    failed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'whitecap.nn needs torch; run `pip install ".[torch]"`' in failed.stderr


def test_the_example_learns_the_unknown_system(capsys):
    from examples import learn_a_filter

    learn_a_filter.main()
    before, after, learnt, true = (line.split(": ")[1] for line in capsys.readouterr().out.splitlines())
    assert float(before.removesuffix(" dB")) > 0
    assert float(after.removesuffix(" dB")) < -35
    np.testing.assert_allclose(*(np.array(each.split(","), float) for each in (learnt, true)), atol=0.01)
