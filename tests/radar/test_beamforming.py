import numpy as np
import pytest

from benchmarks import radar_formulas as formulas
from tests import kinds
from tests.oracle import noise
from whitecap import radar
from whitecap._backends.cuda import fft_tuning

on_leaves = kinds.on(*kinds.LEAVES)
in_memory = kinds.on(*kinds.LEAVES, "torch", "torch_cuda")


def assert_close(actual, expected, tolerance=1e-11):
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance * abs(expected).max(), strict=True)


@in_memory
def test_a_given_covariance_keeps_its_precision_and_the_form_of_sv(kind):
    covariance = np.diag([1, 3]).astype("f4")
    for sv in (np.ones(2, "f4"), np.ones((2, 1), "f4")):
        actual = kind.call(radar.mvdr, covariance, sv, calc_cov=False)
        assert_close(actual, np.array([0.75, 0.25], "f4").reshape(sv.shape), 1e-7)


@in_memory
@pytest.mark.parametrize(("sensors", "samples", "dtype"), [(7, 3001, "c8"), (3, 40, "f4"), (35, 500, "c8")])
def test_weights_from_samples_with_a_large_mean(kind, sensors, samples, dtype):
    x, sv = noise((sensors, samples), dtype) + 1000, noise(sensors, "c8", 1)
    weights = kind.call(radar.mvdr, x, kind.wrap(sv))
    assert_close(weights, formulas.mvdr(x, sv))
    assert np.vdot(weights, sv) == pytest.approx(1)


@on_leaves
def test_a_strong_jammer_is_nulled(kind):
    wanted, jammer = np.exp(1j * np.outer([0.3, 1.7], np.arange(8)))
    x = (noise((8, 2000), "c16") + 1e5 * np.outer(jammer, noise(2000, "c16", 1))).astype("c8")
    assert abs(np.vdot(kind.call(radar.mvdr, x, wanted), jammer)) < 1e-6


@on_leaves
def test_leading_axes_broadcast(kind):
    x, sv = noise((90, 2, 6), "c8").transpose(1, 2, 0)[..., ::-1], noise((3, 1, 6), "c16", 1)
    expected = np.array([[formulas.mvdr(each, vector[0]) for each in x] for vector in sv])
    assert_close(kind.call(radar.mvdr, x, sv), expected)
    assert_close(kind.call(radar.mvdr, x[1], sv[:, 0, :, None]), expected[:, 1, :, None])
    assert kind.call(radar.mvdr, x[:0], sv[0, 0]).shape == (0, 6)


@on_leaves
@pytest.mark.parametrize("sensors", [5, 66, 130])
def test_the_solver_pivots(kind, retune, sensors):
    if kind.name == "emulated" and sensors > 100:
        pytest.skip("the emulator's shared memory is outgrown sooner")
    retune(fft_tuning, BATCH_POINTS=1)
    matrices, sv = noise((2, sensors, sensors), "c16") * (1 - np.eye(sensors)), noise(sensors, "c16", 1)
    solved = np.linalg.solve(matrices, sv)
    assert_close(kind.call(radar.mvdr, matrices, sv, False), solved / (solved @ sv.conj())[:, None])


@kinds.on(*kinds.GPUS)
def test_a_singular_covariance_on_a_gpu_spoils_only_its_own_weights(kind):
    matrices = np.array([np.zeros((2, 2)), np.full((2, 2), np.nan), np.eye(2)])
    weights = kind.call(radar.mvdr, matrices, np.ones(2), False)
    np.testing.assert_array_equal(weights, [[np.nan] * 2, [np.nan] * 2, [0.5, 0.5]])


@kinds.on("torch", "torch_cuda")
def test_gradient(kind):
    import torch

    arrays = [kind.wrap(noise(shape, "c16")).requires_grad_() for shape in ((2, 5), 2)]
    assert torch.autograd.gradcheck(radar.mvdr, arrays)


@pytest.mark.parametrize(
    ("x", "sv", "calc_cov", "words"),
    [
        ((5, 4), 5, True, "too few"),
        ((4, 9), 5, True, "4 sensors"),
        ((4, 9), 4, False, "square"),
        (4, 4, True, "a row for each sensor"),
        ((2, 4, 9), (3, 4), True, "broadcast"),
        ((4, 9), 4, True, "singular"),
    ],
)
def test_errors_name_the_cause(x, sv, calc_cov, words):
    with pytest.raises(ValueError, match=words):
        radar.mvdr(np.ones(x), np.ones(sv), calc_cov)
