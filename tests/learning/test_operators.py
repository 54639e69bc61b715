"""Every primitive with a kernel is an operator that passes torch's own checks."""

import contextlib
import importlib
import json

import numpy as np
import pytest

from benchmarks.checking import arrays_in
from tests import every_function, kinds
from tests.oracle import noise
from whitecap import signal, stream
from whitecap._backends import run
from whitecap._core.boundary import Boundary
from whitecap._core.distances import DistancePass
from whitecap._core.polyphase import Polyphase
from whitecap._ops.catalogue import primitives_with_kernels
from whitecap._ops.widen import Widening, widen

torch = pytest.importorskip("torch")
from whitecap._backends.torch import kernels, operators  # noqa: E402
from whitecap._interop.torch_graphs import notation  # noqa: E402

PRIMITIVES = primitives_with_kernels()
LAST_DERIVATIVES = ("sample_slopes",)  # gradients that cannot be differentiated again
_samples = {}


def _is_tracked(x):
    return torch.is_tensor(x) and x.requires_grad


def _run_every_function(kind):
    def tracked(x):
        return kind.wrap(x).requires_grad_(x.dtype.kind in "fc")

    for name in every_function.NAMES:
        every_function.call(name, kind.wrap)
        with contextlib.suppress(NotImplementedError):  # it has no gradient
            results = filter(_is_tracked, arrays_in(every_function.call(name, tracked)))
            for result in results:
                result.backward(torch.ones_like(result), retain_graph=True)


def _run_the_rest(kind):
    """The primitives that only options, streams, recordings and Dask reach."""
    x = kind.wrap(noise(3000, "f4"))
    signal.find_peaks(x, distance=3, prominence=1)
    stream.FMReceiver(240_000, 10_000)(kind.wrap(noise(24_000, "c8")))
    stream.Mixer(0.1, 1, down=4)(kind.wrap(noise(400, "c8")))
    widen(kind.wrap(noise(50, "u1")), Widening(127.5, 1 / 128, np.dtype("f4")))
    along_rows = DistancePass("euclidean", 1, 1.0, 1, None)
    run(PRIMITIVES["distance_pass"], (kind.wrap(noise((6, 7), "?")), None), along_rows)


def samples_on(kind, monkeypatch):
    """For each primitive, the call with the most operands that need a gradient, and then the smallest."""
    if kind.name in _samples:
        return _samples[kind.name]
    best, run_on_memory = {}, kernels.run_on_memory

    def recording(primitive, operands, params):
        rank = -sum(map(_is_tracked, operands)), operands[0].numel()
        if primitive.name not in best or rank < best[primitive.name][0]:
            has_gradient = primitive.has_gradient and primitive.name not in LAST_DERIVATIVES
            copies = [
                x.detach().clone().requires_grad_(x.requires_grad and has_gradient)
                if torch.is_tensor(x)
                else x
                for x in operands
            ]
            best[primitive.name] = rank, operators.arguments_for(primitive, copies, params)
        return run_on_memory(primitive, operands, params)

    with monkeypatch.context() as patch:
        patch.setattr(kernels, "run_on_memory", recording)
        patch.setattr("whitecap._backends.torch.run_on_memory", recording)
        _run_every_function(kind)
        _run_the_rest(kind)
    return _samples.setdefault(kind.name, {name: arguments for name, (_, arguments) in best.items()})


@kinds.on("torch", "torch_cuda")
@pytest.mark.parametrize("name", PRIMITIVES)
def test_opcheck(kind, name, monkeypatch):
    samples = samples_on(kind, monkeypatch)
    assert name in list(samples), "no call reached it; add one to _run_the_rest"
    torch.library.opcheck(operators.operator_of(PRIMITIVES[name]), samples[name])


def test_importing_nn_defines_every_operator():
    importlib.import_module("whitecap.nn")
    assert all(hasattr(torch.ops.whitecap, name) for name in PRIMITIVES)


def test_text_carries_parameters_exactly():
    params = Polyphase(2, 3, 0, 2**70, 5, 0, np.dtype("c8"), Boundary.WRAP, 0.1 - 2j)
    value = (
        params,
        [-0.0, float("inf"), None, True],
        {"a": b"\xff"},
        np.float32(0.1),
        torch.bfloat16,
        range(3),
    )
    assert repr(notation.read(*notation.written(value))) == repr(value)
    matrix, tensor = noise((3, 4), ">f4").T, torch.ones(2)
    found = notation.read(*notation.written((matrix, [tensor])))
    np.testing.assert_array_equal(found[0], matrix, strict=True)
    assert found[1][0] is tensor


@pytest.mark.parametrize(
    "item",
    [
        ["record", "builtins", "print"],
        ["record", "whitecap._backends", "load", "cpu", "run"],
        ["record", "whitecap._core.memo", "ArrayMemo"],
        ["array", ["bytes", "AAAAAAAAAAA="], ["dtype", "O"], None],
    ],
)
def test_text_makes_nothing_but_plain_data(item):
    with pytest.raises(ValueError, match=r"none of this whitecap's parameters|OBJECT array"):
        notation.read((), json.dumps(item))


def test_a_graph_can_name_only_public_functions():
    tensors, call = notation.written(("builtins.print", (torch.ones(2),), {}))
    with pytest.raises(ValueError, match="no function of whitecap's"):
        torch.ops.whitecap.call(tensors, call, "null")
