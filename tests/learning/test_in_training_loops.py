"""What else torch does around a call: autocast, workers, checkpoints and `torch.func`."""

import functools

import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import noise
from whitecap import ndimage, radar, signal

torch = pytest.importorskip("torch")
on_tensors = kinds.on("torch", "torch_cuda")

SOS = scipy.signal.butter(4, 0.2, output="sos").astype("f4")
CALLS = {
    "resample_poly": lambda x: signal.resample_poly(x, 3, 2, axis=-1, padtype="reflect"),
    "sosfilt": lambda x: signal.sosfilt(SOS, x),
    "savgol_filter": lambda x: signal.savgol_filter(x, 11, 3),
    "welch": lambda x: signal.welch(x, nperseg=16)[1],
    "czt": lambda x: signal.czt(x, 20).abs(),
    "gaussian_filter1d": lambda x: ndimage.gaussian_filter1d(x, 1.5),
    "shift": lambda x: ndimage.shift(x, (0, 0.5)[-x.ndim :], order=1),
    "maximum_filter1d": lambda x: ndimage.maximum_filter1d(x, 3),
    "medfilt": lambda x: signal.medfilt(x, (1, 3)[-x.ndim :]),
}
each_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


def with_gradient(call, x):
    x = x.detach().requires_grad_()
    y = call(x)
    return y, torch.autograd.grad(y, x, torch.from_numpy(noise(y.shape)).to(y))[0]


@on_tensors
@each_call
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_autocast_changes_nothing(kind, call, dtype):
    x = kind.wrap(noise((3, 40), "f4"))
    under_autocast = torch.autocast(x.device.type, dtype)(call)
    torch.testing.assert_close(with_gradient(under_autocast, x), with_gradient(call, x))


@on_tensors
def test_autocast_leaves_complex_products_and_the_users_own_code_alone(kind):
    x, steering = kind.wrap(noise((4, 40), "c8")), kind.wrap(noise(4, "c8"))
    with torch.autocast(x.device.type, torch.bfloat16):
        weights = radar.mvdr(x, steering)
        assert (x.real @ x.real.T).dtype == torch.bfloat16
    torch.testing.assert_close(weights, radar.mvdr(x, steering))


@on_tensors
@pytest.mark.parametrize(
    "name", ["sosfilt", "welch", "czt", "gaussian_filter1d", "shift", "maximum_filter1d", "medfilt"]
)
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_precision_is_computed_in_single(kind, name, dtype):
    x = kind.wrap(noise((3, 40))).to(dtype)
    (y, gradient), (wide_y, wide_gradient) = (with_gradient(CALLS[name], each) for each in (x, x.float()))
    torch.testing.assert_close(y.to(wide_y.dtype), wide_y)
    torch.testing.assert_close(gradient, wide_gradient.to(dtype))


@on_tensors
@each_call
def test_the_usual_ways_of_autograd(kind, call):
    x = torch.nn.Parameter(kind.wrap(noise((3, 40))))
    with torch.inference_mode():  # what it leaves in caches must not trouble training
        inferred = call(x)
    y = call(x)
    torch.testing.assert_close(inferred, y)
    (expected,) = torch.autograd.grad(y, x, torch.ones_like(y))

    def checkpointed(reentrant):
        return torch.utils.checkpoint.checkpoint(call, x, use_reentrant=reentrant)

    for loss in (
        call(x).sum(),  # an expanded gradient
        call(x).T.contiguous().mul(2).sum() / 2,  # a transposed one
        call(x).mul_(2).sum() / 2,
        checkpointed(True).sum(),
        checkpointed(False).sum(),
    ):
        x.grad = None
        loss.backward()
        torch.testing.assert_close(x.grad, expected)


@on_tensors
@each_call
def test_transforms_of_torch_func(kind, call):
    x = kind.wrap(noise((3, 40)))
    y, gradient = with_gradient(call, x)
    weights = torch.from_numpy(noise(y.shape)).to(y)
    torch.testing.assert_close(torch.func.vmap(call, in_dims=1)(x.T), y)
    with torch.no_grad():
        torch.testing.assert_close(torch.func.vjp(call, x)[1](weights)[0], gradient)
    for_each_line = torch.func.vmap(torch.func.grad(lambda x, weights: (call(x) * weights).sum()))
    torch.testing.assert_close(for_each_line(x, weights), gradient)
    torch.testing.assert_close(with_gradient(torch.func.vmap(call), x), (y, gradient))
    torch.testing.assert_close(call(x), y)  # no wrapper has stayed in a cache


@on_tensors
def test_a_gradient_for_an_outer_transform_only(kind):
    x = kind.wrap(noise(12))

    def inner(x):
        return torch.func.grad(lambda gain: (gain * CALLS["resample_poly"](x)).sum())(x.new_ones(()))

    expected = torch.func.grad(lambda x: CALLS["resample_poly"](x).sum())(x)
    torch.testing.assert_close(torch.func.grad(inner)(x), expected)


@on_tensors
def test_transforms_and_coefficients_that_the_host_reads(kind):
    x, sos = kind.wrap(noise(40, "f4")), kind.wrap(SOS)
    found = torch.func.grad(lambda x: signal.sosfilt(sos, x).sum())(x)
    torch.testing.assert_close(found, torch.func.grad(lambda x: signal.sosfilt(SOS, x).sum())(x))
    with pytest.raises(NotImplementedError, match="vmap cannot batch"):
        torch.func.vmap(signal.sosfilt, in_dims=(0, None))(torch.stack([sos, sos]), x)
    with pytest.raises(ValueError, match="batch is empty"):
        torch.func.vmap(CALLS["resample_poly"])(x.new_empty((0, 12)))
    with pytest.raises(NotImplementedError, match="forward mode"):
        torch.func.jvp(CALLS["sosfilt"], (x,), (x,))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_data_loader_workers(method):
    clips = torch.from_numpy(noise((3, 200_000), "f4"))  # enough for the thread pool
    resample = functools.partial(signal.resample_poly, up=3, down=2)
    expected = np.stack([resample(clip) for clip in clips])
    loader = torch.utils.data.DataLoader(
        clips,
        batch_size=None,
        collate_fn=resample,
        num_workers=1,
        multiprocessing_context=method,
        timeout=300,
    )
    np.testing.assert_array_equal(np.stack(list(loader)), expected)


@on_tensors
@pytest.mark.parametrize("compiles", [False, True])
def test_a_result_that_the_gradient_needs_may_change_in_place(kind, compiles):
    x, sos = kind.wrap(noise(40, "f4")), kind.wrap(SOS)

    def rectified(sos):
        return signal.sosfilt(sos, x).relu_()

    found = with_gradient(torch.compile(rectified, backend="aot_eager", disable=not compiles), sos)
    torch.testing.assert_close(found, with_gradient(lambda sos: signal.sosfilt(sos, x).relu(), sos))
