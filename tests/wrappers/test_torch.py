import numpy as np
import pytest
import scipy.signal

from tests import kinds
from tests.oracle import MODES, STATISTICS, assert_same, noise
from whitecap import signal, stream

torch = pytest.importorskip("torch")
pytestmark = kinds.on("torch", "torch_cuda")


def check_gradients(kind, function, *arrays, twice=False):
    tensors = [kind.wrap(array).requires_grad_() for array in arrays]
    with torch.no_grad():
        fused = kind.unwrap(function(*tensors))
    assert_same(kind.unwrap(function(*tensors)), fused)
    # torch's own indexing adds its gradients atomically on a GPU.
    assert torch.autograd.gradcheck(function, tensors, nondet_tol=1e-12)
    assert not twice or torch.autograd.gradgradcheck(function, tensors, nondet_tol=1e-12)


@pytest.mark.parametrize(("up", "down"), [(1, 1), (2, 3), (4, 6), (1, 9), (9, 2)])
@pytest.mark.parametrize(("x_dtype", "h_dtype"), [("f8", "f8"), ("c16", "f8"), ("f8", "c16"), ("c16", "c16")])
def test_first_and_second_gradients(kind, up, down, x_dtype, h_dtype):
    x, h = noise((8, 2), x_dtype), noise(7, h_dtype, seed=1)
    check_gradients(kind, lambda x, h: signal.upfirdn(h, x, up, down, axis=0), x, h, twice=True)


@pytest.mark.parametrize("padtype", MODES + STATISTICS)
@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_gradients_through_padding(kind, padtype, dtype):
    options = {"axis": 1, "padtype": padtype, "cval": 2.0 if padtype == "constant" else None}
    x, h = noise((2, 6), dtype), noise(9, seed=1)
    check_gradients(kind, lambda x, h: signal.resample_poly(x, 2, 3, window=h, **options), x, h)
    check_gradients(kind, lambda x: signal.resample_poly(x, 3, 2, **options), x)


def test_gradients_across_stream_chunks(kind):
    def streamed(x, h):
        block = stream.Resampler(2, 3, h)
        return torch.cat([*map(block, x.split([4, 0, 1, 9])), block.flush()])

    check_gradients(kind, streamed, noise(14), noise(9, seed=1))


def test_gradients_at_full_size(kind):
    """For a bilinear function, both gradients must give back the loss: <dx, x> = <dh, h> = <y, weights>."""
    x, h = (kind.wrap(noise(shape, seed=1)).requires_grad_() for shape in [(5, 200_001), 3201])
    y = signal.upfirdn(h, x, 160, 147)
    loss = (y * kind.wrap(noise(y.shape, seed=2))).sum()
    for operand, gradient in zip((x, h), torch.autograd.grad(loss, (x, h)), strict=True):
        assert (operand * gradient).sum().item() == pytest.approx(loss.item(), rel=1e-9)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_gradients_keep_each_operands_dtype_and_device(kind, dtype):
    x, h = (
        kind.wrap(noise(20)).to(dtype).requires_grad_(),
        torch.ones(3, dtype=torch.float64, requires_grad=True),
    )
    signal.upfirdn(h, x).sum().backward()
    assert torch.equal(x.grad, torch.full_like(x, 3))
    assert torch.allclose(h.grad, x.double().sum().cpu().expand(3))


def test_lazy_conjugates_negations_and_strides(kind):
    host, h = noise((6, 40), "c16"), noise(5)
    x = kind.wrap(host)
    for view, values in [(x.conj(), host.conj()), (x.conj().imag, -host.imag), (x.T[1::2], host.T[1::2])]:
        assert_same(kind.unwrap(signal.upfirdn(h, view, 2, 3)), scipy.signal.upfirdn(h, values, 2, 3))


def test_host_taps_may_change_before_the_backward_pass(kind):
    x, h = kind.wrap(noise(5)).requires_grad_(), np.ones(2)
    y = signal.upfirdn(h, x)
    h[:] = 9
    y.sum().backward()
    assert x.grad.tolist() == [2] * 5


def test_nothing_detaches_silently(kind):
    tracked = kind.wrap(np.ones(3)).requires_grad_()
    with pytest.raises(TypeError, match="require a gradient, which a NumPy result cannot carry"):
        signal.upfirdn(tracked, np.ones(5))
    with pytest.raises(TypeError, match="cval requires a gradient"):
        signal.upfirdn([1], tracked, cval=tracked[0])
    with torch.autograd.forward_ad.dual_level(), pytest.raises(NotImplementedError, match="forward mode"):
        signal.upfirdn([1], torch.autograd.forward_ad.make_dual(tracked.detach(), tracked.detach()))


def test_tensors_that_hold_no_plain_data(kind):
    with pytest.raises(ValueError, match="device meta"):
        signal.resample_poly(torch.ones(4, device="meta"), 2, 3)
    with pytest.raises(TypeError, match="dense"):
        signal.resample_poly(kind.wrap(np.eye(4)).to_sparse(), 2, 3)
